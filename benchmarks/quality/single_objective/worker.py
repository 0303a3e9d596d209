"""A worker objective for one problem. It adds the noise, and logs the true outputs.

usage: worker PROBLEM SEED LOG
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from benchmarks.quality.single_objective.problems import PROBLEMS, Problem


def make_config(problem: Problem, noise_seed: int, log: Path) -> dict[str, Any]:
    """Returns the config keys that define the problem and start this worker."""
    constraints = [{"name": f"constraint{i}", "max": 0} for i in range(problem.constraint_count)]
    return {
        "variables": problem.variables,
        "outputs": [{"name": "loss", "goal": "minimize"}, *constraints],
        "constraints": [{"mixture": {"of": problem.mixture, "total": 1}}] * bool(problem.mixture),
        "objective": {"worker": [sys.executable, "-Bm", __name__, problem.name, str(noise_seed),
                                 str(log)]},
    }


def main() -> None:
    problem, rng = PROBLEMS[sys.argv[1]], random.Random(sys.argv[2])
    with open(sys.argv[3], "w") as log:
        for line in sys.stdin:
            outputs = problem.evaluate(json.loads(line))
            print(json.dumps(outputs), file=log)
            print(outputs[0] + rng.gauss(0, problem.noise_sd), *outputs[1:], flush=True)


if __name__ == "__main__":
    main()
