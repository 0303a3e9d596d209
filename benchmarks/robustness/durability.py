"""Checks that no result is lost under SIGKILL, on a full disk, or among concurrent processes.

Studies are created in TMPDIR, which should be on a disk. The section `disk` mounts a tmpfs, so run
it under `unshare -rm`.
"""

import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common.lab_problems import MIXED_VARIABLES, OUTPUTS
from benchmarks.common.options import Options, create_parser, run_sections
from benchmarks.common.simulator import configure_simulator, read_log
from benchmarks.common.study import Row, Study, create_study


def audit_study(study: Study, *arguments: object) -> str:
    """Resumes the study for 5 more trials, then compares its trials with the simulator's log."""
    study.run("run", "--budget", len(study.run_csv("export", *arguments)) + 5, *arguments)
    rows = study.run_csv("export", *arguments)
    stored = Counter(row["trial"] for row in rows if row["y"] == row["x"])
    finished = Counter(entry.trial for entry in read_log(study))
    return (f"{len(rows)} trials, {len(rows) - stored.total()} failed or wrong, "
            f"{len(finished.keys() - stored.keys())} results lost, "
            f"{len(rows) - len({(row['x'], row['t']) for row in rows})} counted twice, "
            f"{finished.total() - len(finished)} finished commands run again")


def measure_kills(_: Study, options: Options) -> None:
    rng, kill_count = random.Random(1), options.limit_count(200, 5)
    for jobs in [1, 8]:
        with create_study(options.program) as study:
            configure_simulator(study, 0, 0.02 * jobs, jobs=jobs)
            for _kill in range(kill_count):
                with subprocess.Popen(study.make_command("run")) as process:
                    time.sleep(rng.uniform(0, 0.4))
                    assert process.poll() is None, "the run exited before the SIGKILL"
                    process.kill()
            print(f"{kill_count} SIGKILLs, {jobs} jobs: {audit_study(study)}")


def fill_disk(study: Study, kilobytes: int) -> None:
    disk = study.directory / "disk"
    disk.mkdir()
    configure_simulator(study, 0, 0.02, jobs=1 + 3 * (kilobytes // 20 % 2))
    subprocess.check_call(["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", disk])
    try:
        result = subprocess.run(study.make_command("run", "--out", disk), capture_output=True,
                                text=True)
        time.sleep(0.3)  # so that the commands still running also find the disk full
        subprocess.check_call(["mount", "-o", "remount,size=100m", disk])
        cause = result.stderr.partition("\n")[0].rpartition(": ")[2]
        print(f"disk of {kilobytes} kB: exit {result.returncode} ({cause}); then "
              f"{audit_study(study, '--out', disk)}")
    finally:
        subprocess.check_call(["umount", disk])


def measure_full_disk(_: Study, options: Options) -> None:
    for kilobytes in options.select(range(200, 440, 20)):
        with create_study(options.program) as study:
            fill_disk(study, kilobytes)


def measure_concurrency(study: Study, options: Options) -> None:
    study.write_config(variables=MIXED_VARIABLES, outputs=OUTPUTS)
    process_count = options.limit_count(32)

    def run_rounds(index: int) -> list[Row]:
        results: list[Row] = []
        for _ in range(5):
            rows = [{**row, "yield": float(row["temp"]) + index}
                    for row in study.run_csv("ask", "-n", 2)]
            study.tell_rows(rows)
            results += rows
        return results

    with ThreadPoolExecutor(process_count) as pool:  # a failed command raises here
        results = [row for rows in pool.map(run_rounds, range(process_count)) for row in rows]
    stored = {row["trial"]: float(row["yield"]) for row in study.run_csv("export")}
    points = {tuple(row[variable["name"]] for variable in MIXED_VARIABLES) for row in results}
    print(f"{process_count} processes, 5 rounds of 2 each: no error, {len(results)} results told, "
          f"{sum(stored.get(row['trial']) != row['yield'] for row in results)} lost, "
          f"{len(results) - len(points)} points proposed twice")


if __name__ == "__main__":
    run_sections(create_parser(__doc__), {"kills": measure_kills, "disk": measure_full_disk,
                                          "concurrency": measure_concurrency})
