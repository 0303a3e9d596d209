"""Runs another optimiser, and appends each run that is missing to its .jsonl file.

It needs the packages of environment.yml.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from math import exp, log
from typing import Any

import cma
import numpy as np
import optuna
import torch
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Choice, Integer, Real
from pymoo.optimize import minimize

from benchmarks.common.variables import Variable, suggest_point
from benchmarks.quality.comparison.runs import (FIRST_SEED, PROBLEM_NAMES, Run, append_run,
                                                find_improvements, load_runs, shuffle_categories)
from benchmarks.quality.single_objective.problems import Problem

Evaluate = Callable[[dict[str, Any]], list[float]]  # returns [loss, *constraints]

# pymoo's default of 50 would leave no second generation in these budgets.
GA_POPULATION_SIZE = 10
CMA_INITIAL_STEP = 0.25  # as a fraction of each variable's range
INFEASIBLE_LOSS = 1e6  # above every feasible loss


def decode_real(variable: Variable, fraction: float) -> float:
    """Maps [0, 1] to the variable's range, on its scale."""
    low, high = variable["min"], variable["max"]
    if variable["scale"] == "log":
        return exp(log(low) + fraction * log(high / low))
    return float(low + fraction * (high - low))


def run_optuna(sampler_type: Any, problem: Problem, evaluate: Evaluate, seed: int) -> None:
    def evaluate_trial(trial: Any) -> float:
        loss, *constraints = evaluate(suggest_point(trial, problem.variables))
        trial.set_user_attr("constraints", constraints)
        return loss

    def get_constraints(trial: Any) -> Any:
        return trial.user_attrs["constraints"]

    sampler = sampler_type(seed=seed,
                           constraints_func=get_constraints if problem.constraint_count else None)
    optuna.create_study(sampler=sampler).optimize(evaluate_trial, n_trials=problem.budget)


def run_cma(problem: Problem, evaluate: Evaluate, seed: int) -> None:
    """Categories are integers to it. Infeasible points rank last, by their violation."""
    levels = {i: v.get("values") or range(v["min"], v["max"] + 1)
              for i, v in enumerate(problem.variables) if v["type"] != "real"}
    widths = np.array([len(levels[i]) if i in levels else 1 for i in range(len(problem.variables))])

    def evaluate_vector(x: Any) -> float:
        loss, *constraints = evaluate(
            {v["name"]: levels[i][min(int(x[i]), widths[i] - 1)] if i in levels
             else decode_real(v, x[i]) for i, v in enumerate(problem.variables)})
        violation = sum(max(value, 0) for value in constraints)
        return INFEASIBLE_LOSS + violation if violation else loss

    optimizer = cma.CMAEvolutionStrategy(widths / 2, CMA_INITIAL_STEP, {
        "bounds": [0, list(widths)], "CMA_stds": widths, "integer_variables": list(levels),
        "seed": seed, "verbose": -9})
    for _ in range(0, problem.budget, optimizer.popsize):
        vectors = optimizer.ask()
        optimizer.tell(vectors, [evaluate_vector(x) for x in vectors])


def run_pymoo(problem: Problem, evaluate: Evaluate, seed: int) -> None:
    def convert_variable(v: Variable) -> Any:
        if v["type"] == "categorical":
            return Choice(options=v["values"])
        return Real(bounds=(0, 1)) if v["type"] == "real" else Integer(bounds=(v["min"], v["max"]))

    class Adapter(ElementwiseProblem):  # type: ignore[misc]
        def _evaluate(self, x: dict[str, Any], out: dict[str, Any]) -> None:
            reals = {v["name"]: decode_real(v, x[v["name"]])
                     for v in problem.variables if v["type"] == "real"}
            out["F"], *out["G"] = evaluate(x | reals)

    adapter = Adapter(vars={v["name"]: convert_variable(v) for v in problem.variables},
                      n_ieq_constr=problem.constraint_count)
    minimize(adapter, MixedVariableGA(pop_size=GA_POPULATION_SIZE), ("n_eval", problem.budget),
             seed=seed)


def run_random(problem: Problem, evaluate: Evaluate, seed: int) -> None:
    rng = random.Random(seed)
    for _ in range(problem.budget):
        evaluate(problem.sample_point(rng))


PEERS: dict[str, Callable[[Problem, Evaluate, int], None]] = {
    "optuna-gp": partial(run_optuna,
                         partial(optuna.samplers.GPSampler, deterministic_objective=True)),
    "cma-es": run_cma,
    "optuna-tpe": partial(run_optuna, partial(optuna.samplers.TPESampler, multivariate=True)),
    "pymoo-ga": run_pymoo,
    "random": run_random,
}


def run_peer(peer: str, name: str, seed: int) -> Run:
    problem, evaluations = shuffle_categories(name, seed), []

    def evaluate(point: dict[str, Any]) -> list[float]:
        evaluations.append(problem.evaluate(point))
        return evaluations[-1]

    start = time.process_time()
    PEERS[peer](problem, evaluate, seed)
    # The last generation of a population may exceed the budget.
    return Run(name, seed, round(time.process_time() - start, 3),
               find_improvements(evaluations[:problem.budget]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("seed_count", type=int)
    options = parser.parse_args()
    torch.set_num_threads(1)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    stored = {(run.seed, run.problem) for run in load_runs(options.peer)}
    for seed, name in product(range(FIRST_SEED, FIRST_SEED + options.seed_count), PROBLEM_NAMES):
        if (seed, name) not in stored:
            append_run(options.peer, run_peer(options.peer, name, seed))


if __name__ == "__main__":
    main()
