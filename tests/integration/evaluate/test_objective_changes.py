"""Which edits change the objective, and what happens to the results."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from benchmarks.common.xlsx_builder import make_row, make_workbook
from support.cli import SIMULATOR, CliTest
from support.configs import LOSS, REAL, make_categorical, make_integer
from support.paths import ROOT

COMMAND = "#!/bin/sh\necho 1\n"
WORKER = "#!/bin/sh\nwhile read -r _; do echo 1; done\n"
PLUGIN = """#include <gasurr/plugin.h>
#include <stdlib.h>
static int fitness(const double *x, double *y, void *user) { *y = VALUE; return 0; }
const gasurr_plugin_info gasurr_plugin = {GASURR_PLUGIN_ABI, fitness, 0};
"""
COMPARISON = {"strategies": ["random"], "repeats": 2}


def build_plugin(directory, value):
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", f"-DVALUE={value}", "-xc", "-",
                    "-o", directory / "model.so"], input=PLUGIN, text=True, check=True)


class ChangeTest(CliTest):
    def append_line(self, name, line="# edited"):
        with open(self.directory / name, "a") as file:
            print(line, file=file)

    def assert_change_is_rejected(self, detail, **options):
        rows = self.export_rows()
        message = self.run_cli("run", "--budget", 3, status=2, **options).stderr
        self.assertRegex(message, f"(?s)objective has changed.*{detail}.*--fresh.*--keep")
        self.assertEqual(self.export_rows(), rows)
        self.run_cli("run", "--budget", 3, "--keep", **options)
        self.assertEqual(self.run_cli_json("run", "--budget", 4, **options)["evaluations"], 4)


class BetweenRuns(ChangeTest):
    def test_edited_script_is_a_change(self):
        for kind, arguments, name in [
                ("command", "./model", "model"), ("command", "sh -e {config_dir}/model", "model"),
                ("command", "env A=1 {config_dir}/model", "model"),
                ("command", "sh -c 'sh {config_dir}/m.sh | tail -1'", "m.sh"),
                ("command", "on-path", "bin/on-path"), ("command", "nice on-path", "bin/on-path"),
                ("worker", "./model", "model"), ("worker", "sh -e m.sh", "m.sh")]:
            with self.subTest(kind=kind, arguments=arguments):
                self.setUp()
                (self.directory / "bin").mkdir()
                environment = os.environ | {"PATH": f"{self.directory}/bin:{os.environ['PATH']}"}
                self.write_script(name, COMMAND if kind == "command" else WORKER)
                self.write_config(objective={kind: arguments}, budget=2)
                self.run_cli("run", env=environment)
                self.append_line(name)
                self.assert_change_is_rejected(Path(name).name, env=environment)

    def test_edited_python_module_is_a_change(self):
        self.write_worker("1")
        self.write_config(objective={"worker": "python3 -B -S -m worker"}, budget=2)
        self.run_cli("run")
        self.append_line("worker.py")
        self.assert_change_is_rejected("worker.py")

    def test_edited_import_is_a_change(self):
        worker = "import sys\n{}\nfor _ in sys.stdin: print(1, flush=True)\n"
        for statement, name in [("import os, util as u", "util.py"),
                                ("from lib import a", "lib/b.py"),
                                ("import lib.a", "lib/__init__.py"),
                                ('. "$(dirname "$0")/lib/env"', "lib/env"),
                                ('. "${0%/*}/lib/env" # a comment', "lib/env")]:
            with self.subTest(statement):
                self.setUp()
                (self.directory / "lib").mkdir()
                for file in ["util.py", "unused.py", "lib/__init__.py", "lib/env"]:
                    self.write_file(file, "")
                self.write_file("lib/a.py", "from . import b")
                self.write_file("lib/b.py", "from . import a")
                self.write_file("m.py", worker.format(statement + "  # import unused"))
                self.write_file("m.sh", f"{statement}\necho 1\n")
                self.write_config(budget=2, objective={"command": "sh m.sh"} if "$" in statement
                                  else {"worker": "python3 -B -S m.py"})
                self.run_cli("run")
                self.append_line("unused.py")
                self.run_cli("run")
                self.append_line(name)
                self.assert_change_is_rejected(name)

    def test_generated_import_is_no_change(self):
        self.write_file("env", "")
        self.write_file("m.sh", 'echo "y=$1" >"${0%/*}/env"\n. "${0%/*}/env"\necho "$y"\n')
        self.write_config(objective={"command": "sh m.sh {x}"}, budget=3)
        self.assertEqual(self.run_cli_json("run")["evaluations"], 3)

    def test_script_that_the_command_generates_is_no_change(self):
        self.write_file("m.sh", "")
        command = "sh -c 'echo echo {x} > {config_dir}/m.sh; sh {config_dir}/m.sh'"
        self.write_config(objective={"command": command}, budget=3)
        self.assertEqual(self.run_cli_json("run")["evaluations"], 3)

    def test_edited_file_of_a_worker_is_a_change(self):
        self.write_file("mesh", "")
        self.write_config(objective=self.write_worker("1") | {"files": ["mesh"]}, budget=2)
        self.run_cli("run")
        self.append_line("mesh")
        self.assert_change_is_rejected("mesh")

    def test_plugin_that_is_overwritten_during_a_run_does_not_crash(self):
        build_plugin(self.directory, 2)
        (self.directory / "model.so").rename(self.directory / "new.so")
        build_plugin(self.directory, '1 + system("cp new.so model.so")')
        self.write_config(objective={"plugin": "model.so"}, budget=3)
        self.assertIn("model.so was edited", self.run_cli("run", status=2).stderr)
        self.assertEqual(self.export_column("y"), ["1"])
        self.assertEqual([path.name for path in self.directory.glob("model*")], ["model.so"])

    def test_rebuilt_plugin_and_moved_indices_are_changes(self):
        def write_config(*variables):
            self.write_config(objective={"plugin": "model.so"}, variables=variables, budget=2)

        build_plugin(self.directory, 1)
        for variables, detail in [([REAL, make_categorical("B", "A")], 'label "A"'),
                                  ([make_categorical("A", "B"), REAL], 'variable "x"')]:
            write_config(REAL, make_categorical("A", "B"))
            self.run_cli("run", "--fresh")
            write_config(REAL, make_categorical("A", "B", "C"))
            self.run_cli("run")
            write_config(*variables)
            self.assert_change_is_rejected(detail)
        self.run_cli("run", "--fresh")
        build_plugin(self.directory, 2)
        self.assert_change_is_rejected("model.so")

    def test_edited_worksheet_is_a_change(self):
        self.write_config(objective={"table": "book.xlsx#T0"}, budget=2,
                          variables=[make_integer("x", 1, 4)])
        for factor in [1, 2]:
            rows = [make_row("x", "y"), *(make_row(x, factor * x) for x in range(1, 5))]
            (self.directory / "book.xlsx").write_bytes(make_workbook(*rows))
            if factor == 1:
                self.run_cli("run")
        self.assert_change_is_rejected("worksheet T0")

    def test_reordered_outputs_are_a_change_only_if_positional(self):
        outputs = [LOSS, {"name": "z"}]
        objective = self.write_worker("""'{"y": 1, "z": 2}'""")
        for order in [outputs, outputs[::-1]]:
            self.write_config(objective=objective, outputs=order, budget=2)
            self.run_cli("run")
        for objective in [self.write_worker("1, 2"), {"command": "echo 1 2"}]:
            self.write_config(objective=objective, outputs=outputs, budget=2)
            self.run_cli("run", "--fresh")
            self.write_config(objective=objective, outputs=outputs[::-1])
            self.assert_change_is_rejected('output "y"')

    def test_interpreter_outputs_and_location_are_no_change(self):
        (self.directory / "bin").mkdir()
        self.write_script("bin/python3", '#!/bin/sh\nexec sh "$@"\n')
        self.write_file("model.py", 'echo $$ >>"$1"; echo $$ >>"$3"; echo $$ >>"${4#*=}"; echo 1')
        self.write_config(objective={"command": "bin/python3 model.py {config_dir}/log -o "
                                     "{config_dir}/a.py --output={config_dir}/b.js"})
        for budget in [2, 4]:
            self.run_cli("run", "--budget", budget)
        self.append_line("bin/python3")
        (self.directory / "model.py").touch()
        self.run_cli("run", "--budget", 6)
        original = self.directory
        self.setUp()
        shutil.copytree(original, self.directory, copy_function=shutil.copy, dirs_exist_ok=True)
        self.assertEqual(self.run_cli_json("run")["evaluations"], 10)

    def test_fixed_script_discards_its_failures(self):
        self.write_config(budget=2)
        self.write_script("sim.sh", "#!/bin/sh\nexit 1\n")
        self.run_cli("run", status=1)
        self.write_script("sim.sh", COMMAND)
        self.run_cli("run")
        self.assertEqual(self.export_column("status"), ["abandoned"] * 2 + ["done"] * 2)

    def test_comparison_rejects_an_edited_script(self):
        self.write_config(budget=2, compare=COMPARISON)
        self.run_cli("compare")
        self.append_line("sim.sh")
        self.assertIn("objective has changed", self.run_cli("compare", status=2).stderr)
        self.run_cli("compare", "--keep")
        self.run_cli("compare")
        self.assertEqual(len(self.read_log("started")), 4)

    def test_format_1_stores_resume(self):
        """The databases were written by gasurr 0.1.0."""
        for kind in ["command", "worker", "table"]:
            with self.subTest(kind=kind):
                self.setUp()
                shutil.copytree(Path(__file__).with_name("format-1"), self.directory,
                                dirs_exist_ok=True)
                self.database.parent.mkdir()
                shutil.copy(self.directory / f"{kind}.db", self.database)
                shutil.copy(self.directory / f"{kind}.yaml", self.directory / "s.yaml")
                self.assertEqual(self.export_column("status"), ["done"] * 2)
                self.run_cli("run", "--budget", 3)
                self.assertEqual(self.export_column("z"), ["2"] * 3)
                for name in ["sim.sh", "worker.sh", "table.csv"]:
                    self.append_line(name, "1,5,2")
                self.assertIn("has changed", self.run_cli("run", status=2).stderr)


class DuringRuns(ChangeTest):
    def edit_during_third_trial(self, command, name):
        self.block_simulator("hold-0003")
        process = self.start_cli(command)
        self.wait_for_log("started", 3)
        self.append_line(name)
        self.unblock_simulator("hold-0003")
        self.assertRegex(process.stderr.read(), f"(?s)objective has changed.*{name}.*--keep")
        self.assertEqual((process.wait(), len(self.read_log("started"))), (2, 3))

    def test_edited_script_stops_the_run_and_keep_restores_the_result(self):
        self.write_config(budget=5)
        self.edit_during_third_trial("run", "sim.sh")
        self.assertEqual(self.export_column("status"), ["done", "done", "abandoned"])
        self.run_cli("run", status=2)
        self.run_cli("run", "--keep")
        self.assertEqual(self.export_column("status"), ["done"] * 5)
        self.assertEqual(self.export_column("y"), self.export_column("x"))
        self.assertEqual(len(self.read_log("started")), 5)

    def test_edited_template_stops_the_run(self):
        self.write_file("deck", "{x}\n")
        self.write_config(objective={"command": "./sim.sh {trial} {x}", "templates": ["deck"]})
        self.edit_during_third_trial("run", "deck")
        self.assertEqual(self.export_column("status"), ["done"] * 3)

    def test_edited_script_stops_a_comparison(self):
        self.write_config(budget=4, compare=COMPARISON)
        self.edit_during_third_trial("compare", "sim.sh")


class AfterKill(ChangeTest):
    def kill_runner(self, **keys):
        self.write_config(jobs=2, budget=2, **keys)
        self.block_simulator()
        process = self.start_cli("run")
        self.wait_for_log("started", 2)
        process.kill()
        process.wait()

    def finish_commands(self):
        self.unblock_simulator()
        self.wait_until(lambda: sum(
            path.stat().st_size > 0 for path in self.directory.glob("s.study/*/*/.status")) == 2)

    def test_finished_commands_are_collected_before_the_rejection(self):
        self.kill_runner()
        self.finish_commands()
        self.write_config(objective={"command": "./sim.sh {trial} {x} -v"})
        self.assertIn("objective has changed", self.run_cli("run", status=2).stderr)
        self.assertEqual(self.export_column("status"), ["done"] * 2)
        self.assertEqual(self.export_column("y"), self.export_column("x"))
        self.assert_change_is_rejected("-v")

    def test_running_commands_are_not_abandoned(self):
        self.kill_runner()
        change = "objective.command=./sim.sh {trial} {x} -v"
        self.run_cli("run", "--set", change, status=2)
        self.finish_commands()
        self.assertEqual(self.run_cli_json("run", "--set", change, "--keep")["evaluations"], 2)
        self.assertEqual(len(self.read_log("started")), 2)

    def test_results_are_not_read_in_another_order(self):
        outputs = [LOSS, {"name": "z"}]
        objective = {"command": "./sim.sh {trial} '{x} 7'"}
        self.kill_runner(objective=objective, outputs=outputs)
        self.finish_commands()
        self.write_config(objective=objective, outputs=outputs[::-1])
        self.run_cli("run", status=2)
        self.assertEqual(self.export_column("status"), ["pending"] * 2)

    def test_command_that_overlaps_an_edit_is_suspect(self):
        self.kill_runner()
        self.write_script("new.sh", SIMULATOR + "# edited\n")
        (self.directory / "new.sh").rename(self.directory / "sim.sh")
        edit_time = (self.directory / "sim.sh").stat().st_mtime
        self.wait_until(lambda: self.block_simulator() or
                        (self.directory / "hold").stat().st_mtime > edit_time)
        self.finish_commands()
        self.run_cli("run", status=2)
        self.assertEqual(self.export_column("status"), ["abandoned"] * 2)


if __name__ == "__main__":
    unittest.main()
