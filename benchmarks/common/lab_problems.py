"""Ask/tell problems: a synthetic mixed-variable reaction, and a table of measured ones."""

import csv
import math
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common.study import Row, Study
from benchmarks.common.variables import make_categorical, make_integer, make_real

ARYLATION_HELP = ("the 1728 direct arylations of Shields et al. (2021): three categorical columns, "
                  "two numeric ones, and yield")
OUTPUTS = [{"name": "yield", "goal": "maximize"}]
MOLARITIES = [0.057, 0.1, 0.153]
METALS = ["Co", "Ni", "Pd", "Rh"]
MIXED_VARIABLES = [
    make_real("temp", 20, 140, step=0.5), make_real("rate", 1e-4, 1, scale="log"),
    make_integer("stages", 1, 8), {"name": "molar", "type": "ordinal", "values": MOLARITIES},
    make_categorical("metal", METALS), make_categorical("ligand", (f"L{i}" for i in range(12)))]


def generate_mixed_rows(row_count: int) -> Iterator[list[object]]:
    """Yields a header, then noisy results at random points of MIXED_VARIABLES."""
    rng = random.Random(1)
    yield [*(variable["name"] for variable in MIXED_VARIABLES), "yield"]
    for _ in range(row_count):
        temp, rate = rng.randrange(40, 281) / 2, 10 ** rng.uniform(-4, 0)
        stages, metal, ligand = rng.randint(1, 8), rng.randrange(4), rng.randrange(12)
        result = (60 - (temp - 95) ** 2 / 200 - math.log(rate / 0.05) ** 2 + stages * metal
                  + 5 * math.sin(ligand) + rng.gauss(0, 1))
        yield [temp, rate, stages, rng.choice(MOLARITIES), METALS[metal], f"L{ligand}",
               f"{result:.2f}"]


def load_arylations(study: Study, path: Path) -> list[Row]:
    """Writes the config of the table's space, and returns its rows."""
    rows = list(csv.DictReader(path.read_text().splitlines()))
    study.write_config(outputs=OUTPUTS, variables=[
        {"name": name, "type": "categorical" if i < 3 else "ordinal",
         "values": sorted({row[name] for row in rows}, key=str if i < 3 else float)}
        for i, name in enumerate(list(rows[0])[:5])])
    return rows
