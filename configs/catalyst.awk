# A synthetic yield for catalyst.yaml. The numbers in catalyst-supports.csv are synthetic too.
BEGIN {
    split("Al2O3 0.1 TiO2 0.7 ZrO2 0.4 CeO2 1 carbon 0.2", pairs)
    for (i = 1; i < 10; i += 2) reducibility[pairs[i]] = pairs[i + 1]
    metals = 0.15 * ni + 0.1 * fe + ni * co / 90 + 3 * sqrt(ce) + 2 * sqrt(pd)
    firing = 1 - ((oven - 530) / 400) ^ 2
    promoted = 1 + dose * (2.4 - dose) / 10
    print metals * firing * promoted * (1 + reducibility[support] / 2) * loading / (loading + 3)
}
