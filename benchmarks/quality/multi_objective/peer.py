"""Runs one of Optuna's samplers on each problem, and prints a line of JSON for each run.

usage: peer gp|nsga2 SEEDS >> peers.jsonl
"""

import json
import sys
import time

import optuna
import torch

from benchmarks.common.variables import suggest_point
from benchmarks.quality.multi_objective.problems import PROBLEMS, Problem


def run_sampler(peer: str, problem: Problem, seed: int) -> list[list[float]]:
    # NSGA-II's default population of 50 would leave it no second generation in these budgets.
    sampler = (optuna.samplers.GPSampler(seed=seed, deterministic_objective=True) if peer == "gp"
               else optuna.samplers.NSGAIISampler(seed=seed, population_size=10))
    study = optuna.create_study(directions=["minimize"] * len(problem.reference), sampler=sampler)
    study.optimize(lambda trial: problem.function(suggest_point(trial, problem.variables)),
                   n_trials=problem.budget)
    return [[float(f"{value:.8g}") for value in trial.values] for trial in study.trials]


def main() -> None:
    torch.set_num_threads(1)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    peer = sys.argv[1]
    for seed in range(1, int(sys.argv[2]) + 1):
        for name, problem in PROBLEMS.items():
            start = time.process_time()
            results = run_sampler(peer, problem, seed)
            seconds = round(time.process_time() - start, 2)
            print(json.dumps({"peer": peer, "problem": name, "seed": seed, "seconds": seconds,
                              "results": results}, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
