"""Times the parsing of large configs, and of large tables against pandas.

gasurr's time is for a whole `gasurr check`, which also indexes a table for lookup. That of pandas
is for read_csv alone. Each is the minimum CPU time of three runs.
"""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.study import Study
from benchmarks.common.variables import make_categorical, make_reals

METALS = ["Co", "Ni", "Pd", "Pt"]
REPEATS = 3


def time_check(study: Study, real_count: int, **keys: Any) -> float:
    study.write_config(
        variables=[*make_reals(real_count, 0, 100), make_categorical("metal", METALS)], **keys)
    return min(study.measure("check").cpu_seconds for _ in range(REPEATS))


def time_pandas(table: Path) -> float:
    import pandas

    start = time.process_time()
    pandas.read_csv(table)
    return time.process_time() - start


def generate_table(row_count: int) -> Iterator[list[str]]:
    rng = random.Random(1)
    yield [*(f"x{i}" for i in range(6)), "y", "metal"]
    for _ in range(row_count):
        yield [*(f"{rng.uniform(0, 100):.4f}" for _ in range(7)), rng.choice(METALS)]


def measure_configs(study: Study, options: Options) -> None:
    for count in options.select([100, 1000]):
        print(f"config, {count} variables: gasurr {time_check(study, count - 1):.3f} s")


def measure_tables(study: Study, options: Options) -> None:
    for row_count in options.select([100_000, 1_000_000]):
        table = study.write_csv("table.csv", generate_table(row_count))
        seconds = time_check(study, 6, objective={"table": table})
        pandas_seconds = min(time_pandas(study.directory / table) for _ in range(REPEATS))
        print(f"table, {row_count} rows of 8 columns: gasurr {seconds:.3f} s, "
              f"pandas {pandas_seconds:.3f} s")


if __name__ == "__main__":
    run_sections(create_parser(__doc__), {"configs": measure_configs, "tables": measure_tables})
