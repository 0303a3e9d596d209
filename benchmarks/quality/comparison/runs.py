"""The problems of the comparison, and the record of one run on them."""

import json
import math
import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.single_objective.problems import PROBLEMS, Problem

PROBLEM_NAMES = ["branin-labelled", "reactor", "shifting-optimum", "training-divergence",
                 "rotated-ellipsoid", "nonsmooth", "three-gaussians", "styblinski-tang",
                 "small-screen", "cantilever"]
PEER_NAMES = ["optuna-gp", "optuna-tpe", "cma-es", "pymoo-ga", "random"]
FIRST_SEED = 9000  # no seed from here on was used in tuning


class Run(NamedTuple):
    problem: str
    seed: int
    cpu_seconds: float
    improvements: list[tuple[int, float]]  # the evaluation count and loss of each new feasible best


def shuffle_categories(name: str, seed: int) -> Problem:
    """Returns the problem with its categories in an order that depends on `seed`."""
    rng = random.Random(seed)
    variables = [v | {"values": rng.sample(v["values"], len(v["values"]))} if "values" in v else v
                 for v in PROBLEMS[name].variables]
    return replace(PROBLEMS[name], variables=variables)


def find_improvements(evaluations: Iterable[list[float]]) -> list[tuple[int, float]]:
    """Each evaluation is [loss, *constraints]."""
    improvements, best = [], math.inf
    for count, (loss, *constraints) in enumerate(evaluations, 1):
        loss = float(f"{loss:.9g}")
        if loss < best and all(value <= 0 for value in constraints):
            best = loss
            improvements.append((count, loss))
    return improvements


def get_runs_path(peer: str) -> Path:
    return Path(__file__).with_name(f"{peer}.jsonl")


def load_runs(peer: str) -> list[Run]:
    path = get_runs_path(peer)
    lines = path.read_text().splitlines() if path.exists() else []
    return [Run(**json.loads(line)) for line in lines]


def append_run(peer: str, run: Run) -> None:
    with get_runs_path(peer).open("a") as file:
        print(json.dumps(run._asdict(), separators=(",", ":")), file=file)
