"""Optuna's ask and tell on the same config, with the sampler that is nearest to the strategy.

usage: peer loop|stored-loop CONFIG
"""

import json
import sys
from pathlib import Path
from typing import Any

import optuna

from benchmarks.common.variables import suggest_point
from benchmarks.performance.timing import kiln

SAMPLERS = {"random": "RandomSampler", "ga": "NSGAIISampler", "auto": "GPSampler"}


def main(operation: str, config: dict[str, Any]) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = getattr(optuna.samplers, SAMPLERS[config.get("strategy", "auto")])(seed=1)
    storage = "sqlite:///optuna.db" if operation == "stored-loop" else None
    study = optuna.create_study(sampler=sampler, storage=storage)
    for _ in range(config["budget"]):
        trial = study.ask()
        study.tell(trial, kiln.evaluate([*suggest_point(trial, config["variables"]).values()])[0])


if __name__ == "__main__":
    main(sys.argv[1], json.loads(Path(sys.argv[2]).read_text()))
