"""Checks recommendations, intervals and forecasts against the true values.

Each run is judged at its budget, and then continued twice to test the forecasts. The figures are
over all seeds: `feasible` is how often the recommended point truly is, and `stated` the mean
feasibility_probability. `regret` is the median distance of its true value from the optimum, and
`worst` that of the worst twentieth. `covered` is how often the 95% interval holds the true value.
"""

import importlib
import logging
import random
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from benchmarks.common.options import Options, create_parser, parse_options, resolve_path
from benchmarks.common.study import Study, create_study
from benchmarks.quality.recommendation.problems import PROBLEMS, Problem, load_table_problem

CONTINUATION_COUNT = 2
Result = dict[str, Any]


@dataclass
class Run:
    results: list[Result] = field(default_factory=list)  # after each stage
    final_index: int = 0  # of the stage that ends the budget
    covered: list[list[bool]] = field(default_factory=list)  # for each batch's predictions


def run_program(study: Study, problem: Problem, rng: random.Random) -> Run:
    gasurr = importlib.import_module("gasurr")
    logging.disable()  # of each failed trial
    run = Run()
    for stage in range(CONTINUATION_COUNT + 1):
        overrides = {"budget": problem.budget + 10 * stage}
        with gasurr.Study(study.directory / "s.yaml", overrides=overrides) as handle:
            run.results.append(handle.run(lambda x: problem.observe(x, rng) or float("nan")))
    return run


def run_campaign(study: Study, problem: Problem, rng: random.Random) -> Run:
    run = Run(final_index=problem.budget // problem.batch - 1)
    for stage in range(run.final_index + CONTINUATION_COUNT + 1):
        trials = study.run_json("ask")["trials"]
        results = [problem.observe(trial["x"], rng) for trial in trials]
        run.covered.append([abs(values["y"] - trial["mean"]["y"]) <= 1.96 * trial["sd"]["y"]
                            for trial, values in zip(trials, results)
                            if values and trial["mean"]["y"] is not None])
        blank = {output["name"]: "" for output in problem.outputs}
        entered: list[Result] = [
            {**problem.enter(index, values)} if values else {"status": "failed"}
            for index, values in enumerate(results, stage * problem.batch)]
        study.tell_rows([{"trial": trial["trial"], "status": "", **blank, **values}
                         for trial, values in zip(trials, entered)])
        run.results.append(study.run_json("status"))
    return run


def is_feasible(problem: Problem, values: dict[str, float]) -> bool:
    return all(output.get("min", -1e300) - 1e-12 <= values[output["name"]]
               <= output.get("max", 1e300) + 1e-12 for output in problem.outputs)


def get_true_values(problem: Problem, result: Result) -> dict[str, float]:
    return result["recommended"] and problem.evaluate(result["recommended"]["x"]) or {}


def list_forecasts(problem: Problem, run: Run) -> Iterator[tuple[float, bool, float, float]]:
    """Yields each forecast's probability, its outcome, the expected gain and the real one."""
    sign = 1 if problem.outputs[0].get("goal") == "maximize" else -1
    for before, after in zip(run.results, run.results[1:]):
        forecast = before["forecast"]
        if forecast["improvement_probability"] is not None and after["recommended"]:
            gain = sign * (get_true_values(problem, after)["y"]
                           - get_true_values(problem, before)["y"])
            yield (forecast["improvement_probability"], gain > 0, forecast["expected_improvement"],
                   max(gain, 0))


def format_mean(values: list[Any]) -> str:
    return f"{100 * statistics.fmean(values):3.0f}%" if values else "   -"


def print_problem(name: str, problem: Problem, runs: list[Run]) -> None:
    results = [result for run in runs if (result := run.results[run.final_index])["recommended"]]
    pairs = [(result["recommended"], get_true_values(problem, result)) for result in results]
    regrets = sorted(abs(values["y"] - problem.optimum) for _, values in pairs)
    forecasts = [item for run in runs for item in list_forecasts(problem, run)]
    columns = {
        "feasible": [is_feasible(problem, values) for _, values in pairs],
        "stated": [point["feasibility_probability"] for point, _ in pairs],
        "covered": [point["lower"][key] - 1e-9 <= values[key] <= point["upper"][key] + 1e-9
                    for point, values in pairs for key in point["lower"]],
        "is best": [result["recommended"]["trial"] == (result["best"] or {}).get("trial")
                    for result in results],
        "exact": [point["noise"] == "exact" for point, _ in pairs],
        "noisy": [point["noise"] == "noisy" for point, _ in pairs],
        "failed": [result["failed"] / result["evaluations"] for result in results],
        "forecast": [item[0] for item in forecasts], "improved": [item[1] for item in forecasts]}
    gains = [sum(item[i] for item in forecasts) for i in (2, 3)]
    print(f"{name:20} regret {statistics.median(regrets):<8.2g} worst "
          f"{regrets[-1 - len(regrets) // 20]:<8.2g}",
          *(f"{key} {format_mean(values)}" for key, values in columns.items()),
          f"gain forecast/real {gains[0] / (gains[1] or 1):.2f}", flush=True)
    if problem.batch:
        batches = zip(*(run.covered for run in runs))
        print(f"{'':20} new results within the interval, by batch:",
              *(format_mean(sum(batch, [])) for batch in batches))


def print_calibration(forecasts: list[tuple[float, bool, float, float]]) -> None:
    for fifth in range(5):
        chosen = [item for item in forecasts if min(int(5 * item[0]), 4) == fifth]
        print(f"{len(chosen):5} forecasts of {format_mean([item[0] for item in chosen])}: "
              f"improved {format_mean([item[1] for item in chosen])}")


def run_problem(problem: Problem, seed: int, options: Options) -> Run:
    with create_study(options.program) as study:
        study.write_config(variables=problem.variables, outputs=problem.outputs, seed=seed,
                           batch=problem.batch or 1, **problem.keys)
        return (run_campaign if problem.batch else run_program)(study, problem, random.Random(seed))


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("problems", nargs="*", help="by default all")
    parser.add_argument("--seeds", type=int, nargs=2, default=[101, 20], metavar=("FIRST", "COUNT"))
    parser.add_argument("--data", type=resolve_path,
                        help="a directory with direct-arylation.csv and buchwald-hartwig.csv")
    options = parse_options(parser)
    sys.path.insert(0, str(options.program.parent / "python"))
    problems = dict(PROBLEMS)
    if options.data:
        problems["arylation"] = load_table_problem(options.data / "direct-arylation.csv", 5, 48, 12)
        problems["buchwald"] = load_table_problem(options.data / "buchwald-hartwig.csv", 4, 40, 8)
    forecasts = []
    for name in options.problems or problems:
        first, count = options.seeds
        runs = [run_problem(problems[name], seed, options)
                for seed in range(first, first + options.limit_count(count))]
        print_problem(name, problems[name], runs)
        forecasts += [item for run in runs for item in list_forecasts(problems[name], run)]
    print_calibration(forecasts)


if __name__ == "__main__":
    main()
