# Prints the yield in percent: a conversion that saturates with the loading, less a decomposition.
BEGIN {
    activity = ligand == "XPhos" ? 2.4 : ligand == "SPhos" ? 2 : ligand == "dppf" ? 0.5 : 0.15
    conversion = 1 - exp(-activity * loading * exp((temperature - 90) / 30))
    print 100 * conversion / (1 + exp((temperature - 115) / 7))
}
