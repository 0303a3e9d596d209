# The heat that a fin sheds for its mass, by finite differences with `cells` cells along its length.
BEGIN {
    dx = length_ / cells
    # The resistance to ambient air, accumulated from the tip to the base.
    conductance = 0
    for (i = cells; i >= 1; i--) {
        thickness = base * (1 - taper * (i - 0.5) / cells)
        conductance += 2 * 0.05 * dx
        conductance = 1 / (1 / conductance + dx / (200 * thickness))
    }
    print conductance - 0.02 * length_ * base * (1 - taper / 2)
}
