"""Measures the report's variable importance, and its verdict on a fit to pure noise."""

import math
import random
import statistics
from xml.etree import ElementTree

from benchmarks.common.expression import run_expression, tell_random_points
from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.study import Study, create_study

# Friedman's function of x0 to x4, and its total Sobol indices from 2 million samples, as
# percentages of their sum.
FRIEDMAN = "10 * sin(pi * x[0] * x[1]) + 20 * (x[2] - 0.5)**2 + 10 * x[3] + 5 * x[4]"
FRIEDMAN_IMPORTANCE = {"x0": 25.3, "x1": 25.3, "x2": 8.7, "x3": 32.5, "x4": 8.1}
NOISE_SEED = 12345


def read_importance(study: Study) -> dict[str, float]:
    """Returns the percentages of the saved plot, in descending order."""
    plot = ElementTree.parse(study.directory / "s.study/plots/importance.svg")
    names = plot.findall("{*}text[@class='end']")
    values = plot.findall("{*}svg/{*}text")
    return {str(name.text): float(str(value.text)) for name, value in zip(names, values)}


def measure_importance(_: Study, options: Options) -> None:
    seed_count = options.limit_count(11)
    symbols = {**vars(math), "random": random.Random(NOISE_SEED)}
    print(f"Importance (%) on Friedman's function with 5 inert variables, over {seed_count} seeds")
    print("strategy  trials  noise inert rank last largest inert  median error of the 5 others")
    for strategy, trials, noise in [("random", 50, 0), ("random", 100, 0), ("random", 100, 1),
                                    ("auto", 100, 0), ("random", 1000, 0)]:
        expression = f"{FRIEDMAN} + random.gauss(0, {noise})"
        correct_count, max_inert, errors = 0, 0.0, []
        for seed in range(1, seed_count + 1):
            with create_study(options.program) as study:
                if strategy == "random":
                    function = eval(f"lambda x: {expression}", symbols)
                    tell_random_points(study, function, 10, trials, seed)
                    study.run("report")
                else:
                    run_expression(study, expression, 10, budget=trials, seed=seed)
                importance = read_importance(study)
            correct_count += set(list(importance)[:5]) == set(FRIEDMAN_IMPORTANCE)
            max_inert = max(max_inert, *(importance[f"x{i}"] for i in range(5, 10)))
            errors += [abs(importance[name] - expected)
                       for name, expected in FRIEDMAN_IMPORTANCE.items()]
        print(f"{strategy:8} {trials:7} {noise:6} {correct_count:9} of {seed_count} "
              f"{max_inert:13.1f} {statistics.median(errors):13.1f}", flush=True)
    print()


def measure_pure_noise(_: Study, options: Options) -> None:
    seed_count, rng = options.limit_count(21), random.Random(NOISE_SEED)
    print(f"Reports on pure noise that call their model poor, of {seed_count}")
    print("variables  trials  poor")
    for variable_count, trials in (2, 10), (5, 20), (30, 40), (10, 100):
        poor_count = 0
        for seed in range(seed_count):
            with create_study(options.program) as study:
                tell_random_points(study, lambda x: rng.random(), variable_count, trials, seed)
                study.run("report")
                poor_count += "it is poor" in (study.directory / "s.study/report.html").read_text()
        print(f"{variable_count:9} {trials:7} {poor_count:5}", flush=True)


if __name__ == "__main__":
    run_sections(create_parser(__doc__),
                 {"importance": measure_importance, "pure-noise": measure_pure_noise})
