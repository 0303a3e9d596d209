"""Changed objectives and malformed results, in a host process that outlives its studies."""

import shutil
import subprocess
import unittest

import gasurr
from support.configs import LOSS, make_config, make_integer
from support.paths import ROOT
from support.python_api import PythonApiTest, get_states

OUTPUTS = [LOSS, {"name": "z"}]


class ObjectiveChanges(PythonApiTest):
    def test_reordered_outputs_are_a_change_only_for_a_sequence(self):
        def optimize(result, outputs, **options):
            gasurr.optimize(lambda _: result, make_config(outputs=outputs), **options)

        optimize({"y": 1, "z": 2}, OUTPUTS, folder="mapping")
        optimize({"y": 1, "z": 2}, OUTPUTS[::-1], folder="mapping")
        optimize((1, 2), OUTPUTS, folder="tuple")
        with self.assertRaisesRegex(gasurr.InvalidError, "(?s)has changed.*`fresh`.*`keep`"):
            optimize((1, 2), OUTPUTS[::-1], folder="tuple")
        optimize((2, 1), OUTPUTS[::-1], folder="tuple", keep=True)

    def test_bool_is_no_objective_value(self):
        results = iter([1, False, {"y": False}, (True,)])
        study = gasurr.Study(make_config(budget=4), in_memory=True)
        study.run(lambda _: next(results))
        self.assertEqual(get_states(study), ["done"] + ["failed"] * 3)

    def test_recorded_values_keep_their_types(self):
        values = [3.0, 1e-7, 2**53 + 1, "1.10", "007", "Na"]
        results = iter(values)
        config = make_config(outputs=OUTPUTS, budget=len(values), strategy="random")
        gasurr.optimize(lambda _: {"y": 1, "z": next(results)}, config, folder="s")
        trials = gasurr.Study(config, folder="s").trials()
        self.assertEqual([trial["outputs"]["z"] for trial in trials],
                         [3.0, 1e-7, "9007199254740993", "1.10", "007", "Na"])

    def test_table_warns_of_skipped_rows_and_applies_percent(self):
        self.write_file("t.csv", "x,y,status\n1,45%,\n1,999,failed\n")
        for percent, expected in [("points", 45), ("fraction", 0.45)]:
            config = make_config(variables=[make_integer("x", 1, 2)], objective={"table": "t.csv"},
                                 outputs=[{**LOSS, "percent": percent}])
            with self.assertWarnsRegex(UserWarning, "t.csv: skipped row 3") as caught:
                result = gasurr.Study(config, in_memory=True).run()
            self.assertEqual(caught.filename, __file__)
            self.assertEqual(result["best"]["outputs"], {"y": expected})

    def test_rebuilt_plugin_is_loaded_again(self):
        self.write_config(objective={"plugin": "model.so"}, budget=1)
        for value in [1, 2]:
            source = ("#include <gasurr/plugin.h>\n"
                      f"static int f(const double *x, double *y, void *u) {{ *y = {value}; "
                      "return 0; }\n"
                      "const gasurr_plugin_info gasurr_plugin = {GASURR_PLUGIN_ABI, f, 0};")
            subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-", "-o",
                            "new.so"], input=source, text=True, check=True)
            shutil.copyfile("new.so", "model.so")  # in place, while the old version is loaded
            study = gasurr.Study("s.yaml", fresh=True)
            study.run()
            self.assertEqual(study.trials()[0]["outputs"], {"y": value})

    def test_open_study_sees_an_edit(self):
        self.write_config(objective={"command": "./sim.sh {trial} {x}"}, budget=1)
        study = gasurr.Study("s.yaml")
        study.run()
        self.write_script("sim.sh", "#!/bin/sh\necho 1\n")
        self.assertRaisesRegex(gasurr.InvalidError, "sim.sh", study.run)


if __name__ == "__main__":
    unittest.main()
