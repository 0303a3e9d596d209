"""Measures the default strategy on mixtures, input constraints and descriptors."""

import math
import random
import statistics
from typing import Any

from benchmarks.common.options import Options, create_parser, resolve_path, run_sections
from benchmarks.common.study import Study
from benchmarks.common.variables import make_categorical, make_real, make_reals


def get_seeds(options: Options) -> range:
    return range(1, options.limit_count(options.seeds) + 1)


def make_awk_objective(formula: str) -> dict[str, list[str]]:
    return {"command": ["awk", f"BEGIN {{ print {formula} }}"]}


def count_evaluations(study: Study, seed: int) -> int:
    """Returns the evaluations to reach the config's target, or its budget."""
    return int(study.run_json("run", "--fresh", "--seed", seed)["evaluations"])


def print_counts(title: str, counts: list[int]) -> None:
    print(f"{title}: mean {statistics.mean(counts):.1f}, median {statistics.median(counts):g}, "
          f"max {max(counts)} evaluations", flush=True)


def measure_config(study: Study, options: Options, title: str, **keys: Any) -> None:
    study.write_config(**keys)
    print_counts(title, [count_evaluations(study, seed) for seed in get_seeds(options)])


def measure_catalysts(study: Study, options: Options) -> None:
    if not options.oer_plate:
        print("catalysts: skipped without --oer-plate")
        return
    metals = ["Ni", "Fe", "Co", "Mn", "Ce", "La"]
    measure_config(study, options, "oer-plate to 0.34436",
                   variables=[make_real(metal, step=0.1) for metal in metals],
                   constraints=[{"mixture": {"of": metals, "total": 1, "at_most": 4}}],
                   outputs=[{"name": "overpotential", "goal": "minimize"}],
                   objective={"table": str(options.oer_plate)}, target=0.34436, budget=400)


def measure_sparse_mixture(study: Study, options: Options) -> None:
    """A quadratic, which has no discontinuity where a component becomes nonzero."""
    names = [f"p{i}" for i in range(12)]
    optimum = [0, 0.5, 0, 0, 0.3, 0, 0, 0, 0, 0.2, 0, 0]
    formula = " + ".join(f"({{{name}}} - {value}) ^ 2" for name, value in zip(names, optimum))
    measure_config(study, options, "4 of 12 components to within 0.001 of a quadratic's minimum",
                   variables=[make_real(name, step=0.01) for name in names],
                   constraints=[{"mixture": {"of": names, "total": 1, "at_most": 4}}],
                   objective=make_awk_objective(formula), target=0.001, budget=150)


def measure_descriptors(study: Study, options: Options) -> None:
    """A ligand's effect depends on three descriptors, one of which shifts the best temperature."""
    counts: dict[str, list[int]] = {}
    ligands = [f"L{i}" for i in range(50)]
    for seed in get_seeds(options):
        rng = random.Random(seed)
        informative = [[rng.random() for _ in range(3)] for _ in ligands]
        optimum = [rng.uniform(0.2, 0.8) for _ in range(3)]
        irrelevant = [[rng.random() for _ in range(20)] for _ in ligands]
        rows: list[list[Any]] = [
            [ligand, t / 10, c / 5,
             math.dist(features, optimum) ** 2 + (t / 10 - 0.3 - 0.4 * features[0]) ** 2
             + 0.5 * (c / 5 - 0.6) ** 2]
            for ligand, features in zip(ligands, informative) for t in range(11) for c in range(6)
        ]
        table = study.write_csv("table.csv", [["ligand", "t", "c", "y"], *rows])
        descriptor_sets = {
            "none": None,
            "3 informative": informative,
            "3 informative, 6 redundant, 20 irrelevant": [
                [*noise[:10], *features, *(2 * x + 1 for x in features),
                 *(x ** 2 for x in features), *noise[10:]]
                for features, noise in zip(informative, irrelevant)
            ],
            "20 irrelevant": irrelevant,
        }
        for name, descriptors in descriptor_sets.items():
            path = descriptors and study.write_csv(
                "ligands.csv", [[ligand, *row] for ligand, row in zip(ligands, descriptors)])
            study.write_config(
                variables=[make_categorical("ligand", ligands, descriptors=path),
                           make_real("t", step=0.1), make_real("c", step=0.2)],
                objective={"table": table}, target=sorted(row[-1] for row in rows)[2], budget=150)
            counts.setdefault(name, []).append(count_evaluations(study, seed))
    for name, values in counts.items():
        print_counts(f"50 categories to the best 3 of 3300 points, descriptors {name}", values)


def measure_few_categories(study: Study, options: Options) -> None:
    """Irrelevant descriptors of a few categories must not outweigh the other variables."""
    rng = random.Random(1)
    categories = [str(i) for i in range(8)]
    formula = "({m} * 3 % 8) / 40 + ({a} - 0.3) ^ 2 + ({b} - {a}) ^ 2 + sin(4 * {c} - 2) ^ 2 / 4"
    for count in (0, 3, 60):
        rows = [[category, *(rng.random() for _ in range(count))] for category in categories]
        path = study.write_csv("descriptors.csv", rows) if count else None
        measure_config(study, options, f"8 categories and 3 reals, {count} irrelevant descriptors",
                       variables=[make_categorical("m", categories, descriptors=path),
                                  *map(make_real, "abc")],
                       objective=make_awk_objective(formula), target=0.005, budget=100)


def measure_boundary(study: Study, options: Options) -> None:
    """The feasible point nearest to (1, ..., 1) is known in closed form."""
    for dimension, term, minimum in options.select([(4, "x{}^2", 1.0), (10, "x{}", 8.1)]):
        constraint = " + ".join(map(term.format, range(dimension))) + " <= 1"
        formula = " + ".join(f"(1 - {{x{i}}}) ^ 2" for i in range(dimension))
        study.write_config(variables=make_reals(dimension), constraints=[constraint],
                           objective={"command": ["awk", f'BEGIN {{ printf "%.15g", {formula} }}']},
                           budget=10 * dimension)
        regrets = []
        for seed in get_seeds(options)[:5]:
            study.run("run", "--fresh", "--seed", seed)
            regrets.append(min(float(row["y"]) for row in study.run_csv("export")) - minimum)
        print(f"{constraint}: median {statistics.median(regrets):.1e} above the optimum "
              f"after {10 * dimension} evaluations")


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=31)
    parser.add_argument("--oer-plate", type=resolve_path, help="Olympus's oer_plate_3496, as CSV")
    run_sections(parser, {"catalysts": measure_catalysts, "mixture": measure_sparse_mixture,
                          "descriptors": measure_descriptors,
                          "few-categories": measure_few_categories, "boundary": measure_boundary})


if __name__ == "__main__":
    main()
