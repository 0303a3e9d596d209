"""Degenerate spaces, objectives and studies through the program, under every strategy."""

import os
import resource
import unittest
from pathlib import Path

from support.cli import CliTest, for_each_strategy, parse_csv
from support.configs import REAL, SMALL_STRATEGIES, make_categorical, make_integer
from support.paths import PROGRAM


class EdgeCaseTest(CliTest):
    def ask(self, count):
        done = self.run_cli("ask", "-n", count)
        return parse_csv(done.stdout), done.stderr

    @for_each_strategy
    def test_run_exhausts_space_with_constant_variable(self, strategy):
        space = {"variables": [make_integer("x", 1, 2), make_categorical("A", "B"),
                               make_integer("k", 7, 7)],
                 "strategy": strategy, "budget": 20}
        self.write_config(**space, objective={"command": ["sh", "-c", "echo $(($0 - 5))", "{k}"]})
        self.assertRegex(self.run_cli("run").stdout, r"(?s)the space is exhausted.*Best")
        self.assertEqual(sorted(point[:4] for point in self.export_points()),
                         [[x, c, "7", "2"] for x in "12" for c in "AB"])
        self.write_config(**space, objective=None)
        self.assertIn("exhausted", self.run_cli("ask", "-n", 6, "--fresh").stderr)
        self.assertEqual(len({tuple(point) for point in self.export_points()}), 4)

    def test_told_values_match_long_grid(self):
        self.write_config(variables=[{**REAL, "max": 5000, "step": 0.1}], objective=None,
                          constraints=["1024.05 <= x <= 4095.15", "abs(x - 2559.6) >= 1535.35"])
        self.run_cli("tell", "-", input="x,y\n1024.1,1\n4095.1,2\n")
        self.assertCountEqual([row["x"] for row in self.ask(4)[0]], ["1024.2", "4095"])

    def test_unquoted_labels_round_trip(self):
        labels = ["0.8", "1", "sqrt", "007", "1.0", "no", "NO"]
        (self.directory / "s.yaml").write_text(f"""
variables: [{{name: c, type: categorical, values: [{", ".join(labels)}]}}]
outputs: [{{name: y, goal: minimize}}]
objective: {{command: [sh, -c, 'echo $0 >>../../../seen; echo 1', '{{c}}']}}
budget: 7
""")
        self.run_cli("run")
        self.assertCountEqual(self.read_log("seen"), labels)
        self.assertEqual([row["c"] for row in self.export_rows()], self.read_log("seen"))

    @for_each_strategy
    def test_large_space_fits_in_256_megabytes(self, strategy):
        self.write_config(variables=[make_integer(f"v{i}", 0, 9) for i in range(25)],
                          strategy=strategy,
                          objective=self.write_worker("sum(p.values())"), budget=9)
        if b"__asan_init" in Path(PROGRAM).read_bytes():  # which reserves terabytes of addresses
            limit = {"env": {**os.environ,
                             "ASAN_OPTIONS": "hard_rss_limit_mb=256:quarantine_size_mb=16"}}
        else:
            limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20,) * 2)}
        result = self.run_cli_json("run", **limit)
        self.assertEqual((result["evaluations"], result["stopped"]), (9, "budget"))

    def test_run_starts_no_idle_threads(self):
        self.write_config()
        self.block_simulator()
        process = self.start_cli("run")
        self.wait_for_log("started", 1)
        threads = os.listdir(f"/proc/{process.pid}/task")
        self.unblock_simulator()
        self.assertEqual((process.wait(), len(threads)), (0, 1))

    @for_each_strategy
    def test_failed_trials_record_reason(self, strategy):
        script = "case $0 in 1) echo nan;; 2) echo inf;; 3) exit 1;; *) echo $0;; esac"
        self.write_config(variables=[make_integer("x", 1, 9)], strategy=strategy,
                          objective={"command": ["sh", "-c", script, "{x}"]})
        self.assertEqual(self.run_cli_json("run")["best"]["x"], {"x": 4})
        self.assertEqual(
            {row["x"]: row["note"] for row in self.export_rows() if row["status"] == "failed"},
            {"1": "y is nan", "2": "y is inf", "3": "exit status 1"})

    @for_each_strategy
    def test_resume_follows_changed_labels_and_bounds(self, strategy):
        keys = {"objective": self.write_worker("p['x'] + 'BAC'.index(p['c'])"),
                "strategy": strategy}
        rows = []
        for budget, low, labels in [(9, 0, "AB"), (13, 0, "CAB"), (20, 0.9, "CA")]:
            self.write_config(variables=[make_categorical(*labels), {**REAL, "min": low}],
                              budget=budget, **keys)
            self.run_cli("run")
            old, rows = rows, self.export_rows()
            self.assertEqual((rows[:len(old)], len(rows)), (old, budget))
            for row in rows[len(old):]:
                self.assertTrue(row["c"] in labels and float(row["x"]) >= low, row)

    @for_each_strategy
    def test_second_ask_gives_new_points(self, strategy):
        self.write_config(variables=[make_integer("x", 1, 16)], objective=None, strategy=strategy,
                          budget=None)
        self.run_cli("tell", "-", input="x,y\n" + "".join(f"{x},{x}\n" for x in range(2, 17, 2)))
        self.assertEqual(sorted(int(row["x"]) for _ in "12" for row in self.ask(4)[0]),
                         list(range(1, 16, 2)))

    def test_strategies_propose_after_ten_thousand_trials(self):
        keys = {"objective": {"builtin": "wavy"}, "variables": None, "outputs": None}
        self.write_config(**keys, budget=10000)
        self.run_cli("run")
        for strategy in SMALL_STRATEGIES:
            self.write_config(**keys, strategy=strategy, budget=None)
            self.assertEqual(len(self.ask(1)[0]), 1)


if __name__ == "__main__":
    unittest.main()
