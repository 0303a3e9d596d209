"""Counts the evaluations that gasurr needs to reach the hypervolume of each peer in peers.jsonl.

Neither gasurr nor the peers are given the reference point.
"""

import json
import statistics
import sys
from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.common.options import Options, create_parser, parse_options
from benchmarks.common.study import create_study
from benchmarks.quality.multi_objective import problems
from benchmarks.quality.multi_objective.problems import PROBLEMS

FIRST_SEED = 101  # the search was tuned on lower seeds
UNREACHED_PENALTY = 1.5  # the cost, in budgets, of a run that never reaches a target
Points = tuple[tuple[float, ...], ...]  # objective vectors


class Run(NamedTuple):
    points: Points  # in the order of evaluation
    cpu_seconds: float


@cache
def compute_hypervolume(points: Points, reference: tuple[float, ...]) -> float:
    """By slices along the last objective. It shares no code with gasurr's."""
    inside = sorted((point for point in points if all(a < b for a, b in zip(point, reference))),
                    key=lambda point: point[-1])
    upper_bounds = [point[-1] for point in inside[1:]] + [reference[-1]]
    if len(reference) == 2:
        area, minimum = 0.0, reference[0]
        for point, upper in zip(inside, upper_bounds):
            minimum = min(minimum, point[0])
            area += (reference[0] - minimum) * (upper - point[1])
        return area
    return sum((upper - inside[i][-1])
               * compute_hypervolume(tuple(point[:-1] for point in inside[:i + 1]), reference[:-1])
               for i, upper in enumerate(upper_bounds[:len(inside)]))


def compute_mean_evaluations(name: str, runs: list[Run], target: float) -> float:
    budget, reference = PROBLEMS[name].budget, tuple(PROBLEMS[name].reference)
    counts = [bisect_left(range(budget + 1), target,
                          key=lambda n: compute_hypervolume(run.points[:n], reference))
              for run in runs]
    return statistics.mean(n if n <= budget else UNREACHED_PENALTY * budget for n in counts)


def compute_median_hypervolume(name: str, runs: list[Run], count: int | None = None) -> float:
    """Of the first `count` points of each run, by default all."""
    reference = tuple(PROBLEMS[name].reference)
    return statistics.median(compute_hypervolume(run.points[:count], reference) for run in runs)


def load_peer_runs(name: str) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {}
    for run in map(json.loads, Path(__file__).with_name("peers.jsonl").read_text().splitlines()):
        if run["problem"] == name:
            points = tuple(tuple(point) for point in run["results"])
            runs.setdefault(run["peer"], []).append(Run(points, run["seconds"]))
    return runs


def run_gasurr(options: Options, name: str, seed: int) -> Run:
    problem = PROBLEMS[name]
    outputs = [f"y{i}" for i in range(len(problem.reference))]
    with create_study(options.program) as study:
        study.write_config(variables=problem.variables, budget=problem.budget, seed=seed,
                           outputs=[{"name": output, "goal": "minimize"} for output in outputs],
                           objective={"worker": [sys.executable, "-Sm", problems.__name__, name]})
        usage = study.measure("run", *(f"--set={override}" for override in options.set))
        rows = study.run_csv("export")
    return Run(tuple(tuple(float(row[output]) for output in outputs) for row in rows),
               usage.cpu_seconds)


def format_cpu_time(runs: list[Run]) -> str:
    return f"{statistics.mean(run.cpu_seconds for run in runs):.2f} s of CPU a run"


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=7)
    parser.add_argument("--set", action="append", default=[], help="passed to `gasurr run`")
    options = parse_options(parser)
    for name in options.select(list(PROBLEMS)):
        runs = [run_gasurr(options, name, FIRST_SEED + i)
                for i in range(options.limit_count(options.seeds))]
        print(f"{name}: median hypervolume {compute_median_hypervolume(name, runs):.5g}, "
              f"{format_cpu_time(runs)}", flush=True)
        for peer, peer_runs in sorted(load_peer_runs(name).items()):
            print(f"  {peer}: {len(peer_runs)} runs, {format_cpu_time(peer_runs)}")
            for count in (PROBLEMS[name].budget // 2, PROBLEMS[name].budget):
                target = compute_median_hypervolume(name, peer_runs, count)
                print(f"    to its median after {count}, {target:.5g}: it needs "
                      f"{compute_mean_evaluations(name, peer_runs, target):.1f}, "
                      f"gasurr {compute_mean_evaluations(name, runs, target):.1f}")


if __name__ == "__main__":
    main()
