"""Multi-objective problems, all minimised. As a program, it is a worker for one of them."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import cos, exp, pi, sin, sqrt
from typing import Any

from benchmarks.common.variables import Variable, make_categorical, make_integer, make_reals

Point = dict[str, Any]


@dataclass
class Problem:
    budget: int
    variables: list[Variable]
    function: Callable[[Point], list[float]]
    reference: list[float]  # the reference point of the hypervolume


def branin_currin(p: Point) -> list[float]:
    a, b = p["x0"], p["x1"]
    u, v = 15 * a - 5, 15 * b
    branin = ((v - 5.1 / (4 * pi**2) * u**2 + 5 / pi * u - 6) ** 2
              + 10 * (1 - 1 / (8 * pi)) * cos(u) + 10)
    ratio = (2300 * a**3 + 1900 * a**2 + 2092 * a + 60) / (100 * a**3 + 500 * a**2 + 4 * a + 20)
    currin = (1 - exp(-1 / (2 * b)) if b > 0 else 1) * ratio
    return [branin, currin]


def vehicle(p: Point) -> list[float]:
    """Liao's crashworthiness design: mass, deceleration and intrusion, from five thicknesses."""
    a, b, c, d, e = (p[f"x{i}"] for i in range(5))
    return [
        1640.2823 + 2.3573285 * a + 2.3220035 * b + 4.5688768 * c + 7.7213633 * d + 4.4559504 * e,
        6.5856 + 1.15 * a - 1.0427 * b + 0.9738 * c + 0.8364 * d - 0.3695 * a * d + 0.0861 * a * e
        + 0.3628 * b * d - 0.1106 * a * a - 0.3437 * c * c + 0.1764 * d * d,
        -0.0551 + 0.0181 * a + 0.1024 * b + 0.0421 * c - 0.0073 * a * b + 0.024 * b * c
        - 0.0118 * b * d - 0.0204 * c * d - 0.008 * c * e - 0.0241 * b * b + 0.0109 * d * d,
    ]


def mixed_zdt(p: Point) -> list[float]:
    """ZDT1 with an interior optimum that one categorical shifts, an integer, and a second one."""
    shift, cost = {"a": (0.2, 0.5), "b": (0.7, 0), "c": (0.5, 0.2), "d": (0.9, 0.8)}[p["kind"]]
    g = (1 + cost + {"p": 0.3, "q": 0.6, "r": 0}[p["finish"]] + 4 * (p["x1"] - shift) ** 2
         + 3 * (p["x2"] - 0.3) ** 2 + ((p["n"] - 6) / 5) ** 2)
    return [p["x0"], g * (1 - sqrt(p["x0"] / g))]


def mixed_dtlz(p: Point) -> list[float]:
    """DTLZ2 with an integer, and a categorical that favours one objective or another."""
    radius = 1 + 2 * (p["x2"] - 0.6) ** 2 + 2 * (p["x3"] - 0.35) ** 2 + ((p["n"] - 3) / 6) ** 2
    elevation, azimuth = p["x0"] * pi / 2, p["x1"] * pi / 2
    sphere = [cos(elevation) * cos(azimuth), cos(elevation) * sin(azimuth), sin(elevation)]
    offsets = {"a": (0, 0.1, 0.1), "b": (0.3, 0.3, 0.2), "c": (0.1, 0, 0), "d": (0.2, 0.4, 0.3)}
    return [radius * s + offset for s, offset in zip(sphere, offsets[p["kind"]])]


PROBLEMS = {
    "branin-currin": Problem(60, make_reals(2), branin_currin, [18, 6]),
    "mixed-zdt": Problem(
        60, [*make_reals(3), make_integer("n", 1, 10), make_categorical("kind", "abcd"),
             make_categorical("finish", "pqr")],
        mixed_zdt, [1.1, 1.5]),
    "vehicle": Problem(60, make_reals(5, 1, 3), vehicle, [1698.55, 11.21, 0.29]),
    "mixed-dtlz": Problem(
        60, [*make_reals(4), make_integer("n", 1, 8), make_categorical("kind", "abcd")], mixed_dtlz,
        [1.3, 1.3, 1.3]),
}

if __name__ == "__main__":
    for line in sys.stdin:
        print(*PROBLEMS[sys.argv[1]].function(json.loads(line)), flush=True)
