"""Studies of a function of the unit cube: evaluated by a worker, or imported as random points."""

import random
import sys
from collections.abc import Callable
from typing import Any

from benchmarks.common.study import Study
from benchmarks.common.variables import make_reals

WORKER = """import json, random, sys
from math import *
random.seed(1)
for line in sys.stdin:
    x = list(json.loads(line).values())
    print({}, flush=True)
"""


def run_expression(study: Study, expression: str, variable_count: int, **keys: Any) -> None:
    """Minimises a Python expression of the list `x`."""
    (study.directory / "worker.py").write_text(WORKER.format(expression))
    study.write_config(variables=make_reals(variable_count),
                       objective={"worker": [sys.executable, "-S", "worker.py"]}, **keys)
    study.run("run")


def tell_random_points(study: Study, function: Callable[[list[float]], float | None],
                       variable_count: int, trial_count: int, seed: int = 1) -> None:
    """A result of None is a failed trial."""
    variables = make_reals(variable_count)
    study.write_config(variables=variables, strategy="random")
    rng = random.Random(seed)
    points = ([rng.random() for _ in variables] for _ in range(trial_count))
    rows = [[*x, y := function(x), "failed" if y is None else "done"] for x in points]
    header = [*(variable["name"] for variable in variables), "y", "status"]
    study.run("tell", study.write_csv("results.csv", [header, *rows]))
