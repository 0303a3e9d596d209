"""The problems that `auto` is tuned on. All are minimised, and output constraints are g(x) <= 0."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import cos, dist, exp, floor, log, log10, nan, pi, prod, sin, sqrt
from statistics import pstdev
from typing import Any

from benchmarks.common.variables import Variable

# Takes the values in order, a category as its index. Returns the loss, or [loss, *constraints].
Function = Callable[[Sequence[Any]], float | list[float]]


@dataclass
class Problem:
    name: str
    budget: int
    variables: list[Variable]
    function: Function
    constraint_count: int = 0
    noise: float = 0  # as a fraction of the loss's standard deviation over the space
    mixture: list[str] = field(default_factory=list)

    def evaluate(self, point: dict[str, Any]) -> list[float]:
        """Returns the true loss and constraint values of a point in gasurr's JSON form."""
        x = [point[v["name"]] for v in self.variables]
        outputs = self.function([int(v[1:]) if isinstance(v, str) else v for v in x])
        return outputs if isinstance(outputs, list) else [outputs]

    def sample_point(self, rng: random.Random) -> dict[str, Any]:
        def sample_value(v: Variable) -> Any:
            if v["type"] != "real":
                return rng.choice(v.get("values") or range(v["min"], v["max"] + 1))
            if v["scale"] == "log":
                return exp(rng.uniform(log(v["min"]), log(v["max"])))
            return rng.uniform(v["min"], v["max"])

        return {v["name"]: sample_value(v) for v in self.variables}

    @cached_property
    def noise_sd(self) -> float:
        rng = random.Random(1)
        return self.noise and self.noise * pstdev(
            self.evaluate(self.sample_point(rng))[0] for _ in range(300)
        )


PROBLEMS: dict[str, Problem] = {}


def register_problem(budget: int, *variables: Variable, **options: Any) -> Callable[[Function],
                                                                                    Function]:
    def register(function: Function) -> Function:
        named = [{"name": f"v{i}", **v} for i, v in enumerate(variables)]
        name = function.__name__.replace("_", "-")
        PROBLEMS[name] = Problem(name, budget, named, function, **options)
        return function

    return register


def make_real(low: float, high: float, scale: str = "linear") -> Variable:
    return {"type": "real", "min": low, "max": high, "scale": scale}


def make_integer(low: int, high: int) -> Variable:
    return {"type": "integer", "min": low, "max": high}


def make_categorical(count: int) -> Variable:
    return {"type": "categorical", "values": [f"L{i}" for i in range(count)]}


def sample_normals(seed: int, rows: int, columns: int) -> list[list[float]]:
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]


def multiply(matrix: list[list[float]], x: Sequence[float]) -> list[float]:
    return [sum(a * b for a, b in zip(row, x)) for row in matrix]


# Fixed random numbers, from which the synthetic problems take their shifts and effects.
R = sample_normals(7, 64, 64)


def shift(x: Sequence[float], row: int, magnitude: float) -> list[float]:
    return [v - magnitude * sin(3 * r) for v, r in zip(x, R[row])]


# Smooth, with one basin or a few


@register_problem(50, make_real(-5, 10), make_real(0, 15), make_categorical(4))
def branin_labelled(x: Sequence[Any]) -> float:
    a, b = x[0] + R[0][x[2]], x[1]
    branin = (b - 1.275 * (a / pi) ** 2 + 5 / pi * a - 6) ** 2 + (10 - 1.25 / pi) * cos(a)
    return float((branin + 10) * (1.3, 0.7, 1, 2)[x[2]] + (0, 3, 1.5, 2)[x[2]])


@register_problem(60, make_real(-2, 2), make_real(-2, 2))
def goldstein_price(x: Sequence[float]) -> float:
    a, b = x
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)
    second = 18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b
    return first * (30 + (2 * a - 3 * b) ** 2 * second)


@register_problem(150, *[make_real(-5, 5)] * 4, make_integer(-5, 5), make_integer(-5, 5))
def dixon_price(x: Sequence[float]) -> float:
    z = x[::-1]
    return (z[0] - 1) ** 2 + sum(i * (2 * z[i - 1] ** 2 - z[i - 2]) ** 2 for i in range(2, 7))


@register_problem(120, *[make_real(-4, 4)] * 4, *[make_integer(-8, 8)] * 3)
def different_powers(x: Sequence[float]) -> float:
    z = multiply(R[10:17], shift(x, 1, 2.5))
    return sqrt(sum((abs(v) / 2.6) ** (2 + i / 2) for i, v in enumerate(z)))


@register_problem(120, *[make_real(-3, 3)] * 3, *[make_integer(-10, 10)] * 3, make_categorical(4))
def rotated_ellipsoid(x: Sequence[Any]) -> float:
    z = multiply(R[20:26], shift(x[:6], 2, 2))
    return float(sum(3**i * v * v for i, v in enumerate(z)) + (40, 0, 15, 90)[x[6]])


@register_problem(80, make_real(300, 420), make_real(0.1, 100, "log"), make_real(0.2, 5),
                  make_categorical(6), make_categorical(4))
def reactor(x: Sequence[Any]) -> float:
    """The yield of B in A -> B -> C, minus the costs of catalyst and time."""
    temperature, time, load, catalyst, solvent = x
    arrhenius = 1 - 360 / temperature
    k1 = 0.1 * load * exp(0.7 * R[3][catalyst] + 0.4 * R[4][solvent] + 14 * arrhenius)
    k2 = 0.03 * sqrt(load) * exp(0.7 * R[5][catalyst] + 0.4 * R[6][solvent] + 22 * arrhenius)
    fraction = k1 / (k2 - k1) * (exp(-k1 * time) - exp(-k2 * time))
    return float(-100 * fraction + 2 * load + 0.4 * time)


@register_problem(100, *[make_real(0, 1)] * 3, make_categorical(6), make_categorical(5),
                  make_categorical(3))
def shifting_optimum(x: Sequence[Any]) -> float:
    center = [0.5 + 0.13 * R[30 + i][x[3]] + 0.1 * R[33 + i][x[4]] for i in range(3)]
    height = 1 + 0.12 * R[36][x[3]] + 0.1 * R[37][x[4]] + 0.05 * R[38][x[5]]
    return float(-height * exp(-5 * dist(x[:3], center) ** 2))


@register_problem(80, make_real(1e-5, 1, "log"), make_real(1e-7, 0.1, "log"), make_integer(1, 8),
                  make_real(0, 0.8), make_categorical(3))
def training_divergence(x: Sequence[Any]) -> float:
    """Like a neural network's error: lowest just below the rate at which training diverges."""
    threshold = (-1.2, -2.2, -1.7)[x[4]] - 0.08 * x[2]
    if log10(x[0]) > threshold:
        return 0.9
    slowdown = 1 - exp(-0.12 * (threshold - 0.4 - log10(x[0])) ** 2)
    fit = 0.004 * (log10(x[1]) + 4 + 2 * x[3]) ** 2 + 0.2 * (x[3] - 0.05 * x[2]) ** 2
    return float(0.7 * slowdown + fit + 0.15 / x[2] + (0.05, 0.02, 0.03)[x[4]])


@register_problem(80, *[make_real(0, 1)] * 6, mixture=[f"v{i}" for i in range(6)])
def blend(x: Sequence[float]) -> float:
    pairs = sum(R[40 + i][j] * x[i] * x[j] for i in range(6) for j in range(i))
    return sum(v * v for v in x) + 2 * pairs + 0.2 * sin(7 * x[0] + 5 * x[3])


# Multimodal


@register_problem(30, make_real(0.5, 2.5))
def gramacy_lee(x: Sequence[float]) -> float:
    return sin(10 * pi * x[0]) / (2 * x[0]) + (x[0] - 1) ** 4


@register_problem(120, *[make_real(-5, 5)] * 6)
def styblinski_tang(x: Sequence[float]) -> float:
    return sum(v**4 - 16 * v * v + 5 * v for v in x) / 2


@register_problem(150, *[make_real(-10, 10)] * 4, *[make_integer(-10, 10)] * 3)
def levy(x: Sequence[float]) -> float:
    w = [1 + (v - s) / 4 for v, s in zip(x, (3.3, -4.1, 1.7, -2.2, 4, -3, 5))]
    middle = sum((v - 1) ** 2 * (1 + 10 * sin(pi * v + 1) ** 2) for v in w[:-1])
    return sin(pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + sin(2 * pi * w[-1]) ** 2)


@register_problem(150, *[make_real(-5, 5)] * 4)
def rastrigin_skewed(x: Sequence[float]) -> float:
    z = multiply(R[44:48], shift(x, 8, 2))
    return sum(v * v / 4 + 10 - 10 * cos(pi * v) for v in z)


@register_problem(120, *[make_real(0, 1)] * 4)
def five_basins(x: Sequence[float]) -> float:
    """Narrow basins, as in Shekel's function."""
    centers = [[0.5 + 0.35 * sin(5 * r) for r in R[50 + i][:4]] for i in range(5)]
    return -sum(1 / (30 * dist(x, c) ** 2 + 0.3 + 0.15 * i) for i, c in enumerate(centers))


GAUSSIAN_CENTERS = ((0.2, 0.7, 0.35, 0.8, 0.3), (0.75, 0.3, 0.7, 0.45, 0.15),
                    (0.5, 0.15, 0.1, 0.2, 0.85))


@register_problem(120, *[make_real(0, 1)] * 5)
def three_gaussians(x: Sequence[float]) -> float:
    """The deepest basin is not the widest."""
    total = 0.0
    for i, (height, precision) in enumerate(((1, 7), (0.93, 5), (0.7, 4))):
        z = [v - center for v, center in zip(x, GAUSSIAN_CENTERS[i])]
        distance2 = sum(v * v * exp(0.9 * r) for v, r in zip(z, R[58 + i]))
        total -= height * exp(-precision * distance2)
    return total


# Plateaus, non-smooth points and failures


@register_problem(100, *[make_real(-5, 5)] * 5)
def rotated_step(x: Sequence[float]) -> float:
    return float(sum(floor(2.5 * abs(v)) ** 2 for v in multiply(R[24:29], shift(x, 9, 2))))


@register_problem(100, *[make_real(-3, 3)] * 4, make_categorical(5), make_categorical(5))
def nonsmooth(x: Sequence[Any]) -> float:
    z = shift(x[:4], 18, 1.5)
    category_effect: float = abs(R[19][x[4]] - R[19][2]) + 0.2 * x[5]
    return max(abs(v) for v in z) + 0.3 * abs(sum(z)) + category_effect


@register_problem(80, *[make_real(0, 1)] * 4)
def failure_region(x: Sequence[float]) -> float:
    if x[0] + x[1] > 1.15 or x[2] < 0.15:
        return nan
    return log(0.05 + dist(x, (0.62, 0.48, 0.3, 0.7)) ** 2) + 0.3 * sin(6 * x[3])


# Mostly categorical


def compute_screen_yield(x: Sequence[int], row: int, threshold: float) -> float:
    """Like a reaction screen: main effects, interactions and a residual, mapped into 0-100."""
    effect = sum(R[row + i][v] * (1.3, 0.9, 0.6, 0.5, 0.4)[i] for i, v in enumerate(x))
    effect += 0.6 * R[x[0] + row][x[1] + 32] + 0.4 * R[x[0] + 8][x[2] + 40]
    effect += 0.4 * random.Random(str(x)).gauss(0, 1)
    return -100 / (1 + exp(threshold - effect))


@register_problem(60, make_categorical(12), make_categorical(4), make_categorical(4),
                  make_integer(0, 2), make_integer(0, 2))
def small_screen(x: Sequence[int]) -> float:
    return compute_screen_yield(x, 11, 1.5)


@register_problem(80, make_categorical(14), make_categorical(20), make_categorical(4),
                  make_categorical(3))
def large_screen(x: Sequence[int]) -> float:
    return compute_screen_yield(x, 27, 1)


@register_problem(120, *[make_categorical(4)] * 10)
def chain(x: Sequence[int]) -> float:
    """Each variable interacts with its neighbour."""
    return sum(R[i][v] + 0.7 * R[i + 16][4 * v + x[i - 1]] for i, v in enumerate(x))


@register_problem(120, *[make_real(-1, 1)] * 2, *[make_categorical(6)] * 5)
def griewank_labelled(x: Sequence[Any]) -> float:
    z: list[float] = [5 * v for v in shift(x[:2], 21, 0.5)] + [(v - 2) * 1.3 for v in x[2:]]
    return sum(v * v for v in z) / 40 - prod(cos(v / sqrt(i + 1)) for i, v in enumerate(z))


# Output constraints


@register_problem(100, make_real(0.125, 2), make_real(0.1, 10), make_real(0.1, 10),
                  make_real(0.1, 2), constraint_count=4)
def welded_beam(x: Sequence[float]) -> list[float]:
    weld, length, height, width = x
    radius = sqrt(length**2 + (weld + height) ** 2) / 2
    polar = 2 * sqrt(2) * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, twist = 6000 / (sqrt(2) * weld * length), 6000 * (14 + length / 2) * radius / polar
    shear = sqrt(direct**2 + direct * twist * length / radius + twist**2)
    buckling = 102372.4 * (1 - 0.0282346 * height) * height * width**3
    cost = 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)
    bending = 504000 / (width * height**2)
    return [cost, shear - 13600, bending - 30000, weld - width, 6000 - buckling]


@register_problem(100, make_real(0.05, 0.2), make_real(0.25, 1.3), make_integer(2, 15),
                  constraint_count=3)
def spring(x: Sequence[float]) -> list[float]:
    wire, coil, turns = x
    stress = (4 * coil - wire) * coil / (12566 * (coil - wire) * wire**3) + 1 / (5108 * wire**2)
    sag = 1 - coil**3 * turns / (71785 * wire**4)
    return [(turns + 2) * coil * wire**2, sag, stress - 1, 1 - 140.45 * wire / (coil**2 * turns)]


@register_problem(80, *[make_real(1, 10)] * 4, make_integer(1, 10), constraint_count=1)
def cantilever(x: Sequence[float]) -> list[float]:
    return [0.0624 * sum(x), sum(k / v**3 for k, v in zip((61, 37, 19, 7, 1), x)) - 1]


@register_problem(50, make_real(0, 6), make_real(0, 6), constraint_count=1)
def disjoint_feasible(x: Sequence[float]) -> list[float]:
    return [sin(x[0]) + x[1], sin(x[0]) * sin(x[1]) + 0.95]


# Noise


def register_noisy(name: str, budget: int) -> None:
    exact = PROBLEMS[name]
    name = f"noisy-{name}"
    PROBLEMS[name] = Problem(name, budget, exact.variables, exact.function, noise=0.05)


register_noisy("reactor", 80)
register_noisy("shifting-optimum", 100)
register_noisy("three-gaussians", 100)
register_noisy("styblinski-tang", 100)
register_noisy("branin-labelled", 50)


# Many variables


@register_problem(150, *[make_real(-2, 2)] * 16, *[make_categorical(3)] * 4)
def mostly_inert(x: Sequence[Any]) -> float:
    a, b, c, d = x[2] - 0.7, x[7] + 1.1, x[9] - 0.3, x[14] + 0.5
    return float((a + b * b / 2) ** 2 + b * b + 2 * (c - d) ** 2 + 1 - cos(2 * d) + 0.5 * x[17])


@register_problem(1000, *[make_real(-3, 3)] * 35, *[make_integer(-5, 5)] * 10,
                  *[make_categorical(4)] * 5)
def fifty_variables(x: Sequence[Any]) -> float:
    z = shift(x[:45], 22, 2)
    numeric_term = sum((1 + i / 8) * (v + 0.4 * z[i - 1]) ** 2 + 1 - cos(2 * v)
                       for i, v in enumerate(z))
    return float(numeric_term + sum(3 * abs(R[23 + i][v]) for i, v in enumerate(x[45:])))
