"""A command objective that sleeps, and logs when each trial ran."""

from typing import Any, NamedTuple

from benchmarks.common.study import Study
from benchmarks.common.variables import make_real

SCRIPT = """#!/bin/bash
start=$EPOCHREALTIME
sleep "$3"
echo "$1 $start $EPOCHREALTIME" >>"${0%/*}/log"
echo "$2"
"""


class LogEntry(NamedTuple):
    trial: str
    start: float
    end: float


def configure_simulator(study: Study, min_seconds: float, max_seconds: float, **keys: Any) -> None:
    """The result is the variable x. The variable t is the trial's duration."""
    (study.directory / "sim.sh").write_text(SCRIPT)
    (study.directory / "sim.sh").chmod(0o755)
    study.write_config(**{"variables": [make_real("x"), make_real("t", min_seconds, max_seconds)],
                          "objective": {"command": "./sim.sh {trial} {x} {t}"},
                          "strategy": "ga", **keys})


def read_log(study: Study) -> list[LogEntry]:
    lines = (study.directory / "log").read_text().splitlines()
    return [LogEntry(trial, float(start), float(end))
            for trial, start, end in map(str.split, lines)]
