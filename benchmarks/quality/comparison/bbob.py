"""Measures gasurr on COCO's 24 noiseless bbob functions. It needs the `cma` package.

The score is the fraction of the 51 targets, from 1e2 to 1e-8 above the minimum, that a run reaches.
"""

import sys
from statistics import mean

from benchmarks.common.options import Options, create_parser, parse_options
from benchmarks.common.study import create_study
from benchmarks.common.variables import make_reals
from benchmarks.quality.comparison import bbob_worker

BUDGETS = {5: 200, 10: 500, 20: 1000}  # by dimension
TARGET_PRECISIONS = [10 ** (exponent / 5) for exponent in range(-40, 11)]
FUNCTION_GROUPS = {"separable": range(1, 6), "moderate conditioning": range(6, 10),
                   "high conditioning": range(10, 15), "multimodal": range(15, 20),
                   "multimodal, weak structure": range(20, 25)}

# The same score of published runs, by dimension. The runs are those of Hansen (2019), from
# github.com/CMA-ES/lq-cma at cbddf383, and of github.com/numbbo/coco-postprocess at 2936f8b2; both
# are BSD-3-Clause. best09-16 is no single optimiser: for each target, it is the best of all the
# algorithms from 2009 to 2016.
PUBLISHED_SCORES = {
    "CMA-ES": {5: 0.174, 10: 0.157, 20: 0.137},
    "lq-CMA-ES": {5: 0.358, 10: 0.262, 20: 0.179},
    "SLSQP+CMA": {5: 0.368, 10: 0.346, 20: 0.247},
    "best09-16": {5: 0.395, 10: 0.382, 20: 0.317},
}


def measure_score(options: Options, dimension: int, function_id: int, instance: int) -> float:
    worker = [sys.executable, "-Bm", bbob_worker.__name__, str(function_id), str(instance)]
    with create_study(options.program) as study:
        study.write_config(variables=make_reals(dimension, -5, 5), objective={"worker": worker},
                           budget=BUDGETS[dimension], seed=100 * instance + function_id)
        study.run("run", *(f"--set={override}" for override in options.set))
        best = min(float(row["y"]) for row in study.run_csv("export"))
    precision = best - bbob_worker.create_function(function_id, instance)[1]
    return mean(precision <= target for target in TARGET_PRECISIONS)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--dimensions", type=int, nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--instances", type=int, nargs="+", default=[6, 7],
                        help="the defaults were tuned on 1 to 5")
    parser.add_argument("--set", action="append", default=[], help="passed to `gasurr run`")
    options = parse_options(parser)
    for dimension in options.select(options.dimensions):
        print(f"{dimension} dimensions, {BUDGETS[dimension]} evaluations")
        scores = []
        for group, function_ids in options.select(list(FUNCTION_GROUPS.items())):
            group_scores = [measure_score(options, dimension, function_id, instance)
                            for function_id in options.select(function_ids)
                            for instance in options.select(options.instances)]
            scores += group_scores
            print(f"    {group:28}{mean(group_scores):.3f}", flush=True)
        print(f"  {'gasurr':30}{mean(scores):.3f}")
        for algorithm, published in PUBLISHED_SCORES.items():
            print(f"  {algorithm + ', published':30}{published[dimension]:.3f}")


if __name__ == "__main__":
    main()
