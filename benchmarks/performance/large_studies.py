"""Measures the time and memory of commands on large studies and large batches."""

import math
import os
import random
import subprocess
from pathlib import Path

from benchmarks.common import lab_problems
from benchmarks.common.options import Options, create_parser, resolve_path, run_sections
from benchmarks.common.study import Study, create_study
from benchmarks.common.variables import make_real, make_reals
from benchmarks.quality.single_objective.problems import PROBLEMS, Problem
from benchmarks.quality.single_objective.worker import make_config

EXTRA_SUGGESTIONS = 40


def measure_problem_suggestions(study: Study, problem: Problem, trial_count: int) -> None:
    """Extends a study of random trials. The first `ask` also opens it, and has no warm start."""
    study.write_config(**make_config(problem, 0, Path(os.devnull)))
    rng = random.Random(1)
    points = [problem.sample_point(rng) for _ in range(trial_count)]
    rows = ([*point.values(), *problem.evaluate(point)] for point in points)
    study.run("tell", study.write_csv("history.csv", [[*points[0], "loss"], *rows]))
    first_ask = study.measure("ask", "-n", 1)
    short_run = study.measure("run", "--budget", trial_count + 2)
    long_run = study.measure("run", "--budget", trial_count + 2 + EXTRA_SUGGESTIONS)
    seconds = (long_run.cpu_seconds - short_run.cpu_seconds) / EXTRA_SUGGESTIONS
    print(f"{problem.name:18}{trial_count:7} trials: the whole first `ask` "
          f"{1000 * first_ask.cpu_seconds:4.0f} ms, "
          f"each later suggestion {1000 * seconds:4.0f} ms, {long_run.peak_megabytes:3.0f} MB")


def measure_suggestions(_: Study, options: Options) -> None:
    for name in options.select(["rotated-ellipsoid", "fifty-variables"]):
        for trial_count in options.select([1000, 10_000]):
            with create_study(options.program) as study:
                measure_problem_suggestions(study, PROBLEMS[name], trial_count)


def measure_pareto_front(study: Study, options: Options) -> None:
    """Times `ask` when every result is non-dominated."""
    for trial_count in options.select([100, 1000, 10_000]):
        for objective_count in (2, 4):
            variables = make_reals(objective_count)
            outputs = [{"name": f"y{i}", "goal": "minimize"} for i in range(objective_count)]
            study.write_config(variables=variables, outputs=outputs)
            rng = random.Random(1)
            points = [[rng.random() for _ in variables] for _ in range(trial_count)]
            header = [column["name"] for column in [*variables, *outputs]]
            rows = [[*x, *(value / sum(x) for value in x)] for x in points]
            out = ["--out", f"{objective_count}-{trial_count}"]
            study.run("tell", study.write_csv("results.csv", [header, *rows]), *out)
            print(f"{objective_count} objectives, {trial_count} results: "
                  f"ask takes {study.measure('ask', *out).cpu_seconds:.2f} s", flush=True)


def measure_mixture_batch(study: Study, _: Options) -> None:
    names = [f"p{i}" for i in range(40)]
    formula = " + ".join(f"{math.sin(i):.3f} * sqrt({{{name}}})" for i, name in enumerate(names))
    study.write_config(
        variables=[make_real(name, step=0.01) for name in names],
        constraints=[{"mixture": {"of": names, "total": 1, "at_most": 5, "min_if_used": 0.03}}],
        objective={"command": ["awk", f"BEGIN {{ print {formula} }}"]})
    study.run("run", "--set=strategy=random", "--budget=200")
    usage = study.measure("run", "--set=batch=24", "--budget=224")
    print(f"a batch of 24 from 5 of 40, 200 results known: {usage.cpu_seconds:.2f} s of CPU, "
          f"{usage.peak_megabytes:.0f} MB")


def measure_plate(study: Study, options: Options) -> None:
    """Times a batch for a 96-well plate."""
    study.write_config(variables=lab_problems.MIXED_VARIABLES, outputs=lab_problems.OUTPUTS)
    for count in options.select([500, 5000]):
        sheet = study.write_csv("history.csv", lab_problems.generate_mixed_rows(count))
        study.run("tell", sheet, "--out", count)
        print(f"ask -n 96 to xlsx, {count} mixed results:",
              study.measure("ask", "-n", 96, "--out", count, "--sheet", f"{count}.xlsx"))
    if options.arylations:
        rows = lab_problems.load_arylations(study, options.arylations)
        study.tell_rows(random.Random(1).sample(rows, 500))
        print("ask -n 96 to xlsx, 500 arylations:",
              study.measure("ask", "-n", 96, "--sheet", "plate.xlsx"))


def measure_large_batch(study: Study, options: Options) -> None:
    """Each ask starts from the same 200 results."""
    study.write_config(variables=lab_problems.MIXED_VARIABLES, outputs=lab_problems.OUTPUTS)
    sheet = study.write_csv("history.csv", lab_problems.generate_mixed_rows(200))
    for count in options.select([96, 384, 960, 9600]):
        study.run("tell", sheet, "--out", count)
        print(f"ask -n {count}, 200 results:", study.measure("ask", "-n", count, "--out", count))


def measure_sheets(study: Study, options: Options) -> None:
    """The workbook is the CSV file as LibreOffice converts it."""
    study.write_config(variables=lab_problems.MIXED_VARIABLES, outputs=lab_problems.OUTPUTS)
    profile = f"-env:UserInstallation={(study.directory / 'profile').as_uri()}"
    for count in options.select([10_000, 100_000]):
        sheet = study.write_csv(f"{count}.csv", lab_problems.generate_mixed_rows(count))
        subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", sheet],
                       cwd=study.directory, check=True, capture_output=True)
        for name in [sheet, f"{count}.xlsx"]:
            out, export = ["--out", f"{name}.study"], f"all-{name}"
            print(f"tell {name}:", study.measure("tell", name, *out))
            print(f"tell {name} again:", study.measure("tell", name, *out))
            print("  export in that format:", study.measure("export", "--sheet", export, *out))
            print("  tell that export:", study.measure("tell", export, *out))


def measure_resume(study: Study, options: Options) -> None:
    study.write_config(objective={"builtin": "valero"}, outputs=None)
    for count in options.select([10_000, 100_000]):
        study.run("run", "--out", count, "--budget", count, "--set=strategy=random",
                  "--set=batch=1000")
        for command in ["run", "status", "export"]:
            print(f"{count} trials, {'one more' if command == 'run' else command}:",
                  study.measure(command, "--out", count, "--budget", count + 1))


def measure_advice(study: Study, options: Options) -> None:
    """Times the commands that predict, on noisy results of an objective and two limits."""
    variables = make_reals(6)
    outputs = [{"name": "y", "goal": "minimize"}, {"name": "p", "max": 1}, {"name": "q", "min": 0}]
    study.write_config(variables=variables, outputs=outputs)
    header = [*(variable["name"] for variable in variables), "y", "p", "q"]
    rng = random.Random(1)
    for count in options.select([100, 1000, 10_000]):
        points = [[rng.random() for _ in variables] for _ in range(count)]
        rows = [[*x, *(rng.gauss(mean, 0.05) for mean in
                       (math.dist(x, [0.4] * 6), x[0] + x[1] * x[2], math.sin(5 * x[3])))]
                for x in points]
        study.run("tell", study.write_csv("results.csv", [header, *rows]), "--out", count)
        for command in [["status"], ["ask", "--json"], ["ask", "--sheet", f"{count}.xlsx"]]:
            print(f"{count} results, {' '.join(command)}:", study.measure(*command, "--out", count))


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--arylations", type=resolve_path,
                        help=f"adds a case to plate: {lab_problems.ARYLATION_HELP}")
    run_sections(parser, {"suggestions": measure_suggestions, "front": measure_pareto_front,
                          "mixture": measure_mixture_batch, "plate": measure_plate,
                          "large-batch": measure_large_batch, "sheets": measure_sheets,
                          "resume": measure_resume, "advice": measure_advice})


if __name__ == "__main__":
    main()
