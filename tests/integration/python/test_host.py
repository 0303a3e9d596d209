"""Sharing a process with numpy, threads, forked children and a foreign locale."""

import ctypes
import multiprocessing
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy

import gasurr
from support.configs import make_config
from support.paths import ROOT
from support.python_api import PythonApiTest, get_points, sphere

FORK = multiprocessing.get_context("fork")
COMPARISON = {"compare": {"strategies": ["random", "ga"], "repeats": 4}, "budget": 30}


def run_comparison(_=None):
    with gasurr.Study(ROOT / "configs/valero.yaml", in_memory=True, overrides=COMPARISON) as study:
        return study.compare()


def ask_and_tell(study):
    for _ in range(10):
        trial = study.ask()
        study.tell(trial, trial["x"]["x"])


class HostProcessTest(PythonApiTest):
    def assert_all_told(self, study, count):
        trials = study.trials()
        self.assertEqual(len({trial["x"]["x"] for trial in trials}), count)
        self.assertEqual([trial["outputs"]["y"] for trial in trials],
                         [trial["x"]["x"] for trial in trials])

    def test_numpy_thread_count_and_points_are_unchanged(self):
        blas = ctypes.CDLL("libopenblas.so.0")
        blas.openblas_set_num_threads(3)
        counts = set()

        def function(point):
            counts.add(blas.openblas_get_num_threads())
            return point["x"] * (numpy.ones((200, 200)) @ numpy.eye(200))[3, 5]

        self.write_config(strategy="auto", budget=20, objective={"worker": "sed -u s/x/y/"})
        self.run_cli_json("run")
        study = gasurr.Study("s.yaml", in_memory=True)
        study.run(function)
        self.assertEqual(counts | {blas.openblas_get_num_threads()}, {3})
        self.assertEqual(get_points(study), get_points(gasurr.Study("s.yaml")))

    def test_import_starts_no_thread(self):
        code = "import gasurr, os; print(len(os.listdir('/proc/self/task')))"
        self.assertEqual(self.run_python(code), "1\n")

    def test_study_is_shared_by_threads(self):
        study = gasurr.Study(make_config(budget=40))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(ask_and_tell, [study] * 4))
        self.assert_all_told(study, 40)

    def test_concurrent_studies_are_independent(self):
        def find_best(_=None):
            return gasurr.optimize(sphere, make_config(strategy="auto"),
                                   in_memory=True)["best"]["x"]

        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(list(pool.map(find_best, range(3))), [find_best()] * 3)

    def test_compare_works_after_fork(self):
        expected = run_comparison()
        with FORK.Pool(2) as pool:
            self.assertEqual(pool.map_async(run_comparison, range(2)).get(100), [expected] * 2)

    def test_forked_child_must_open_own_handle(self):
        study = gasurr.Study(make_config(budget=30), folder="s")
        ask_and_tell(study)

        def run_child():
            self.assertRaisesRegex(gasurr.Error, "parent process", study.ask)
            study.close()
            ask_and_tell(gasurr.Study(make_config(budget=30), folder="s"))

        children = [FORK.Process(target=run_child) for _ in range(2)]
        for child in children:
            child.start()
        for child in children:
            child.join()
            self.assertEqual(child.exitcode, 0)
        self.assert_all_told(study, 30)

    def test_forked_pool_does_not_hold_run_lock(self):
        pools = []

        def function(point):
            pools[:] = pools or [self.enterContext(FORK.Pool(1))]
            return pools[0].apply(sphere, [point])

        gasurr.optimize(function, make_config(budget=2), folder="s")
        self.assertEqual(gasurr.optimize(function, make_config(), folder="s")["evaluations"], 10)

    def test_decimal_comma_locale_changes_nothing(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma"], check=True)
        self.write_config(strategy="auto", constraints=["1.5 * x <= 0.75"], noise=0.01,
                          compare={"strategies": ["random", "ga"], "repeats": 2})
        code = """if True:
            import gasurr, locale, re, sys
            locale.setlocale(locale.LC_ALL, {!r})
            print(locale.localeconv()["decimal_point"])
            with gasurr.Study("s.yaml", fresh=True) as study:
                study.run(lambda p: {{"y": p["x"] + 0.125}})
                print(study.compare(lambda p: p["x"]), (study.folder / "curves.csv").read_text())
                study.report()
                print([(plot.name, re.findall(r' d=".*?"', plot.read_text(encoding="utf-8")))
                       for plot in sorted(study.folder.glob("plots/*"))])
            print([(t["x"], t["outputs"]) for t in gasurr.Study("s.yaml").trials()])"""
        plain, comma = (self.run_python(code.format(name), LOCPATH=os.getcwd())
                        for name in ("C", "comma"))
        self.assertEqual("," + plain.removeprefix("."), comma)


if __name__ == "__main__":
    unittest.main()
