"""Scores gasurr against the stored runs of other optimisers.

A score is the peer's mean evaluation count to a target divided by gasurr's, as a geometric mean
over three targets: the peer's median best loss after 50%, 75% and 100% of the budget.
"""

import json
import math
from statistics import geometric_mean, mean, median

from benchmarks.common.options import Options, create_parser, parse_options
from benchmarks.common.study import create_study
from benchmarks.quality.comparison.runs import (FIRST_SEED, PEER_NAMES, PROBLEM_NAMES, Run,
                                                find_improvements, load_runs, shuffle_categories)
from benchmarks.quality.single_objective.problems import PROBLEMS
from benchmarks.quality.single_objective.worker import make_config

TARGET_FRACTIONS = (0.5, 0.75, 1)
MIN_PEER_RUN_COUNT = 3
UNREACHED_PENALTY = 1.5  # the cost, in budgets, of a run that never reaches a target


def run_gasurr(options: Options, name: str, seed: int) -> Run:
    problem = shuffle_categories(name, seed)
    with create_study(options.program) as study:
        log = study.directory / "log"
        study.write_config(**make_config(problem, seed, log), seed=seed, budget=problem.budget)
        usage = study.measure("run", *(f"--set={override}" for override in options.set))
        evaluations = map(json.loads, log.read_text().splitlines())
    return Run(name, seed, usage.cpu_seconds, find_improvements(evaluations))


def compute_median_loss(runs: list[Run], evaluation_count: float) -> float:
    return median(min((loss for count, loss in run.improvements if count <= evaluation_count),
                      default=math.inf) for run in runs)


def compute_mean_evaluations(runs: list[Run], target: float, budget: int) -> float:
    return mean(next((count for count, loss in run.improvements if loss <= target),
                     UNREACHED_PENALTY * budget) for run in runs)


def compute_score(runs: list[Run], peer_runs: list[Run], budget: int) -> float:
    targets = [compute_median_loss(peer_runs, fraction * budget) for fraction in TARGET_FRACTIONS]
    return geometric_mean(compute_mean_evaluations(peer_runs, target, budget)
                          / compute_mean_evaluations(runs, target, budget) for target in targets)


def compute_mean_cpu_seconds(runs: list[Run]) -> float:
    return mean(run.cpu_seconds for run in runs)


def load_peers() -> dict[str, dict[str, list[Run]]]:
    """Returns the runs by peer and problem, omitting each peer that has too few."""
    peers = {}
    for peer in PEER_NAMES:
        runs = load_runs(peer)
        by_problem = {name: [run for run in runs if run.problem == name] for name in PROBLEM_NAMES}
        if min(map(len, by_problem.values())) >= MIN_PEER_RUN_COUNT:
            peers[peer] = by_problem
        else:
            print(f"{peer} is omitted: it has fewer than {MIN_PEER_RUN_COUNT} runs of a problem")
    return peers


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:20}" + "".join(f"{cell:>12}" for cell in cells), flush=True)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=15)
    parser.add_argument("--set", action="append", default=[], help="passed to `gasurr run`")
    options = parse_options(parser)
    seeds = range(FIRST_SEED, FIRST_SEED + options.limit_count(options.seeds))
    peers = load_peers()
    print_row("problem", [*peers, "CPU seconds", "median loss"])
    rows = []
    for name in options.select(PROBLEM_NAMES):
        budget = PROBLEMS[name].budget
        runs = [run_gasurr(options, name, seed) for seed in seeds]
        rows.append([*(compute_score(runs, peer[name], budget) for peer in peers.values()),
                     compute_mean_cpu_seconds(runs)])
        print_row(name, [*(f"{value:.2f}" for value in rows[-1]),
                         f"{compute_median_loss(runs, budget):.6g}"])
    print_row("geometric mean", [f"{geometric_mean(column):.2f}" for column in zip(*rows)])
    cpu_seconds = [mean(map(compute_mean_cpu_seconds, peer.values())) for peer in peers.values()]
    print_row("mean CPU seconds",
              [f"{value:.2f}" for value in (*cpu_seconds, mean(row[-1] for row in rows))])
    print_row("seeds", [*(str(min(map(len, peer.values()))) for peer in peers.values()),
                        str(len(seeds))])


if __name__ == "__main__":
    main()
