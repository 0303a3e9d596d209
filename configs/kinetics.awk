# Prints the signal of B at the times 0.5, 1, ... 10.
BEGIN {
    for (t = 0.5; t <= 10; t += 0.5) {
        printf "%.9g ", concentration * response * k1 / (k1 - k2) * (exp(-k2 * t) - exp(-k1 * t))
    }
    print ""
}
