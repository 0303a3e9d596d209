"""The man page and the completion agree with --help."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.install import run_command
from support.paths import PROGRAM, ROOT

COMMANDS = re.findall(r"^  ([a-z]+) ", run_command(PROGRAM, "--help"), re.MULTILINE)


def list_options(*command):
    return re.findall(r"^ +(?:-., )?(--[a-z-]+)", run_command(PROGRAM, *command, "--help"),
                      re.MULTILINE)


def get_completions(*words, cwd=None):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _gasurr "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}" """
    return run_command("bash", "-c", script, "bash", ROOT / "packaging/completion.bash", PROGRAM,
                       *words, cwd=cwd).split()


class HelpTest(unittest.TestCase):
    def test_man_page_lists_every_command_and_option(self):
        page = subprocess.run(["man", "--warnings", "-l", "-"],
                              input=run_command(PROGRAM, "--manual"),
                              capture_output=True, text=True, check=True)
        self.assertEqual(page.stderr, "")
        self.assertIn("predict", COMMANDS)
        for command in COMMANDS:
            self.assertRegex(page.stdout, rf"(?m)^ +{command} \[?[A-Z]")
            for option in list_options(command):
                self.assertRegex(page.stdout, rf"(?m)^ {{7}}(-., )?{option}\b")

    def test_completion_lists_commands_and_their_options(self):
        self.assertEqual(get_completions(""), COMMANDS)
        self.assertEqual(get_completions("c"), ["compare", "check"])
        self.assertEqual(get_completions("tell", "s.yaml", "--d"), ["--dry-run"])
        self.assertEqual(get_completions("s.yaml", "--d"), [])
        self.assertEqual(get_completions("fit", "-"), list_options("fit"))

    def test_completion_lists_init_templates(self):
        self.assertEqual(get_completions("init", ""), ["simulator", "lab", "mixture"])

    def test_completion_does_not_expand_file_names(self):
        with tempfile.TemporaryDirectory() as directory:
            name = "$(touch ran)`touch ran`.yaml"
            Path(directory, name).touch()
            for words in (["run", ""], [name], [name, name], ["run", name, "--out", ""],
                          ["--out", "c"], ["run", "*"]):
                self.assertEqual(get_completions(*words, cwd=directory), [])
            self.assertEqual(os.listdir(directory), [name])


if __name__ == "__main__":
    unittest.main()
