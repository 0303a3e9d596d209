"""Full disks, extra worker output and killed runners: no wrong value, and no second evaluation."""

import subprocess
import unittest

from support.cli import CliTest
from support.configs import LOSS
from support.paths import PROGRAM

# The first attempt fills the disk so that the file $1 is cut after "12", and then frees the space.
TRUNCATING_SIMULATOR = """#!/bin/sh
echo >>"${0%/*}/calls" .
printf '%4093s\\n' '' >>"$1"
until [ -s "$2" ]; do sleep 0.01; done
[ -e "${0%/*}/filled" ] || cat /dev/zero >scratch
echo 123.456 >>"$1"
if [ -e scratch ]; then
    until [ "$(wc -c <"$2")" = 4096 ]; do sleep 0.01; done
    rm scratch
fi
touch "${0%/*}/filled"
"""

BLOCKING_WORKER = """import json, os, sys, time
for line in sys.stdin:
    x = json.loads(line)["x"]
    with open("started", "a") as log:
        print(x, file=log)
    while os.path.exists("hold"):
        time.sleep(0.01)
    print(x, flush=True)
"""


class FullDisk(CliTest):
    def test_truncated_output_is_evaluated_again(self):
        if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
            self.skipTest("cannot create a mount namespace")
        for arguments, keys in [("/dev/stdout stdout", {}), ("out out", {"result": "out"})]:
            with self.subTest(arguments=arguments):
                self.setUp()
                self.write_script("fill.sh", TRUNCATING_SIMULATOR)
                self.write_config(objective={"command": f"./fill.sh {arguments}", **keys}, budget=1)
                (self.directory / "s.study/trials").mkdir(parents=True)
                subprocess.run(
                    ["unshare", "-rm", "sh", "-c",
                     'mount -t tmpfs -o size=1m tmpfs s.study/trials && "$0" run s.yaml', PROGRAM],
                    cwd=self.directory, check=True, capture_output=True)
                self.assertEqual(self.export_column("y"), ["123.456"])
                self.assertEqual(len(self.read_log("calls")), 2)

    def test_intact_stdout_of_one_block_is_accepted(self):
        self.write_config(objective={"command": "printf %4096s 12"}, budget=1)
        self.assertEqual(self.run_cli_json("run")["best"]["outputs"], {"y": 12})
        self.assertEqual(len(list(self.directory.glob("s.study/trials/*"))), 1)


class FailureReasons(CliTest):
    def test_report_has_no_absolute_path(self):
        self.write_script("half.sh", '#!/bin/sh\ncase $1 in 0.[0-2]*) echo 1 >"$2";;\n'
                          '0.[3-5]*) cat "$PWD/a" "$2" || cat "$0/b";; esac\n')
        result = "{config_dir}/{trial}.out"
        self.write_config(objective={"command": f"./half.sh {{x}} {result}", "result": result},
                          budget=20)
        self.run_cli("run")
        report = (self.directory / "s.study/report.html").read_text()
        self.assertIn("cannot read the output file", report)
        self.assertIn("half.sh/b", report)
        self.assertNotIn(self.directory.name, report + self.run_cli("export").stdout)


class ExtraWorkerOutput(CliTest):
    def run_worker(self, body, prologue="lines = sys.stdin", **keys):
        self.write_file("w.py", f"""import json, queue, sys, threading, time
{prologue}
for count, line in enumerate(lines, 1):
    x = json.loads(line)["x"]
    {body}
""")
        self.write_config(objective={"worker": "python3 -S -u w.py"}, **keys)
        self.assertIn("unexpected line", self.run_cli("run", status=1).stderr)
        rows = self.export_rows()
        for row in rows:
            self.assertTrue(row["status"] != "done" or row["y"] == row["x"], row)
        return rows

    def test_number_before_each_response_leaves_the_search(self):
        for keys in [{}, {"budget": 1}, {"jobs": 3}, {"jobs": 3, "budget": 3}, {"target": -1}]:
            with self.subTest(keys=keys):
                self.setUp()
                rows = self.run_worker("print(-5000); time.sleep(0.3); print(x)", **keys)
                self.assertIn(("-5000", "abandoned"), [(row["y"], row["status"]) for row in rows])
                self.assertIsNone(self.run_cli_json("status")["best"])

    def test_results_before_an_extra_line_stay(self):
        rows = self.run_worker("print(x); count == 5 and print('converged')")
        self.assertEqual([row["status"] for row in rows[:4]], ["done"] * 4)

    def test_worker_that_reads_ahead_shifts_no_result(self):
        rows = self.run_worker(
            "count == 1 and print(5000); time.sleep(0.05); print(x)", budget=5,
            prologue="q = queue.Queue(); lines = iter(q.get, None)\n"
            "threading.Thread(target=lambda: [*map(q.put, sys.stdin), q.put(None)]).start()")
        self.assertNotIn("done", [row["status"] for row in rows])


class KilledWorkerRunner(CliTest):
    def kill_runner(self, **objective):
        self.write_file("w.py", BLOCKING_WORKER)
        self.write_config(objective={"worker": "python3 -S w.py", **objective}, jobs=2, budget=4)
        self.block_simulator()
        process = self.start_cli("run")
        self.wait_for_log("started", 2)
        process.kill()
        process.wait()

    def assert_each_point_was_evaluated_once(self):
        self.assertEqual(self.export_column("y"), self.export_column("x"))
        self.assertCountEqual(self.read_log("started"), self.export_column("x"))

    def wait_for_responses(self):
        self.unblock_simulator()
        self.wait_until(lambda: all(len(path.read_text().splitlines()) == 3
                                    for path in self.directory.glob("s.study/workers/*")))

    def test_response_is_collected_on_resuming(self):
        self.kill_runner()
        self.wait_for_responses()
        self.run_cli("run", "--jobs", 1)
        self.assert_each_point_was_evaluated_once()
        self.assertEqual(list(self.directory.glob("s.study/workers/*")), [])

    def test_running_worker_is_waited_for(self):
        self.kill_runner()
        process = self.start_cli("run", "--jobs", 3)
        self.wait_for_log("started", 3)
        self.unblock_simulator()
        self.assertEqual(process.wait(), 0)
        self.assert_each_point_was_evaluated_once()

    def test_response_is_collected_before_a_rejection(self):
        self.kill_runner()
        self.wait_for_responses()
        self.write_config(objective={"worker": "python3 -S w.py -v"}, outputs=[LOSS])
        self.run_cli("run", status=2)
        self.assert_each_point_was_evaluated_once()

    def test_timeout_holds_without_a_runner(self):
        self.kill_runner(timeout=2)
        process = self.start_cli("run")
        self.wait_for_log("started", 4)
        self.unblock_simulator()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.read_log("started").count(self.export_column("x")[0]), 2)


if __name__ == "__main__":
    unittest.main()
