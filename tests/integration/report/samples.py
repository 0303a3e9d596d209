"""Makes one report of each kind."""

import csv
import json
import random
import subprocess
from pathlib import Path
from typing import Any, Callable
from xml.etree import ElementTree

CONFIGS = Path(__file__).resolve().parents[3] / "configs"
MARKUP_LABEL = "</script><b>&amp;\"'{{page.js}}%s"
LONG_LABEL = "Temperature of the second calcination stage, measured at the outlet (°C)"
LIGANDS = [f"2-Dicyclohexylphosphino-2′,4′,6′-triisopropylbiphenyl, batch {i}" for i in range(20)]

WORKER = """import json, random, sys
from math import *
random.seed(1)
for line in sys.stdin:
    p = json.loads(line)
    print(json.dumps(eval({!r})), flush=True)
"""


def make_reals(count: int) -> list[dict[str, Any]]:
    return [{"name": f"x{i}", "type": "real", "min": 0, "max": 1} for i in range(1, count + 1)]


class ReportFactory:
    """Each sample is a method that returns the path of its page."""

    def __init__(self, program: str, directory: Path) -> None:
        self.program, self.directory = program, directory

    def run_cli(
            self, command: str, name: str, *options: object,
            status: int = 0) -> subprocess.CompletedProcess[str]:
        process = subprocess.run(
            [self.program, command, f"{name}.yaml", *map(str, options)], cwd=self.directory,
            capture_output=True, text=True)
        if process.returncode != status:
            raise RuntimeError(
                f"{command} {name} exited with {process.returncode}: {process.stderr}")
        return process

    def get_page_path(self, name: str, file: str = "report.html") -> Path:
        return self.directory / f"{name}.study" / file

    def read_importances(self, name: str) -> dict[str, float]:
        """In percent and in order, as the saved plot shows them."""
        plot = ElementTree.parse(self.get_page_path(name, "plots/importance.svg"))
        names = plot.findall("{*}text[@class='end']")
        values = plot.findall("{*}svg/{*}text")
        return {str(name.text): float(str(value.text)) for name, value in zip(names, values)}

    def write_config(self, name: str, expression: str, **keys: Any) -> None:
        """The worker responds with a Python expression of the point `p`."""
        (self.directory / f"{name}.py").write_text(WORKER.format(expression))
        (self.directory / f"{name}.yaml").write_text(json.dumps({
            "variables": make_reals(2), "outputs": [{"name": "y", "goal": "minimize"}], "seed": 1,
            "objective": {"worker": f"python3 -S {name}.py"}, "strategy": "random", **keys}))

    def run_study(self, name: str, expression: str, status: int = 0, **keys: Any) -> Path:
        self.write_config(name, expression, **keys)
        self.run_cli("run", name, status=status)
        return self.get_page_path(name)

    def run_example(self, command: str, config: str, name: str, *options: object) -> Path:
        self.run_cli(command, str(CONFIGS / config), "--out", f"{name}.study", *options)
        return self.get_page_path(name)

    def create_long_labels(self) -> Path:
        return self.run_study(
            "long_labels",
            f"[90 - (p[{LONG_LABEL!r}] - 520)**2 / 1500 - 2 * {LIGANDS!r}.index(p['ligand']) "
            f"+ 9 * (p[{MARKUP_LABEL!r}] == '=1+1') + random.gauss(0, 2), 30 + 5 * log10(p['速度'])] "
            "if p['stages'] < 8 else [nan, nan]",
            variables=[{"name": LONG_LABEL, "type": "real", "min": 300, "max": 700},
                       {"name": "ligand", "type": "categorical", "values": LIGANDS},
                       {"name": MARKUP_LABEL, "type": "categorical",
                        "values": [MARKUP_LABEL, "=1+1", "W" * 70]},
                       {"name": "速度", "type": "real", "min": 1e-4, "max": 1, "scale": "log"},
                       {"name": "stages", "type": "integer", "min": 1, "max": 8}],
            outputs=[{"name": "Isolated yield after column chromatography and drying (%)",
                      "goal": "maximize"}, {"name": "<i>pressure", "max": 27}],
            budget=90)

    def create_lab_notes(self) -> Path:
        self.write_config(
            "lab_notes", "0", variables=make_reals(1),
            outputs=[{"name": "y", "goal": "minimize"}, {"name": "colour"}])
        with open(self.directory / "told.csv", "w", newline="") as sheet:
            csv.writer(sheet).writerows([["x1", "y", "colour", "status", "note"],
                                         [0.1, 3, 450, "", MARKUP_LABEL],
                                         [0.2, 1, "<i>pale blue", "", ""],
                                         [0.3, "", "", "failed", "flask broke"],
                                         [0.4, 2, MARKUP_LABEL, "", LONG_LABEL]])
        self.run_cli("tell", "lab_notes", "told.csv")
        self.run_cli("report", "lab_notes")
        return self.get_page_path("lab_notes")

    def create_thirty_variables(self) -> Path:
        return self.run_study(
            "thirty_variables", "sum((p[f'x{i}'] - 0.3)**2 / i for i in range(1, 21))",
            variables=make_reals(30), budget=240, strategy="ga")

    def create_three_trials(self) -> Path:
        return self.run_study("three_trials", "1e9 + p['x1']", budget=3)

    def create_pure_noise(self) -> Path:
        return self.run_study("pure_noise", "random.random()", variables=make_reals(12), budget=40)

    def create_constant(self) -> Path:
        return self.run_study("constant", "2", budget=12)

    def create_only_failures(self) -> Path:
        return self.run_study("only_failures", "nan", status=1, budget=30)

    def create_empty(self) -> Path:
        self.write_config("empty", "0")
        self.run_cli("report", "empty")
        return self.get_page_path("empty")

    def create_constrained(self) -> Path:
        return self.run_example(
            "run", "catalyst", "constrained", "--budget=64", "--set=strategy=ga")

    def create_many_limits(self, budget: int = 40, name: str = "many_limits") -> Path:
        limits = [{"name": f"stress{i}", "max": (11 + i) / 10} for i in range(6)]
        return self.run_study(
            name, "[p['x1'] + p['x2'], 7 + 2 * p['x1'] - p['x3'] + random.gauss(0, 0.1)] + "
            "[p['x1']**2 + i / 5 * p['x2'] + random.gauss(0, 0.05) for i in range(6)]",
            variables=make_reals(3), budget=budget,
            outputs=[{"name": "y", "goal": "maximize"}, {"name": "pH", "min": 6.8, "max": 8},
                     *limits])

    def create_front(self, objective_count: int = 2) -> Path:
        outputs = [{"name": "cost", "goal": "minimize"}, {"name": "yield", "goal": "maximize"},
                   {"name": "pH", "goal": {"match": 7}}][:objective_count]
        return self.run_study(
            f"front{objective_count}", "[p['x1'], sqrt(p['x1']) - p['x2']**2, 14 * p['x3']]"
            f"[:{objective_count}]", variables=make_reals(3), outputs=outputs, budget=60)

    def create_three_objectives(self) -> Path:
        return self.create_front(3)

    def create_wavy(self) -> Path:
        return self.run_example("run", "wavy", "wavy")

    def create_comparison(self) -> Path:
        strategies = [{"name": "random", "budget": 900}, {"name": "ga", "label": MARKUP_LABEL},
                      {"name": "ga", "population": 8, "label": LONG_LABEL},
                      {"name": "random", "budget": 30, "label": "short"}]
        return self.run_example("compare", "valero", "comparison", "--set",
                                "compare.strategies=" + json.dumps(strategies))

    def create_fit(self) -> Path:
        self.write_config("fit", "0")
        uniform = random.Random(1).random
        for name, count in ("train", 60), ("test", 20):
            points = [(uniform(), uniform()) for _ in range(count)]
            (self.directory / f"{name}.csv").write_text("x1,x2,y\n" + "".join(
                f"{a},{b},{abs(a - 0.4) * b + 0.02 * uniform()}\n" for a, b in points))
        self.run_cli("fit", "fit", "--data", "train.csv", "--test", "test.csv")
        return self.get_page_path("fit", "fit.html")

    def list_samples(self) -> list[Callable[[], Path]]:
        return [
            self.create_long_labels, self.create_thirty_variables, self.create_three_trials,
            self.create_pure_noise, self.create_constant, self.create_only_failures,
            self.create_empty, self.create_constrained, self.create_wavy, self.create_comparison,
            self.create_fit, self.create_front, self.create_three_objectives, self.create_lab_notes,
            self.create_many_limits]
