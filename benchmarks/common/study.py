"""A study with the config s.yaml in a temporary directory, driven through the CLI."""

import csv
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common.process import ENVIRONMENT, Usage, measure_command

Row = dict[str, Any]


@dataclass
class Study:
    program: Path
    directory: Path

    def write_config(self, **keys: Any) -> None:
        """The seed is 1 and the output is a minimised y, unless `keys` sets them."""
        config = {"seed": 1, "outputs": [{"name": "y", "goal": "minimize"}], **keys}
        (self.directory / "s.yaml").write_text(json.dumps(config))

    def write_csv(self, name: str, rows: Iterable[Iterable[object]]) -> str:
        with open(self.directory / name, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
        return name

    def make_command(self, command: str, *arguments: object) -> list[str]:
        return [str(self.program), command, str(self.directory / "s.yaml"), "--quiet",
                *map(str, arguments)]

    def run(self, command: str, *arguments: object, stdin: str = "", check: bool = True) -> str:
        """Returns stdout. With `check`, exits if the command fails."""
        result = subprocess.run(self.make_command(command, *arguments), cwd=self.directory,
                                env=ENVIRONMENT, input=stdin, capture_output=True, text=True)
        if check and result.returncode:
            sys.exit(f"gasurr {command}: exit status {result.returncode}: {result.stderr}")
        return result.stdout

    def run_json(self, command: str, *arguments: object, check: bool = True) -> Any:
        return json.loads(self.run(command, "--json", *arguments, check=check))

    def run_csv(self, command: str, *arguments: object) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.run(command, *arguments))))

    def tell_rows(self, rows: list[Row], *arguments: object) -> None:
        text = io.StringIO()
        csv.writer(text).writerows([list(rows[0]), *(row.values() for row in rows)])
        self.run("tell", "-", *arguments, stdin=text.getvalue())

    def measure(self, command: str, *arguments: object) -> Usage:
        return measure_command(self.make_command(command, *arguments), self.directory)


@contextmanager
def create_study(program: Path) -> Iterator[Study]:
    with tempfile.TemporaryDirectory() as directory:
        yield Study(program, Path(directory))
