"""Ctrl-C, at any moment."""

import os
import random
import signal
import sys
import threading
import time
import unittest

import gasurr
from support.configs import make_config
from support.paths import ROOT
from support.python_api import PythonApiTest, get_points, get_states, sphere


def send_sigint():
    os.kill(os.getpid(), signal.SIGINT)


class InterruptTest(PythonApiTest):
    def setUp(self):
        super().setUp()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt_after(self, operation, seconds):
        timer = threading.Timer(seconds, send_sigint)
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            operation()
            time.sleep(60)
        timer.join()

    def test_interrupt_in_function_loses_no_budget(self):
        seen = []

        def function(point):
            seen.append(point)
            if len(seen) == 4:
                send_sigint()
                time.sleep(60)
            return sphere(point)

        with self.assertRaises(KeyboardInterrupt) as caught:
            gasurr.optimize(function, make_config())
        directory, = os.listdir()
        self.assertIn(directory, caught.exception.__notes__[0])
        study = gasurr.Study(make_config(), folder=directory)
        self.assertEqual(get_states(study), ["done"] * 3 + ["lost"])
        self.assertEqual(study.result()["stopped"], "interrupted")
        study.run(function)
        self.assertEqual(seen[3], seen[4])
        self.assertEqual(get_states(study), ["done"] * 10)

    def test_exit_in_function_uses_no_budget(self):
        study = gasurr.Study(make_config(objective={"command": "true", "retries": 2}))
        self.assertRaises(SystemExit, study.run, sys.exit)
        self.assertEqual(get_states(study), ["lost"])

    def test_random_interrupts_leave_points_unchanged(self):
        settings = make_config(strategy="auto", budget=40)
        uninterrupted = gasurr.Study(settings, in_memory=True)
        uninterrupted.run(sphere)
        study = gasurr.Study(settings)
        delays = random.Random(1)
        for _ in range(40):
            self.interrupt_after(lambda: study.run(sphere), delays.uniform(0, 0.01))
        study.run(sphere)
        self.assertEqual(get_points(study), get_points(uninterrupted))
        self.assertEqual(get_states(study), ["done"] * 40)
        self.assertEqual(threading.active_count(), 1)

    def test_interrupt_stops_long_comparison(self):
        study = gasurr.Study(ROOT / "configs/valero.yaml", folder="s",
                             overrides={"compare.repeats": 1000})
        self.interrupt_after(study.compare, 0.3)
        self.assertFalse(study.result()["live"])
        study.tell(study.ask(), 1)

    def test_resumed_comparison_repeats_no_evaluation(self):
        study = gasurr.Study(make_config(compare={"strategies": ["random", "ga"], "repeats": 2}))
        calls = []

        def function(point):
            calls.append(point)
            if len(calls) == 15:
                raise KeyboardInterrupt
            return sphere(point)

        self.assertRaises(KeyboardInterrupt, study.compare, function)
        self.assertEqual(study.compare(function)["reused"], 1)
        self.assertEqual(len(calls), 41)

    def test_finalizer_does_not_wait_for_active_call(self):
        # The locked store blocks the library, until a second signal ends the wait for it.
        self.run_python(f"""if True:
            import gasurr, gc, signal, sqlite3
            def function(_):
                global holder
                holder = sqlite3.connect("s/study.db")
                holder.execute("BEGIN EXCLUSIVE")
                signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
                return 1
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            study = gasurr.Study({make_config()}, folder="s")
            try:
                study.run(function)
            except KeyboardInterrupt:
                signal.setitimer(signal.ITIMER_REAL, 0)
            del study
            gc.collect()
            holder.close()""")

    def test_interrupt_cancels_command(self):
        study = gasurr.Study(make_config(objective={"command": "sleep 1000"}))
        self.interrupt_after(study.run, 0.5)
        self.assertIn(get_states(study), (["lost"], []))


if __name__ == "__main__":
    unittest.main()
