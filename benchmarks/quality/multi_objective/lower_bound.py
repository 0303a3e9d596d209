"""Places points on each true front, to show how few could reach the hypervolume of Optuna's GP.

usage: lower_bound [PROBLEM...]

Needs NumPy and SciPy. The placement is a local optimum, so the true bound may be a little lower.
"""

import sys
from collections.abc import Iterator
from itertools import combinations, product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import interpn

from benchmarks.quality.multi_objective.measure import (compute_hypervolume,
                                                        compute_median_hypervolume, load_peer_runs)
from benchmarks.quality.multi_objective.problems import PROBLEMS, Point

Array: TypeAlias = NDArray[np.float64]
POINT_COUNT = 35
SWEEP_COUNT = 6


def make_grid(count: int, low: float = 0, high: float = 1) -> list[float]:
    return [low + (high - low) * i / count for i in range(count + 1)]


def generate_candidates(name: str) -> Iterator[Point]:
    """A fine grid over a subspace that contains the Pareto set."""
    if name == "branin-currin":
        for a, b in product(make_grid(300, 0, 0.15), make_grid(100, 0.75, 1)):
            yield {"x0": a, "x1": b}
    elif name == "mixed-zdt":
        for a in make_grid(2000):
            yield {"x0": a * a, "x1": 0.7, "x2": 0.3, "n": 6, "kind": "b", "finish": "r"}
    elif name == "mixed-dtlz":
        for a, b, kind in product(make_grid(50), make_grid(50), "ac"):
            yield {"x0": a, "x1": b, "x2": 0.6, "x3": 0.35, "n": 3, "kind": kind}
    else:  # the faces of the cube
        for i, j in combinations(range(5), 2):
            axes = [make_grid(30 if k in (i, j) else 1, 1, 3) for k in range(5)]
            yield from ({f"x{k}": v for k, v in enumerate(x)} for x in product(*axes))


def compute_front(name: str) -> Array:
    remaining = np.unique([PROBLEMS[name].function(x) for x in generate_candidates(name)], axis=0)
    remaining = remaining[(remaining < PROBLEMS[name].reference).all(axis=1)]
    front = []
    while len(remaining):  # in sorted order, no remaining point dominates the first
        front.append(remaining[0])
        remaining = remaining[(remaining < remaining[0]).any(axis=1)]
    return np.array(front)


def find_best_addition(chosen: list[Array], front: Array, reference: list[float]) -> Array:
    """The hypervolume improvement is multilinear between the chosen points' coordinates."""
    axes = [np.unique([front[:, g].min(), end, *(p[g] for p in chosen)])
            for g, end in enumerate(reference)]
    improvement = np.ones([len(axis) for axis in axes])
    for point in chosen:
        improvement[tuple(slice(np.searchsorted(a, v), None) for a, v in zip(axes, point))] = 0
    for g, axis in enumerate(axes):
        cells = improvement.swapaxes(g, -1) * np.diff(axis, append=axis[-1])
        improvement = cells[..., ::-1].cumsum(axis=-1)[..., ::-1].swapaxes(g, -1)
    return np.array(front[interpn(axes, improvement, front).argmax()])


def optimize_hypervolume(count: int, front: Array, reference: list[float]) -> float:
    """Adds points greedily, then moves each in turn to its best position."""
    chosen: list[Array] = []
    for _ in range(count * (1 + SWEEP_COUNT)):
        chosen = chosen[len(chosen) == count:]
        chosen.append(find_best_addition(chosen, front, reference))
    return compute_hypervolume(tuple(tuple(p) for p in chosen), tuple(reference))


def main() -> None:
    for name in sys.argv[1:] or PROBLEMS:
        problem = PROBLEMS[name]
        target = compute_median_hypervolume(name, load_peer_runs(name)["gp"])
        front = compute_front(name)
        volume = optimize_hypervolume(POINT_COUNT, front, problem.reference)
        low, high = 1, problem.budget
        while low < high:
            middle = (low + high) // 2
            reaches_target = optimize_hypervolume(middle, front, problem.reference) >= target
            low, high = (low, middle) if reaches_target else (middle + 1, high)
        print(f"{name}: {POINT_COUNT} ideal points have {volume:.5g}; "
              f"the GP's {target:.5g} takes {low}", flush=True)


if __name__ == "__main__":
    main()
