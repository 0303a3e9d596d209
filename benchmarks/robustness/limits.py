"""Measures time and memory at and past each input limit, with both capped."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.common.options import create_parser, parse_options
from benchmarks.robustness.limit_cases import CASES, Case, write_files

CAPS = ["prlimit", f"--as={2 << 30}", "--cpu=60", "--core=0", "timeout", "300"]


def measure_case(program: Path, case: Case, directory: Path) -> None:
    arguments, files = case.make_input()
    write_files(files, directory)
    # Through time(1), since the peak memory of a direct child would include this process's.
    result = subprocess.run(
        ["time", "-qo", "usage", "-f", "%U %S %M", *CAPS, program, *arguments], cwd=directory,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    user, system, kilobytes = map(float, (directory / "usage").read_text().split())
    is_expected = result.returncode == case.status and case.message in result.stdout
    outcome = "rejected" if case.status else "accepted"
    print(f"{case.name:<36} {outcome:<8} {user + system:6.2f} {kilobytes / 1024:5.0f}",
          *([] if is_expected else [f"WRONG, status {result.returncode}: {result.stdout[-300:]}"]),
          flush=True)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("filters", nargs="*", default=[""], metavar="TEXT",
                        help="run only the cases whose name contains one of these")
    options = parse_options(parser)
    print(f"{'case':<36} {'outcome':<8} {'CPU s':>6} {'MB':>5}")
    cases = [case for case in CASES if any(text in case.name for text in options.filters)]
    for case in options.select(cases):
        with tempfile.TemporaryDirectory() as directory:
            measure_case(options.program, case, Path(directory))


if __name__ == "__main__":
    main()
