"""Measures evolution control against the plain GA, on seeds that no default was tuned on."""

import csv
import json
import math
import statistics
from collections import defaultdict

from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.process import CONFIGS, measure_command
from benchmarks.common.study import Study

STRATEGIES = [
    {"name": name, "surrogate": f"rbf-{model}", "label": f"{name}-{model}"}
    for name in ("individual", "generation")
    for model in ("glm", "dscl")
]
FIXED_SCHEDULE = {"name": "generation", "schedule": "fixed", "label": "generation-fixed"}
VALERO_BASELINE = {"name": "ga", "population": 50, "budget": 2000}

# By strategy and run, the evaluation count and the best value at each step of the curve.
Curves = dict[str, dict[str, list[tuple[int, float]]]]


def run_comparison(study: Study, config: str, strategies: list[object], repeats: int) -> Curves:
    """Prints the table of `gasurr compare`, then its CPU time and peak memory."""
    print(f"\n# {config}, {repeats} repeats", flush=True)
    usage = measure_command(
        [study.program, "compare", CONFIGS / config, "--quiet", "--seed=2027", "--out=study",
         "--fresh", f"--set=compare.repeats={repeats}",
         f"--set=compare.strategies={json.dumps(strategies)}"], study.directory, stdout=None)
    print(f"CPU {usage.cpu_seconds:.1f} s, {usage.peak_megabytes:.0f} MB")
    curves: Curves = defaultdict(lambda: defaultdict(list))
    with open(study.directory / "study/curves.csv", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["best"]:
                step = int(row["evaluations"]), float(row["best"])
                curves[row["strategy"]][row["repeat"]].append(step)
    return curves


def compute_median_best(curves: Curves, label: str, budget: int) -> float:
    runs = curves[label].values()
    return statistics.median(max(best for n, best in run if n <= budget) for run in runs)


def print_ga_evaluations_to_match(curves: Curves) -> None:
    """For a minimised problem: the GA's evaluations to reach each strategy's median best."""
    for label in list(curves)[1:]:
        target = statistics.median(run[-1][1] for run in curves[label].values())
        count = statistics.median(next((n for n, best in run if best <= target), math.inf)
                                  for run in curves["ga"].values())
        print(f"ga matches {label} after {count} evaluations")


def measure_valero(study: Study, options: Options) -> None:
    curves = run_comparison(study, "valero.yaml", [VALERO_BASELINE, *STRATEGIES, FIXED_SCHEDULE],
                            options.limit_count(21))
    print("\nEvaluations to reach 533: the median, then each run's")
    for label, runs in curves.items():
        counts = sorted(next((n for n, best in run if best >= 533), math.inf)
                        for run in runs.values())
        print(f"{label:17}{statistics.median(counts):5}:", *counts)
    baseline = compute_median_best(curves, "ga", 500)
    for label in ("individual-glm", "individual-dscl"):
        best = compute_median_best(curves, label, 400)
        print(f"{label} after 400 over ga after 500: "
              f"{best:.1f} / {baseline:.1f} = {best / baseline:.3f}")
    if not options.smoke:
        run_comparison(study, "valero.yaml", [VALERO_BASELINE, *STRATEGIES], 11)


def measure_other_builtins(study: Study, options: Options) -> None:
    repeats = options.limit_count(11)
    for name, population, budget in options.select([("goldstein", 20, 500),
                                                    ("speed-reducer", 30, 1500)]):
        baseline = {"name": "ga", "population": population, "budget": budget}
        print_ga_evaluations_to_match(
            run_comparison(study, f"{name}.yaml", [baseline, *STRATEGIES], repeats))
    run_comparison(study, "wavy.yaml", ["ga", *STRATEGIES], repeats)


if __name__ == "__main__":
    run_sections(create_parser(__doc__),
                 {"valero": measure_valero, "others": measure_other_builtins})
