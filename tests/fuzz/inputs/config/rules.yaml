variables:
- &p {name: a, type: real, min: 0, max: 1, step: 0.05}
- {<<: *p, name: b}
- {<<: [*p], name: c d}
- {name: k, type: integer, min: 1, max: 64, scale: log, per_batch: true}
- {name: m, type: ordinal, values: [lo, hi], when: {k: {min: 2}}}
outputs: [{name: y, goal: {match: 7}, min: 0, max: 9}, {name: z, goal: minimize, max: 3}]
constraints:
- mixture: {of: [a, b, c d], total: 1, at_most: 2, at_least: 1, min_if_used: 0.1}
- 0 <= a + 2 * {c d} < 1.9
- sqrt(k) ** 2 + max(a, pi) * (b > 0) >= 1e-1
- forbid: {m: hi, k: [2, 3]}
start: [{a: 1, k: 1}]
target: 1
