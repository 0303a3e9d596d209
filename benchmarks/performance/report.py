"""Measures the CPU time and the size of the HTML report, and Chromium's time to load it."""

import statistics
from pathlib import Path

from benchmarks.common.browser import Browser
from benchmarks.common.expression import run_expression, tell_random_points
from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.study import Study, create_study

RIPPLED_QUADRATIC = "sum((v - 0.3)**2 / i + 0.1 * sin(9 * v) for i, v in enumerate(x, 1))"


def measure_median_cpu(study: Study, command: str, repeats: int) -> float:
    return statistics.median(study.measure(command).cpu_seconds for _ in range(repeats))


def measure_overhead(_: Study, options: Options) -> None:
    """`status` does all that `report` does except the page, and a run has done that already."""
    repeats = options.limit_count(21)
    print(f"CPU that the report adds to a run, median of {repeats}\nvariables  trials      ms")
    for variable_count in options.select([1, 2, 6, 10, 30]):
        with create_study(options.program) as study:
            run_expression(study, RIPPLED_QUADRATIC, variable_count, budget=100)
            seconds = (measure_median_cpu(study, "report", repeats)
                       - measure_median_cpu(study, "status", repeats))
        print(f"{variable_count:9} {100:7} {1000 * seconds:7.1f}", flush=True)
    print()


def evaluate_with_failures(x: list[float]) -> float | None:
    """A quadratic with 10% failed trials and 2% outliers."""
    quadratic = sum((value - 0.3)**2 / i**2 for i, value in enumerate(x, 1))
    return None if x[3] > 0.9 else 1e30 if x[2] > 0.98 else quadratic


def measure_load_time(page: Path) -> float:
    browser = Browser()
    browser.call("Performance.enable", timeDomain="threadTicks")
    browser.open(page)
    metrics = browser.call("Performance.getMetrics")["metrics"]
    browser.close()
    return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


def measure_large(_: Study, options: Options) -> None:
    print("A whole `gasurr report`\nvariables  trials   CPU s      MB  CPU s to open")
    for variable_count, trials in options.select([(6, 10_000), (30, 10_000), (6, 100_000)]):
        with create_study(options.program) as study:
            tell_random_points(study, evaluate_with_failures, variable_count, trials)
            seconds = measure_median_cpu(study, "report", options.limit_count(3, 1))
            page = study.directory / "s.study/report.html"
            print(f"{variable_count:9} {trials:7} {seconds:7.2f} {page.stat().st_size / 1e6:7.2f} "
                  f"{measure_load_time(page):14.1f}", flush=True)


if __name__ == "__main__":
    run_sections(create_parser(__doc__), {"overhead": measure_overhead, "large": measure_large})
