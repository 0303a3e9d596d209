"""Measures searches of a candidate list: evaluations to a top row, and the cost of a long list."""

import csv
import math
import random
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.common.options import Options, create_parser, resolve_path, run_sections
from benchmarks.common.study import Row, Study

Table = list[list[Any]]  # a header and rows, whose last column is maximised

BUDGET = 80
MISS_COST = 120
TOP_FRACTION = 0.005


def generate_library(seed: int, row_count: int, column_count: int, roughness: float) -> Table:
    """Correlated and skewed descriptors of four latent factors, on which y has two peaks."""
    rng = random.Random(seed)
    loadings = [[rng.gauss(0, 0.5) for _ in range(4)] for _ in range(column_count)]
    transforms: list[Callable[[float], float]] = [math.exp, math.tanh, lambda v: max(v - 0.5, 0)]
    peaks = [(height, [rng.gauss(0, 1) for _ in range(4)]) for height in (1, 0.6)]
    table: Table = [[*(f"x{c}" for c in range(column_count)), "y"]]
    for _ in range(row_count):
        factors = [rng.gauss(0, 1) for _ in range(4)]
        x = [transforms[c % 3](sum(w * f for w, f in zip(weights, factors)) + rng.gauss(0, 0.2))
             for c, weights in enumerate(loadings)]
        y = sum(height / (1 + math.dist(factors, center) ** 2 / 2) for height, center in peaks)
        table.append([round(value, 6) for value in [*x, y * math.exp(rng.gauss(0, roughness))]])
    return table


def read_table(path: Path, _seed: int) -> Table:
    def parse_cell(text: str) -> Any:
        try:
            return float(text)
        except ValueError:
            return text
    with open(path, encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    distinct = {tuple(row[:-1]): [parse_cell(cell) for cell in row] for row in rows}
    return [[*header[:-1], "y"], *distinct.values()]


def describe_variables(table: Table) -> list[dict[str, Any]]:
    return [{"name": name, "type": "categorical", "values": sorted(set(values))}
            if isinstance(values[0], str) else
            {"name": name, "type": "real", "min": min(values), "max": max(values)}
            for name, *values in list(zip(*table))[:-1]]


def count_evaluations(study: Study, table: Table, strategy: str, seed: int) -> int:
    target = sorted(row[-1] for row in table[1:])[-round(TOP_FRACTION * len(table))]
    path = study.write_csv("list.csv", table)
    study.write_config(variables=describe_variables(table), candidates=path, seed=seed,
                       outputs=[{"name": "y", "goal": "maximize"}], objective={"table": path},
                       strategy=strategy, budget=BUDGET, target=target)
    result = study.run_json("run", "--fresh")
    return int(result["evaluations"]) if result["stopped"] == "target" else MISS_COST


def measure_quality(study: Study, options: Options) -> None:
    scenarios: dict[str, Callable[[int], Table]] = {
        "800 rows of 12 descriptors": lambda seed: generate_library(seed, 800, 12, 0.1),
        "4000 rows of 6 descriptors": lambda seed: generate_library(seed, 4000, 6, 0.03),
        }
    for path in options.table:
        scenarios[path.name] = partial(read_table, path)
    seeds = range(options.first_seed, options.first_seed + options.limit_count(options.seeds))
    for name, make_table in scenarios.items():
        for strategy in options.select(options.strategy or ["auto", "individual", "ga", "random"]):
            counts = [count_evaluations(study, make_table(seed), strategy, seed) for seed in seeds]
            print(f"{name}, {strategy}: {statistics.mean(counts):.1f} ± "
                  f"{statistics.stdev(counts) / len(counts) ** 0.5:.1f} evaluations", flush=True)


def compute_bowl(x: list[float]) -> float:
    return sum((index + 1) * (value - 0.3) ** 2 for index, value in enumerate(x))


def measure_long_list(study: Study, options: Options) -> None:
    """Asks for two batches of 24 from a million rows of an id, a label and 14 uniform numbers."""
    row_count = options.limit_count(1_000_000, 6000)
    rng = random.Random(1)
    names = [f"x{c}" for c in range(14)]
    numbers = [f"{rng.random():.6f}" for _ in range(10_000)]
    with open(study.directory / "list.csv", "w") as file:
        print("id", "kind", *names, sep=",", file=file)
        for index in range(row_count):
            cells = ",".join(rng.choices(numbers, k=len(names)))
            file.write(f"ID-{index:07},{'ABCD'[index % 4]},{cells}\n")
    study.write_config(candidates="list.csv", variables=[
        {"name": "kind", "type": "categorical", "values": list("ABCD")},
        *({"name": name, "type": "real", "min": 0, "max": 1} for name in names)])
    rows: list[Row] = []
    for told_count in [0, 24]:
        if rows:
            study.tell_rows(rows)
        sheet = study.directory / f"batch{told_count}.csv"
        usage = study.measure("ask", "-n", 24, "--sheet", sheet)
        rows = [{**row, "y": compute_bowl([float(row[name]) for name in names])}
                for row in csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines())]
        print(f"{row_count} rows, {told_count} results: {usage}; "
              f"best of the batch {min(row['y'] for row in rows):.3f}", flush=True)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--table", type=resolve_path, action="append", default=[],
                        help="a further list, as CSV, whose last column is maximised")
    parser.add_argument("--strategy", action="append")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    run_sections(parser, {"quality": measure_quality, "long-list": measure_long_list})


if __name__ == "__main__":
    main()
