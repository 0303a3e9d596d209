"""Measures the CPU time of one trial with plugins, against built-in equivalents.

It needs the Ninja targets python and benchmarks/overhead_plugins.so, and BUILD/python on
PYTHONPATH.
"""

import statistics
import time

import gasurr

from benchmarks.common.options import create_parser, parse_options


class GeneticAlgorithm:
    def propose(self, search: gasurr.Search) -> None:
        added_count = 0
        for _ in range(1000):
            added_count += search.add_point(search.create_offspring())
            if added_count == 20:
                break


class FirstFeatureModel:
    def fit(self, x: list[list[float]], y: list[float]) -> None:
        pass

    def predict(self, x: list[list[float]]) -> tuple[list[float], list[float]]:
        return [-row[0] for row in x], [1.0] * len(x)


def time_trial(strategy: object, budget: int) -> float:
    config = {"objective": {"builtin": "rastrigin", "dimension": 5}, "strategy": strategy,
              "budget": budget, "seed": 1}
    with gasurr.Study(config, in_memory=True, strategies={"python": GeneticAlgorithm()},
                      surrogates={"python": FirstFeatureModel()}) as study:
        start = time.process_time()
        study.run()
        run_end = time.process_time()
        study.result()  # run() includes one such call, whose models are no part of the search
        return (run_end - start - (time.process_time() - run_end)) / budget


def main() -> None:
    options = parse_options(create_parser(__doc__))
    path = str(options.program.parent / "benchmarks/overhead_plugins.so")
    strategies = {"built-in": "ga", "C plugin": {"plugin": path, "initial": 20},
                  "Python plugin": {"name": "python", "initial": 20}}
    surrogates = {"none": "none", "C plugin": {"plugin": path}, "Python plugin": "python",
                  "rbf-glm": "rbf-glm"}
    cases: list[tuple[str, object, int]] = [
        (f"ga, {name}", strategy, 20_000) for name, strategy in strategies.items()]
    cases += [(f"individual, {name}", {"name": "individual", "surrogate": surrogate}, 400)
              for name, surrogate in surrogates.items()]
    print("strategy                   budget  ms per trial")
    for label, strategy, budget in cases:
        budget = options.limit_count(budget, 60)
        seconds = statistics.median(time_trial(strategy, budget)
                                    for _ in range(options.limit_count(3)))
        print(f"{label:26} {budget:6} {1000 * seconds:13.3f}")


if __name__ == "__main__":
    main()
