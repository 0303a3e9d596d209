"""Measures the CPU time that Python adds to an ask and a tell, and the CLI's start-up time.

It needs the Ninja targets gasurr, python and benchmarks/binding_loop, and BUILD/python on
PYTHONPATH.
"""

import json
import statistics
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import gasurr

from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.process import CONFIGS, measure_command
from benchmarks.common.study import Study
from benchmarks.common.variables import make_reals

TRIAL_COUNT = 1000
Config = dict[str, object]


def time_c_loop(build_directory: Path, config: Config) -> float:
    loop = build_directory / "benchmarks/binding_loop"
    return float(subprocess.check_output([loop, json.dumps(config)]))


def time_python_loop(config: Config) -> float:
    with gasurr.Study(config, in_memory=True) as study, suppress(gasurr.ExhaustedError):
        start = time.process_time()
        while True:
            trial = study.ask()
            study.tell(trial, trial["x"]["x0"])
    return time.process_time() - start


def measure_loop(_: Study, options: Options) -> None:
    print("variables   C ms  Python ms  added ms")
    for count in options.select([5, 20, 50]):
        config: Config = {"variables": make_reals(count), "strategy": "random", "seed": 1,
                          "outputs": [{"name": "y", "goal": "minimize"}], "budget": TRIAL_COUNT}
        pairs = [(time_c_loop(options.program.parent, config), time_python_loop(config))
                 for _ in range(options.limit_count(15))]
        c, python = (1000 * statistics.median(times) / TRIAL_COUNT for times in zip(*pairs))
        print(f"{count:9} {c:6.3f} {python:10.3f} {python - c:9.3f}")
    print()


def measure_start_up(study: Study, options: Options) -> None:
    print("command                               ms")
    checks = (["check", str(path)] for path in sorted(CONFIGS.rglob("*.yaml")))
    for arguments in [["--version"], *checks]:
        seconds = statistics.median(
            measure_command([study.program, *arguments], study.directory).cpu_seconds
            for _ in range(options.limit_count(30)))
        print(f"{' '.join(Path(argument).name for argument in arguments):34} {1000 * seconds:5.1f}")


if __name__ == "__main__":
    run_sections(create_parser(__doc__), {"loop": measure_loop, "start-up": measure_start_up})
