# A cantilever of 2 m with 5 kN at its tip: mass and deflection are conflicting objectives. The
# result is a Pareto front; see docs/config.md. Lengths are in mm.
variables:
  - {name: height, type: real, min: 60, max: 240}
  - {name: width, type: real, min: 40, max: 120}
  - {name: wall, type: ordinal, values: [2, 3, 4, 5, 6, 8]}
  - {name: metal, type: categorical, values: [steel, aluminium]}

outputs:
  - {name: mass, goal: minimize} # kg
  - {name: deflection, goal: minimize} # mm
  - {name: stress, max: 200} # MPa

objective:
  command:
    - awk
    - |
      BEGIN {
        h = {height}; b = {width}; t = {wall}; steel = "{metal}" == "steel"
        area = b * h - (b - 2 * t) * (h - 2 * t)
        inertia = (b * h ^ 3 - (b - 2 * t) * (h - 2 * t) ^ 3) / 12
        mass = area * 2000 * (steel ? 7.85e-6 : 2.7e-6)
        deflection = 5000 * 2000 ^ 3 / (3 * (steel ? 210000 : 70000) * inertia)
        print mass, deflection, 5000 * 2000 * h / 2 / inertia
      }

budget: 40
seed: 1
