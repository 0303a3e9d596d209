"""Runs a process and measures its resource usage."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
# Workers and drivers run in temporary directories, and import this package.
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))}


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float  # includes child processes
    main_thread_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return (f"{self.wall_seconds:.2f} s wall, {self.cpu_seconds:.2f} s CPU, "
                f"{self.peak_megabytes:.0f} MB")


def measure_command(command: Sequence[object], directory: Path,
                    stdout: int | None = subprocess.DEVNULL) -> Usage:
    """Exits if the command fails."""
    arguments = list(map(str, command))
    start = time.monotonic()
    process = subprocess.Popen(arguments, cwd=directory, env=ENVIRONMENT, stdout=stdout)
    # schedstat is gone once the process is reaped.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    wall_seconds = time.monotonic() - start
    nanoseconds = int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit status {process.returncode}: {' '.join(arguments)}")
    return Usage(wall_seconds, usage.ru_utime + usage.ru_stime, nanoseconds / 1e9,
                 usage.ru_maxrss / 1024)
