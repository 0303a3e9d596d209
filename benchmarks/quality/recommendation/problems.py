"""Problems whose true values are known, so that a recommendation can be checked."""

import csv
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.common.variables import Variable, make_categorical, make_real

Point = dict[str, Any]
Values = dict[str, float]
Output = dict[str, Any]


@dataclass
class Problem:
    variables: list[Variable]
    outputs: list[Output]  # the first has the goal, if any has
    evaluate: Callable[[Point], Values | None]  # the true values; None for a failure
    optimum: float  # of the first output, subject to the true constraints
    budget: int
    noise: Callable[[Point], Values] = lambda x: {}  # each output's sd
    batch: int = 0  # above 0, a lab campaign through `ask` and `tell`
    keys: dict[str, Any] = field(default_factory=dict)
    # In a lab campaign, what is entered for the result with this index.
    enter: Callable[[int, Values], Values] = lambda index, values: values

    def observe(self, x: Point, rng: random.Random) -> Values | None:
        values, sds = self.evaluate(x), self.noise(x)
        return values and {name: rng.gauss(value, sds.get(name, 0))
                           for name, value in values.items()}


def make_unit_reals(names: str, **keys: Any) -> list[Variable]:
    return [make_real(name, **keys) for name in names]


def evaluate_peak(x: Point, width: float = 0.15) -> float:
    """1 at a = 0.3, b = 0.6, c = 0.45 and so on."""
    centre = {"a": 0.3, "b": 0.6, "c": 0.45, "d": 0.7, "e": 0.35, "f": 0.5}
    return math.exp(-sum((x[name] - centre[name]) ** 2 for name in x if name in centre) / width)


def evaluate_branin(x: Point) -> Values:
    a, b = 15 * x["a"] - 5, 15 * x["b"]
    return {"y": (b - 5.1 * a * a / (4 * math.pi ** 2) + 5 * a / math.pi - 6) ** 2
            + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10}


def evaluate_paint(x: Point) -> Values:
    """The least cost, 5.5, is at resin 0.3 and pigment 0.25, where both limits are active."""
    return {"y": 10 * x["resin"] + 6 * x["pigment"] + x["water"] + 2.2 * x["mixing"] ** 2 + 0.55,
            "viscosity": 20 + 100 * x["pigment"] + 50 * x["resin"],
            "gloss": 40 + 100 * x["resin"] - 40 * x["mixing"] ** 2}


def evaluate_rugged(x: Point) -> Values:
    return {"y": evaluate_peak(x, 0.4) + 0.03 * sum(math.cos(45 * (x[name] - centre))
                                                    for name, centre in zip("abc", (.3, .6, .45)))}


LIGANDS = [f"L{i}" for i in range(8)]
EFFECTS = dict(zip(LIGANDS, [0.55, 0.9, 0.3, 1, 0.7, 0.45, 0.8, 0.6]))


def evaluate_reaction(x: Point) -> Values:
    return {"y": 95 * EFFECTS[x["ligand"]] * evaluate_peak(x, 0.5),
            "impurity": 1 + 4 * x["a"] + x["b"]}


def evaluate_spike(x: Point) -> Values:
    """A smooth table, but for one cell near its top."""
    is_spike = abs(x["a"] - 0.4) + abs(x["b"] - 0.6) < 1e-9
    return {"y": 60 * evaluate_peak(x, 0.4) + 30 * is_spike}


def evaluate_below_edge(x: Point) -> Values | None:
    return None if x["temp"] > 110 else {"y": x["temp"] - 40 * (x["a"] - 0.4) ** 2}


def mistype_one_yield(index: int, values: Values) -> Values:
    return {"y": round(values["y"], 1) * (10 if index == 11 else 1)}


def omit_most_impurities(index: int, values: Values) -> Values:
    return {"y": values["y"]} if index % 3 else values


def load_table_problem(path: Path, variable_count: int, budget: int, batch: int) -> Problem:
    """A table of measured yields, which are taken as true."""
    header, *rows = csv.reader(path.read_text().splitlines())
    names = header[:variable_count]
    yields = {tuple(row[:variable_count]): float(row[variable_count]) for row in rows}
    levels = [sorted({key[i] for key in yields}) for i in range(variable_count)]
    variables = [{"name": name, "type": "ordinal", "values": sorted(map(float, values))}
                 if values[0][0].isdigit() else make_categorical(name, values)
                 for name, values in zip(names, levels)]

    def evaluate(x: Point) -> Values | None:
        key = tuple(value if isinstance(value := x[name], str) else f"{value:g}" for name in names)
        return {"y": yields[key]} if key in yields else None

    return Problem(variables, [{**MAXIMUM, "range": [0, 100]}], evaluate, max(yields.values()),
                   budget, batch=batch)


MAXIMUM = {"name": "y", "goal": "maximize"}
MINIMUM = {"name": "y", "goal": "minimize"}
STRESS: list[Output] = [MAXIMUM, {"name": "stress", "max": 0.5}]
PAINT_VARIABLES = [make_real(name) for name in ["resin", "pigment", "water", "mixing"]]
PAINT_OUTPUTS: list[Output] = [MINIMUM, {"name": "viscosity", "min": 60, "max": 80},
                               {"name": "gloss", "min": 70}]
PAINT_KEYS = {"constraints": [{"mixture": {"of": ["resin", "pigment", "water"], "total": 1}}]}
PAINT_NOISE = {"viscosity": 3.0, "gloss": 2.0}
REACTION_VARIABLES = [*make_unit_reals("ab"), make_categorical("ligand", LIGANDS)]
IMPURITY: list[Output] = [MAXIMUM, {"name": "impurity", "max": 2.4}]
BEST_PURE_YIELD = 95 * math.exp(-0.4 ** 2 / 17 / 0.5)

PROBLEMS = {
    "noisy-limit": Problem(make_unit_reals("a"), STRESS, lambda x: {"y": x["a"], "stress": x["a"]},
                           0.5, 40, lambda x: {"stress": 0.05}),
    "noisy-limit-3d": Problem(
        make_unit_reals("abc"), STRESS,
        lambda x: {"y": x["a"] + x["b"] - (x["c"] - 0.5) ** 2, "stress": x["a"] ** 2 + x["b"] ** 2},
        1, 50, lambda x: {"stress": 0.05, "y": 0.02}),
    "noisy-limit-grid": Problem(
        make_unit_reals("ab", step=0.02), STRESS,
        lambda x: {"y": x["a"] - (x["b"] - 0.5) ** 2, "stress": x["a"] - 0.01}, 0.5, 40,
        lambda x: {"stress": 0.05}),
    "paint": Problem(PAINT_VARIABLES, PAINT_OUTPUTS, evaluate_paint, 5.5, 50,
                     lambda x: PAINT_NOISE, keys=PAINT_KEYS),
    "paint-lab": Problem(PAINT_VARIABLES, PAINT_OUTPUTS, evaluate_paint, 5.5, 40,
                         lambda x: PAINT_NOISE, 8, PAINT_KEYS),
    "impurity-lab": Problem(REACTION_VARIABLES, IMPURITY, evaluate_reaction, BEST_PURE_YIELD, 48,
                            lambda x: {"y": 3, "impurity": 0.15}, 8),
    "exact-limit": Problem(
        make_unit_reals("abc"), STRESS,
        lambda x: {"y": x["a"] + x["b"] - (x["c"] - 0.5) ** 2, "stress": x["a"] ** 2 + x["b"] ** 2},
        1, 30),
    "exact-smooth": Problem(make_unit_reals("abcde"), [MAXIMUM],
                            lambda x: {"y": evaluate_peak(x, 0.5)}, 1, 30),
    "exact-branin": Problem(make_unit_reals("ab"), [MINIMUM], evaluate_branin, 0.397887, 20),
    "exact-rugged": Problem(make_unit_reals("abc"), [MAXIMUM], evaluate_rugged, 1.09, 30),
    "exact-rugged-lab": Problem(make_unit_reals("abc"), [MAXIMUM], evaluate_rugged, 1.09, 32,
                                batch=8),
    "exact-spike": Problem(make_unit_reals("ab", step=0.1), [MAXIMUM], evaluate_spike, 88.5186, 30),
    "noisy-peak": Problem(make_unit_reals("ab"), [MAXIMUM], lambda x: {"y": evaluate_peak(x)}, 1,
                          40, lambda x: {"y": 0.1}),
    "noisy-peak-6d": Problem(make_unit_reals("abcdef"), [MAXIMUM],
                             lambda x: {"y": evaluate_peak(x, 0.8)}, 1, 60, lambda x: {"y": 0.05}),
    "noisy-branin": Problem(make_unit_reals("ab"), [MINIMUM], evaluate_branin, 0.397887, 40,
                            lambda x: {"y": 1}),
    "noisy-reaction-lab": Problem(REACTION_VARIABLES, [MAXIMUM, {"name": "impurity"}],
                                  evaluate_reaction, 95, 40, lambda x: {"y": 4}, 8),
    "noisy-region": Problem(make_unit_reals("ab"), [MAXIMUM], lambda x: {"y": evaluate_peak(x)}, 1,
                            40, lambda x: {"y": 1 if x["a"] > 0.65 else 0.01}),
    "noisy-category": Problem(REACTION_VARIABLES, [MAXIMUM, {"name": "impurity"}],
                              evaluate_reaction, 95, 50,
                              lambda x: {"y": 30 if x["ligand"] == "L4" else 1}),
    "proportional-noise": Problem(make_unit_reals("ab"), [MINIMUM], evaluate_branin, 0.397887, 40,
                                  lambda x: {"y": 0.1 * evaluate_branin(x)["y"]}),
    "failure-edge": Problem([make_real("temp", 20, 140), make_real("a")], [MAXIMUM],
                            evaluate_below_edge, 110, 50),
    "typing-error-lab": Problem(REACTION_VARIABLES, [MAXIMUM], evaluate_reaction, 95, 32,
                                lambda x: {"y": 2}, 8, enter=mistype_one_yield),
    "partial-lab": Problem(REACTION_VARIABLES, IMPURITY, evaluate_reaction, BEST_PURE_YIELD, 48,
                           lambda x: {"y": 3, "impurity": 0.15}, 8, enter=omit_most_impurities),
    # By the inequality of arithmetic and geometric means.
    "equality": Problem([make_real(name, 0.2, 5) for name in "abc"], [MINIMUM],
                        lambda x: {"y": x["a"] + 2 * x["b"] + 3 * x["c"]}, 3 * 12 ** (1 / 3), 30,
                        keys={"constraints": ["a * b * c == 2"]}),
    "no-goal": Problem(PAINT_VARIABLES, [{"name": "y", "max": 6.5}, *PAINT_OUTPUTS[1:]],
                       evaluate_paint, math.nan, 30, lambda x: PAINT_NOISE, keys=PAINT_KEYS),
}
