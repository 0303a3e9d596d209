# A synthetic yield for transfer.yaml. The bromide and the iodide react like the triflate; the
# chloride has another optimum.
BEGIN {
    split("XPhos 1 SPhos 0.8 PPh3 0.35 dppf 0.55", pairs)
    for (i = 1; i < 8; i += 2) activity[pairs[i]] = pairs[i + 1]
    a = activity[ligand]
    best_temp = substrate == "iodide" ? 72 : substrate == "bromide" ? 84 : 80
    scale = substrate == "iodide" ? 95 : substrate == "bromide" ? 60 : 88
    y = scale * a * exp(-((temp - best_temp) / 30) ^ 2 - (log(loading / 3) / 1.5) ^ 2)
    if (substrate == "chloride") y = 20 + 12 * sin(temp / 6 + 9 * a) * cos(2 * loading)
    printf "%.1f\n", y
}
