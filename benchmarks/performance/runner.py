"""Measures the utilisation of parallel jobs, and the runner's overhead for each trial.

Studies are created in TMPDIR, which should be on a disk.
"""

import os
import shutil
import time

from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.process import measure_command
from benchmarks.common.simulator import configure_simulator, read_log
from benchmarks.common.study import Study, create_study

JOBS = 32


def measure_utilization(_: Study, options: Options) -> None:
    for strategy in options.select(["ga", "bayes"]):
        with create_study(options.program) as study:
            configure_simulator(study, 1, 5, jobs=JOBS, budget=options.limit_count(400, JOBS + 8),
                                strategy=strategy)
            study.run("run")
            spans = sorted((entry.start, entry.end) for entry in read_log(study))
        first, last = spans[JOBS - 1][0], spans[-1][0]
        busy_seconds = sum(max(0, min(end, last) - max(start, first)) for start, end in spans)
        print(f"{JOBS} jobs of 1 to 5 s, {strategy}: "
              f"slots busy {busy_seconds / JOBS / (last - first):.1%}")


def measure_overhead(study: Study, options: Options) -> None:
    count = options.limit_count(1000, 20)

    def format_per_trial(seconds: float) -> str:
        return f"{1000 * seconds / count:.2f} ms"

    with (study.directory / "synced").open("wb", buffering=0) as file:
        start = time.monotonic()
        for _ in range(count):
            os.pwrite(file.fileno(), bytes(4096), 0)
            os.fdatasync(file.fileno())
        print(f"one synced write: {format_per_trial(time.monotonic() - start)} wall")
    echo = shutil.which("echo") or "echo"
    usage = measure_command(["bash", "-c", f"for i in {{1..{count}}}; do {echo} 0.5; done"],
                            study.directory)
    print(f"echo from a shell loop: {format_per_trial(usage.wall_seconds)} wall, "
          f"{format_per_trial(usage.cpu_seconds)} CPU")
    for title, objective, jobs in [("a command trial", {"command": [echo, "{x}"]}, 1),
                                   ("a worker trial", {"worker": ["sed", "-u", "s/.*/1/"]}, 1),
                                   ("a command trial among 8 jobs", {"command": [echo, "{x}"]}, 8)]:
        configure_simulator(study, 0, 1, objective=objective, budget=count, strategy="random")
        usage = study.measure("run", "--fresh", "--jobs", jobs)
        in_gasurr = f", of which {format_per_trial(usage.main_thread_seconds)} in gasurr"
        print(f"{title}: {format_per_trial(usage.wall_seconds)} wall, "
              f"{format_per_trial(usage.cpu_seconds)} CPU{in_gasurr if jobs == 1 else ''}")


if __name__ == "__main__":
    run_sections(create_parser(__doc__),
                 {"utilization": measure_utilization, "overhead": measure_overhead})
