# A synthetic gas uptake for candidates.yaml. The rows of candidates.csv are synthetic too.
BEGIN {
    affinity = family == "zeolite" ? 1.6 : family == "silica" ? 0.7 : 1
    print affinity * sqrt(area) / 10 * exp(-log(pore / 0.8) ^ 2)
}
