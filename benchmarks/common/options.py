"""The command line that the benchmarks share: PROGRAM [SECTION...] [--smoke]."""

import argparse
import multiprocessing
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from benchmarks.common.study import Study, create_study

T = TypeVar("T")


class Options(argparse.Namespace):
    program: Path
    smoke: bool

    def select(self, values: Sequence[T]) -> Sequence[T]:
        """Returns the values to measure: all, or with --smoke the first."""
        return values[:1] if self.smoke else values

    def limit_count(self, count: int, smoke_count: int = 2) -> int:
        return min(count, smoke_count) if self.smoke else count


def resolve_path(text: str) -> Path:
    return Path(text).resolve()


def create_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=resolve_path, help="the gasurr executable")
    parser.add_argument("--smoke", action="store_true",
                        help="use the smallest sizes, only to check that the script runs")
    return parser


def parse_options(parser: argparse.ArgumentParser) -> Options:
    return Options(**vars(parser.parse_intermixed_args()))


def run_sections(parser: argparse.ArgumentParser,
                 sections: dict[str, Callable[[Study, Options], None]]) -> None:
    """Runs each section that the command line names, by default all, in a new study."""
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    options = parse_options(parser)
    if unknown := set(options.sections) - set(sections):
        parser.error(f"unknown section {unknown.pop()}; expected {', '.join(sections)}")
    for name in options.sections or sections:
        with create_study(options.program) as study:
            # A command's peak memory is at least its parent's, so no section may raise another's.
            process = multiprocessing.get_context("fork").Process(target=sections[name],
                                                                  args=(study, options))
            process.start()
            process.join()
        if process.exitcode:
            sys.exit(f"section {name} failed")
