"""Constrained spaces through the CLI.

Points are checked as they are printed, in exact arithmetic and by independent code.
"""

import csv
import io
import json
import os
import random
import sys
import unittest
from fractions import Fraction
from pathlib import Path

from support.cli import CliTest, parse_csv
from support.paths import CONFIGS

STRATEGIES = ["random", "ga", "individual", "generation", "bayes", "auto"]
SPACE_COUNT = int(os.environ.get("SPACES", "4"))
OUTPUTS = [{"name": "y", "goal": "minimize"}]
# Any output that depends on the point will do.
WORKER = [sys.executable, "-uSc", """import sys, json
for line in sys.stdin:
    print(sum(len(v) if type(v) is str else (v - 0.3) ** 2 for v in json.loads(line).values()))"""]


def to_fraction(number):
    return Fraction(str(number))


def generate_space(rng):
    """The inequalities hold at one known point, so that some point is valid."""
    steps = rng.choice([[None], [0.01], [0.05], [0.1, 0.02, 0.05], [None, 0.05]])
    components = [{"name": f"p{i}", "type": "real", "min": 0, "max": rng.choice([0.6, 1]),
                   "step": rng.choice(steps)} for i in range(rng.randint(4, 8))]
    components[0]["min"] = rng.choice([0, 0.1])
    components[-1]["when"] = rng.choice([None, {"m": ["A", "007"]}])
    mixture = {"of": [component["name"] for component in components], "total": 1,
               "at_most": rng.choice([None, 3, 4]), "at_least": rng.choice([None, 2, 3]),
               "min_if_used": rng.choice([None, 0.07])}
    others = [
        {"name": "m", "type": "categorical", "values": ["A", "007", "no"]},
        {"name": "n", "type": "integer", "min": 1, "max": 9, "when": {"m": ["A", "no"]}},
        {"name": "k", "type": "categorical", "values": ["u", "v"], "when": {"n": {"min": 4}}},
        {"name": "r", "type": "real", "min": 0.001, "max": 1, "scale": "log"},
        {"name": "t", "type": "real", "min": -1, "max": 1, "step": rng.choice([None, 0.1])},
        {"name": "o", "type": "ordinal", "values": [0.5, 1, 4]},
    ]
    rng.choice(others + components[:1])["per_batch"] = rng.random() < 0.6
    known = {"p0": 0.5, "p1": 0.3, "p2": 0.2, "n": 2, "r": 0.1, "t": 0, "o": 1}
    inequalities = []
    for _ in range(rng.randint(0, 3)):
        names = rng.sample(sorted(known), 3)
        side = " + ".join(f"{rng.choice([-2, 1, 3])} * {name}" for name in names)
        side += rng.choice(["", f" * {names[0]}"])
        inequalities.append(f"{side} <= {eval(side, {}, known) + rng.choice([0.05, 0.3]):.3f}")
    variables = rng.sample(components + others, len(components + others))
    forbid = {"forbid": {"m": "007", "p1": {"min": 0.2}}}
    return {"variables": variables, "constraints": [*inequalities, {"mixture": mixture}, forbid]}


def conditions_hold(conditions, row):
    return all(
        row[name] and (to_fraction(row[name]) >= to_fraction(expected["min"])
                       if type(expected) is dict
                       else row[name] in ([expected] if type(expected) is str else expected))
        for name, expected in conditions.items())


class SpaceTest(CliTest):
    def get_output(self, *arguments, status=0):
        result = self.run_program(*arguments, status=status)
        return result.stderr if status else result.stdout

    def write_space(self, **config):
        (self.directory / "c.yaml").write_text(json.dumps({"outputs": OUTPUTS, "seed": 1} | config))

    def run_and_export(self, *arguments):
        self.get_output("run", "c.yaml", *arguments)
        return parse_csv(self.get_output("export", "c.yaml"))

    def check_value(self, variable, row):
        text = row[variable["name"]]
        self.assertEqual(text != "", conditions_hold(variable.get("when") or {}, row))
        if text and "values" in variable:
            self.assertIn(text, map(str, variable["values"]))
        elif text:
            above = to_fraction(text) - to_fraction(variable["min"])
            self.assertTrue(above >= 0 and to_fraction(text) <= to_fraction(variable["max"]))
            self.assertEqual(above % to_fraction(variable.get("step") or above or 1), 0)

    def check_point(self, space, row):
        for variable in space["variables"]:
            self.check_value(variable, row)
        numbers = {v["name"]: to_fraction(row[v["name"]] or 0)
                   for v in space["variables"] if v["type"] != "categorical"}
        *inequalities, mixture, forbid = space["constraints"]
        self.assertFalse(conditions_hold(forbid["forbid"], row))
        for side, limit in (inequality.split(" <= ") for inequality in inequalities):
            self.assertLessEqual(eval(side, {}, numbers), to_fraction(limit))
        mixture = mixture["mixture"]
        used = [numbers[name] for name in mixture["of"] if numbers[name]]
        has_steps = all(v["step"] for v in space["variables"] if v["name"] in mixture["of"])
        self.assertLessEqual(abs(sum(used) - 1), 0 if has_steps else 1e-12)
        self.assertTrue((mixture["at_least"] or 1) <= len(used) <= (mixture["at_most"] or 99))
        self.assertGreaterEqual(min(used), to_fraction(mixture["min_if_used"] or 0))

    def test_random_spaces_get_valid_distinct_points(self):
        for seed in range(SPACE_COUNT):
            space = generate_space(random.Random(seed))
            names = [v["name"] for v in space["variables"]]
            shared = [v["name"] for v in space["variables"] if v.get("per_batch")]
            for strategy in STRATEGIES:
                with self.subTest(seed=seed, strategy=strategy):
                    budget = 16 if strategy in ("bayes", "auto") else 40
                    self.write_space(**space, strategy=strategy, budget=budget, batch=4,
                                     objective={"worker": WORKER})
                    rows = self.run_and_export("--fresh")
                    self.assertEqual(len({tuple(row[n] for n in names) for row in rows}), budget)
                    for row in rows:
                        self.check_point(space, row)
                    for name, i in ((n, i) for n in shared for i in range(0, budget, 4)):
                        self.assertLess(len({row[name] for row in rows[i:i + 4]} - {""}), 2)

    def test_inactive_variable_is_omitted_and_study_resumes(self):
        self.write_space(
            variables=[{"name": "m", "type": "categorical", "values": ["1.0", "NO"]},
                       {"name": "d", "type": "real", "min": 0, "max": 1, "when": {"m": "NO"}},
                       {"name": "t", "type": "real", "min": 0, "max": 1}],
            objective={"command": ["sh", "-c", 'cat >seen; echo "$0" >>seen; echo {t}', "{d}"]},
            strategy="ga", start=[{"m": "1.0", "t": 0.25}])
        self.run_and_export("--budget", "5")
        resumed = self.run_and_export("--budget", "25")
        seen = self.directory / "c.study" / "trials" / resumed[0]["trial"] / "seen"
        line, word = seen.read_text().splitlines()
        self.assertEqual((json.loads(line), word), ({"m": "1.0", "t": 0.25}, ""))
        (self.directory / "data.csv").write_text(self.get_output("export", "c.yaml"))
        self.get_output("fit", "c.yaml", "--data", "data.csv")
        uninterrupted = self.run_and_export("--budget", "25", "--fresh")
        self.assertEqual([[row[n] for n in "mdt"] for row in resumed],
                         [[row[n] for n in "mdt"] for row in uninterrupted])

    def test_per_batch_batches_do_not_overlap(self):
        log = self.directory / "log"
        script = "echo {oven} >>$0; sleep {t}; echo {oven} >>$0; echo 1"
        self.write_space(
            variables=[{"name": "oven", "type": "real", "min": 0, "max": 1, "per_batch": True},
                       {"name": "t", "type": "real", "min": 0, "max": 0.1}],
            objective={"command": ["sh", "-c", script, str(log)]},
            strategy="random", jobs=3, budget=9)
        self.run_and_export()
        ovens = log.read_text().split()
        self.assertEqual([len(set(ovens[i:i + 6])) for i in (0, 6, 12)], [1, 1, 1])

    def test_rare_integer_points_are_found_under_tight_constraints(self):
        rng = random.Random(1)
        known = {f"x{i}": rng.randrange(100) for i in range(15)}
        sides = [" + ".join(f"{rng.choice([-3, 1, 2, 7])} * {name}" for name in known)
                 for _ in range(12)]
        inequalities = [f"{eval(side, {}, known) - 9} <= {side} <= {eval(side, {}, known) + 9}"
                        for side in sides]
        self.write_space(
            variables=[{"name": n, "type": "integer", "min": 0, "max": 99} for n in known],
            constraints=inequalities, objective={"worker": WORKER}, strategy="ga", budget=3)
        rows = self.run_and_export()
        self.assertEqual(len(rows), 3)
        for row in rows:
            point = {name: int(row[name]) for name in known}
            self.assertTrue(all(eval(inequality, {}, point) for inequality in inequalities))

    def write_descriptors(self, sheet):
        labels = [f"L{i}" for i in range(20)]
        (self.directory / "d.csv").write_text(sheet)
        self.write_space(variables=[
            {"name": "m", "type": "categorical", "values": labels, "descriptors": "d.csv"}])

    def test_descriptors_predict_unseen_labels_in_every_model(self):
        size = [(7 * i) % 20 for i in range(20)]
        self.write_descriptors("Ligands\n\nSMILES;name;size;twice;same\n" + "".join(
            f"CC;L{i};{s},5;{2 * s};1\n" for i, s in enumerate(size)) + "CO;other;1;1;1\n")
        self.assertIn("descriptor columns for the models: 1\n", self.get_output("check", "c.yaml"))
        (self.directory / "data.csv").write_text(
            "m,y\n" + "".join(f"L{i},{s}\n" for i, s in enumerate(size) if s not in (3, 16)))
        (self.directory / "new.csv").write_text(f"m\nL{size.index(3)}\nL{size.index(16)}\n")
        for model in ["rbf-glm", "rbf-dscl", "gp", "forest"]:
            sheet = self.get_output(
                "predict", "c.yaml", "new.csv", "--data", "data.csv", "--model", model)
            low, high = (float(row["y_mean"]) for row in csv.DictReader(io.StringIO(sheet)))
            self.assertTrue(low < 7 and high > 12, (model, low, high))

    def test_descriptors_stay_informative_after_pca(self):
        rng = random.Random(1)
        self.write_descriptors("".join(
            f"L{i}," + ",".join(str(rng.gauss(i, 4)) for _ in range(100)) + "\n" for i in range(20)
        ))
        self.assertIn("descriptor columns for the models: 19\n", self.get_output("check", "c.yaml"))
        (self.directory / "data.csv").write_text(
            "m,y\n" + "".join(f"L{i},{i}\n" for i in range(2, 18)))
        (self.directory / "new.csv").write_text("m\nL1\nL18\n")
        sheet = self.get_output("predict", "c.yaml", "new.csv", "--data", "data.csv", "--model",
                                "gp")
        low, high = (float(row["y_mean"]) for row in csv.DictReader(io.StringIO(sheet)))
        self.assertTrue(low < 6 and high > 13, (low, high))

    def test_descriptor_errors_name_the_label_or_cell(self):
        rows = [f"L{i},{i}\n" for i in range(20)]
        for last, cause in [("", 'no row for the label "L19"'), ("L19,\n", "d.csv:20: cell A20"),
                            ("L19,n.d.\n", "cell B20"), ("L19,1\nL0,2\n", "second row")]:
            self.write_descriptors("".join(rows[:19]) + last)
            self.assertIn(cause, self.get_output("check", "c.yaml", status=2))

    def test_constrained_examples_run_unmodified(self):
        (self.directory / "c.yaml").write_text(self.get_output("init", "mixture"))
        self.assertIn("at most 4 of them used", self.get_output("check", "c.yaml"))
        for config in ["c.yaml", CONFIGS / "catalyst.yaml"]:
            result = json.loads(self.get_output(
                "run", config, "--json", "--budget", "12", "--out", Path(config).stem + ".study"))
            self.assertEqual((result["evaluations"], result["failed"]), (12, 0))


if __name__ == "__main__":
    unittest.main()
