# Sizes a low-pass filter from standard components, in ngspice: maximises the attenuation at 10 kHz,
# subject to a gain within 1 dB up to 1 kHz.
variables:
  - {name: topology, type: categorical, values: [passive, sallen_key, multiple_feedback]}
  - name: r1 # kilohms, the E24 series
    type: ordinal
    values: [10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30,
             33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91]
  - name: r2
    type: ordinal
    values: [10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30,
             33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91]
  - {name: c1, type: ordinal, values: [1, 1.5, 2.2, 3.3, 4.7, 6.8, 10, 15, 22]} # nanofarads, E6
  - {name: c2, type: ordinal, values: [0.47, 0.68, 1, 1.5, 2.2, 3.3, 4.7, 6.8]}
outputs:
  - {name: attenuation, goal: maximize, pattern: '^attenuation = (\S+)'}
  - {name: ripple, max: 1, pattern: '^ripple = (\S+)'}
objective:
  command: ngspice -b filter.cir
  templates: [filter.cir]
  timeout: 60
budget: 80
jobs: 2
