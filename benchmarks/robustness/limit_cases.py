"""Inputs at, just past and far past each limit in docs/limits.md.

limits.py measures them all, and the test limits-limits runs those that are not expensive.
"""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common.variables import Variable, make_categorical, make_real, make_reals
from benchmarks.common.xlsx_builder import (Fragment, make_element, make_row, make_text_cell,
                                            make_workbook)

MB = 1 << 20
X = make_real("x")
Y = {"name": "y", "goal": "minimize"}
HEADER = make_row("x", "y")
RESULT = make_row(0.5, 1)

Files = Mapping[str, str | bytes]
Input = tuple[list[str], Files]  # gasurr's arguments, and the files to create first


class Case(NamedTuple):
    name: str
    make_input: Callable[[], Input]
    status: int
    message: str
    expensive: bool


CASES: list[Case] = []


def add_case(name: str, make_input: Callable[[], Input], message: str = "",
             status: int | None = None,
             expensive: bool = False) -> None:
    CASES.append(Case(name, make_input, 2 * bool(message) if status is None else status, message,
                      expensive))


def add_limit(name: str, make_input: Callable[[int], Input], maximum: int, far: int | None,
              message: str, status: int = 2, expensive: str = "") -> None:
    """`expensive` lists which of at, past and far are too slow or large for the tests."""
    add_case(f"{name}: at", lambda: make_input(maximum), expensive="at" in expensive)
    add_case(f"{name}: past", lambda: make_input(maximum + 1), message, status, "past" in expensive)
    if far:
        add_case(f"{name}: far", partial(make_input, far), message, status, "far" in expensive)


def format_config(**keys: Any) -> str:
    return json.dumps({"variables": [X], "outputs": [Y], "strategy": "random", "seed": 1, **keys})


def check_config(*arguments: str, files: Files | None = None, **keys: Any) -> Input:
    return ["check", "s.yaml", *arguments], {"s.yaml": format_config(**keys), **(files or {})}


def check_yaml(text: str) -> Input:
    return ["check", "s.yaml"], {"s.yaml": text}


def tell_sheet(sheet: str | bytes, **keys: Any) -> Input:
    return ["tell", "s.yaml", "sheet", "--dry-run"], {"s.yaml": format_config(**keys),
                                                      "sheet": sheet}


def make_categorical_space(categories: list[str]) -> list[Variable]:
    return [make_categorical("x", categories)]


def make_categories(count: int) -> list[str]:
    return [f"ligand number {i}" for i in range(count)]


# Configs
MINIMAL_CONFIG = f"variables: [{json.dumps(X)}]\noutputs: [{json.dumps(Y)}]\n"
ALIAS_BOMB = "[&a0 [x, x]" + "".join(f", &a{i + 1} [*a{i}, *a{i}]" for i in range(14))
add_limit("config bytes", lambda n: check_yaml(MINIMAL_CONFIG.ljust(n, "#")), 4 * MB, 40 * MB,
          "s.yaml is too large")
add_case("endless config", lambda: (["check", "/dev/zero"], {}), "at most 4 MB")
add_case("nested brackets", lambda: check_yaml("[" * 4 * MB), "s.yaml:1: nested too deeply")
add_case("nested blocks", lambda: check_yaml("- " * 2 * MB), "32 levels")
add_case("nested --set", lambda: check_config("--set", "a." * 40 + "a=1"), "32 levels")
add_case("aliases", lambda: check_yaml(ALIAS_BOMB + ", *a14" * 100000 + "]"), "each alias")
add_case("aliases in each --set",
         lambda: check_config(*(f"--set=k{i}={ALIAS_BOMB}]" for i in range(1000))), "each alias")
add_case("many --set on a long list", lambda: (
    ["check", "s.yaml", *["--set=k.a=a"] * 20000],
    {"s.yaml": format_config(k=["a"] + [[]] * 200000)}),
    "--set k.a=a: the config is too large")
add_case("a --set for each variable", lambda: check_config(
    *(f"--set=variables.x{i}.max=2" for i in range(1000)), variables=make_reals(1000)))
add_case("merges",
         lambda: check_yaml("a: &a {" + ",".join(f"k{i}: 1" for i in range(1000)) + "}\nb: {<<: ["
                                      + "*a," * 125 + "]}"), 'unknown key "a"')
add_case("tag directives",
         lambda: check_yaml("".join(f"%TAG !t{i}! x\n" for i in range(250000)) + "---"),
         "s.yaml:1: a config has no use for %TAG")
add_case("anchors", lambda: check_yaml("".join(f"- &a{i} x\n" for i in range(1001))), "1000")
add_case("keys", lambda: check_yaml("".join(f"k{i}: x\n" for i in range(1001))),
         "s.yaml:1001: too many keys")
add_limit("variables", lambda n: check_config(variables=make_reals(n)), 1000, 20000,
          "at most 1000 entries")
add_limit("outputs", lambda n: check_config(outputs=[Y] + [{"name": f"y{i}"} for i in range(1, n)]),
          1000, 50000, "at most 1000 entries")
add_limit("start points", lambda n: check_config(start=[{"x": i / n} for i in range(n)]),
          1000, 50000, "at most 1000 entries")
add_limit("labels", lambda n: check_config(variables=make_categorical_space(make_categories(n))),
          10000, 150000, "at most 10000")
add_limit("name", lambda n: check_config(variables=[{**X, "name": "x" * n}]), 500, MB,
          "at most 500 bytes")
add_limit("label", lambda n: check_config(variables=make_categorical_space(["a", "x" * n])), 32000,
          MB, "at most 32000")
add_case("long conditions", lambda: check_config(variables=[
    *make_categorical_space(make_categories(10000)),
    *({**v, "when": {"x": make_categories(10000)}} for v in make_reals(14))]), expensive=True)
add_limit("command", lambda n: check_config(variables=make_reals(1000), objective={
    "command": "echo " + ("{x0:" * n)[:n - 5]}), 130000, 3 * MB, "at most 130000", expensive="at")
add_limit("words", lambda n: check_config(objective={"command": ["echo"] * n}), 10000, 30000,
          "at most 10000")


def format_comparison(strategies: int = 1, repeats: int = 1, budget: int = 2) -> str:
    return format_config(variables=None, outputs=None, objective={"builtin": "goldstein"},
                         budget=budget,
                         compare={"repeats": repeats, "strategies": [
                             {"name": "random", "label": f"r{i}"} for i in range(strategies)]})


def compare_with(key: str, value: int) -> Input:
    return ["compare", "s.yaml"], {"s.yaml": format_comparison(**{key: value})}


for key, maximum, message in [("strategies", 100, "at most 100"), ("repeats", 10000, "to 10000")]:
    add_limit(key, partial(compare_with, key), maximum, 2 * maximum, message, expensive="at")
add_limit("compared evaluations", lambda n: check_yaml(format_comparison(budget=n)), 20_000_000,
          10**9, "at most 20000000")


def run_config(**keys: Any) -> Input:
    return ["run", "s.yaml"], {"s.yaml": json.dumps(
        {"objective": {"builtin": "goldstein"}, "seed": 1, "budget": 30, **keys})}


def run_with(key: str, value: int) -> Input:
    return run_config(**{key: value})


def run_strategy_with(name: str, key: str, value: int) -> Input:
    surrogate = {"surrogate": "forest"} if key == "trees" else {}
    return run_config(budget=15 if name == "bayes" else 60,
                      strategy={"population": 10, "name": name, **surrogate, key: value})


for key in ["batch", "jobs", "replicates"]:
    add_limit(key, partial(run_with, key), 10000, 10**30, "from 1 to 10000", expensive="at")
add_limit("budget", lambda n: run_config(budget=n, patience=5, strategy="ga"), 10**9, 10**30,
          "to 1000000000")
for name, key, maximum in [("individual", "population", 10000), ("bayes", "initial", 10000),
                           ("individual", "offspring", 100000), ("generation", "folds", 100),
                           ("generation", "model_generations", 1000), ("bayes", "trees", 10000)]:
    add_limit(key, partial(run_strategy_with, name, key), maximum, 10**30, f"to {maximum}",
              expensive="at")
add_limit("ask -n", lambda n: (["ask", "s.yaml", "-n", str(n)], {"s.yaml": format_config()}),
          100000, 10**12, "100000", expensive="at")

# Expressions
SINE_TERMS = "sin(x)+" * 1100
add_limit("rule", lambda n: check_config(constraints=[(SINE_TERMS + "x<500").ljust(n)]), 8000,
          200000, "at most 8000 bytes")
add_limit("parentheses", lambda n: check_config(constraints=["(" * n + "x" + ")" * n + "<0.5"]),
          100, 3900, "at most 100 levels")
add_limit("rules", lambda n: check_config(constraints=[f"x*x < {i + 0.5}" for i in range(n)]), 1000,
          20000, "at most 1000 entries", expensive="at")
add_case("terms",
         lambda: check_config(variables=make_reals(999) + [X], constraints=["x+" * 3900 + "x<9"]),
         "too many terms")
add_case("all rules: at", lambda: check_config(constraints=[SINE_TERMS + "x<500"] * 32),
         expensive=True)
add_case("all rules: past", lambda: check_config(constraints=[SINE_TERMS + "x<500"] * 33),
         "at most 250000 bytes")
add_case("long rules that nothing meets",
         lambda: check_config(constraints=[SINE_TERMS + "x<-1"] * 32),
         "found no point", expensive=True)

# Sheets
add_case("endless sheet", lambda: (["tell", "s.yaml", "/dev/zero"], {"s.yaml": format_config()}),
         "at most 256 MB")
add_limit("sheet bytes", lambda n: tell_sheet(("x,y,z\n" + f"0.5,1,{'a' * (MB - 7)}\n" * 256)[:n]),
          256 * MB, None, "at most 256 MB", expensive="at past")
add_limit("rows", lambda n: tell_sheet("x,y\n" + "1,\n" * (n - 1)), 2_000_000, 80_000_000,
          "at most 2000000 rows", expensive="at far")
add_limit("columns", lambda n: tell_sheet("x,y" + "," * (n - 2) + "\n1,1"), 16384, 200 * MB,
          "sheet:1: cell XFE1: the sheet is too large; expected at most 16384 columns",
          expensive="far")
add_limit("cells",
          lambda n: tell_sheet("x,y" + "," * 9998 + "\n" + ("1,1" + "," * 9998 + "\n") * 1999
                               + "1" * (n > 20_000_000)), 20_000_000, None,
          "at most 20000000 cells", expensive="at past")
add_limit("cell", lambda n: tell_sheet("x,y,z\n1,1," + "a" * n), MB, 200 * MB,
          "cell C2: the sheet is too large; expected at most 1048576 bytes", expensive="far")
add_case("short rows under a wide header", lambda: tell_sheet(
    ",".join(v["name"] for v in make_reals(1000)) + ",y\n" + "1\n" * 100000,
    variables=make_reals(1000)),
    "at most 20000000 values")
add_case("a wide title",
         lambda: tell_sheet(("a," * 16383 + "\n") * 101, variables=make_reals(1000)),
         "expected a column", expensive=True)
add_case("many unknown categories", lambda: tell_sheet(
    "x,y\n" + "ligand number -1,1\n" * 100000,
    variables=make_categorical_space(make_categories(10000))), 'did you mean "ligand number 1"')
add_case("100,000 rows of 100 variables", lambda: tell_sheet(
    ",".join(v["name"] for v in make_reals(100)) + ",y\n" + "".join(
        f"0.{i}," * 100 + "1\n" for i in range(100000)), variables=make_reals(100)), expensive=True)


# Workbooks
def tell_workbook(*rows: Fragment, **parts: Any) -> Input:
    return tell_sheet(make_workbook(HEADER, RESULT, *rows, **parts))


SHARED_STRING_CELL = '<c t="s"><v>0</v></c>'
FAR_ROW = '<row><c r="XFD9"><v>1</v></c></row>'
add_case("unpacked: at", lambda: tell_workbook(("<row/>", 1023 * MB // 6)), expensive=True)
add_case("unpacked: past", lambda: tell_workbook((" ", 1024 * MB)), "at most 1024 MB",
         expensive=True)
add_case("one part as every tab", lambda: tell_sheet(make_workbook((" ", 2 * MB), tabs=1000)),
         "at most 1024 MB", expensive=True)
add_limit("tabs", lambda n: (tell_sheet(make_workbook(make_row("a"), tabs=n)) if n > 1000 else (
    ["tell", "s.yaml", "b.xlsx#T999"],
    {"s.yaml": format_config(), "b.xlsx": make_workbook(HEADER, tabs=n)})),
    1000, 100000, "at most 1000 worksheets")
add_limit("parts", lambda n: tell_workbook(others={f"p{i}": [] for i in range(n - 5)}), 10000,
          70000, "at most 10000 parts", expensive="far")
add_case("links", lambda: tell_workbook(links=[("<a/>", 2 * MB)]), "at most 10000 links")
add_limit("styles", lambda n: tell_workbook(styles=[("<xf/>", n)]), 10**6, 10**7,
          "at most 1000000 styles")
add_limit("XML depth", lambda n: tell_workbook(("<a>", n - 1), ("</a>", n - 1)), 100, MB,
          "at most 100 levels")
add_case("one long tag", lambda: tell_workbook('<a b="', (" ", 20 * MB), '"/>'),
         "at most 2 MB in one XML tag")
add_case("many names", lambda: tell_workbook(*(f"<a{i}/>" for i in range(20000))),
         "different names")
add_case("a long name", lambda: tell_workbook(f"<{'a' * 201}/>"), "at most 200 bytes")
add_case("entities", lambda: tell_workbook(others={"xl/tab.xml": [
    '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]>', *make_element("a", make_row("&c;"))]}),
         "DOCTYPE")
add_limit("workbook cell", lambda n: tell_workbook(make_row(1, 1, make_text_cell("a" * n))), MB,
          20 * MB, "cell C3: the sheet")
add_limit("shared string",
          lambda n: tell_workbook(strings=make_element("si", "<t>", ("a", n), "</t>")), MB,
          20 * MB, "at most 1048576 bytes in one cell")
add_case("one shared string in every cell", lambda: tell_workbook(
    (make_row(SHARED_STRING_CELL, SHARED_STRING_CELL), 100000),
    strings=make_element("si", "<t>", ("a", MB), "</t>")),
    "bytes of text in all cells")
add_case("shared strings", lambda: tell_workbook(strings=[("<si/>", 20_000_001)]), "shared strings",
         expensive=True)
add_case("a far cell",
         lambda: tell_workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'))
add_case("far cells", lambda: tell_workbook((FAR_ROW, 100000)), "at most 20000000 cells",
         expensive=True)
add_case("far cells in every tab", lambda: tell_sheet(make_workbook((FAR_ROW, 1000), tabs=1000)),
         "sheet#T1:221: cell XFD221")


# Templates and an objective's output
def check_template(text: str, count: int = 1, **keys: Any) -> Input:
    files = {f"t{i}": text for i in range(count)}
    return check_config("--try", files=files,
                        objective={"command": "echo 1", "templates": list(files)},
                        **keys)


def check_placeholder(form: str, value: int) -> Input:
    return check_template(form % value)


add_limit("template bytes", lambda n: check_template("a" * n), 256 * MB, None, "at most 256 MB",
          expensive="at past")
add_case("templates together", lambda: check_template("a" * 130 * MB, 2), "256 MB in all",
         expensive=True)
add_limit("braces", lambda n: check_template("{x7:.17g}" * n, variables=make_reals(100)), 10**6,
          10**7, "t0:1: {x7:.17g}: too many braces", expensive="at far")
add_case("braces of the deck's own",
         lambda: check_template("{velocity}" * 10**6, variables=make_reals(1000)),
         expensive=True)
add_case("one format many times",
         lambda: check_template("{x:.5f}" * 20000, variables=[{**X, "step": 1e-5}]))
add_case("formats", lambda: check_template(
    "".join(f"{{x{i}:.{p}e}}" for i in range(30) for p in range(17, 99)), variables=make_reals(30)),
    "at most 2000")
add_case("filled in",
         lambda: check_template("{x}" * 9000, variables=make_categorical_space(["a" * 32000])),
         "too long; expected at most 256 MB")
for name, form in [("width", "{x:%d}"), ("precision", "{x:.%de}"), ("id width", "{trial:%d}")]:
    add_limit(name, partial(check_placeholder, form), 99, 10**30, "at most 99")


def check_response(text: str, pattern: str | None = None, kind: str = "command") -> Input:
    script = "read point; cat out" if kind == "worker" else "cat {config_dir}/out"
    return check_config("--try", files={"out": text}, outputs=[{**Y, "pattern": pattern}],
                        objective={kind: ["sh", "-c", script]})


def check_padded_response(kind: str, size: int) -> Input:
    return check_response('{"y": 1' + " " * (size - 8) + "}\n", kind=kind)


for kind in ["command", "worker"]:
    add_limit(f"{kind}'s answer", partial(check_padded_response, kind), MB, 20 * MB, "at most 1 MB",
              status=1)
    add_case(f"{kind}'s NUL", partial(check_response, "1\0.\x005\0\n", kind=kind), "`1?.?5", 1)
add_limit("JSON nesting",
          lambda n: check_response('{"y": 1, "z": ' + "[" * (n - 1) + "]" * (n - 1) + "}"),
          2048, 400000, "maximum parsing depth", status=1)
add_case("NUL in a match", lambda: check_response("y=1\0.5", r"y=(\S+)"), "`1?.5`", 1)
add_case("a repeated group",
         lambda: check_response("start" + "ab\n" * 10000 + "1", r"start(?:.|\n)*(\d)"))
add_case("backtracking", lambda: check_response("a" * 50 + "!=1", r"(?:a|aa)+=(\d)"), "match limit",
         1)
add_case("a slow pattern", lambda: check_response("ab" * MB, r"(?:ab)*+\s*(\d)"), "more than 3 s",
         1)
add_case("a long log",
         lambda: check_response("y=1\n" + "step 17 of 99, y near 3\n" * 8 * MB, r"y=(\S+)"),
         expensive=True)


def write_files(files: Files, directory: Path) -> None:
    for name, content in files.items():
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
