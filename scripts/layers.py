#!/usr/bin/env python3
"""Checks that includes follow the layers, in the given checkout or, by default, this one."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CLI_LAYER = "cli"
FIRST_IO_LAYER = "system"  # the layers before this one do no I/O
CLI_DEPENDENCIES = {"base", "system", "server"}

STANDARD_HEADERS = {"math.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h"}  # allowed in the API
IN_MEMORY_API = {"gasurr/comparison.h", "gasurr/optimizer.h", "gasurr/permutation.h",
                 "gasurr/problem.h", "gasurr/search_plugin.h", "gasurr/status.h"}
IO_HEADERS = re.compile(
    r"(dirent|dlfcn|fcntl|ftw|glob|poll|signal|spawn|sqlite3|unistd)\.h"
    r"|sys/(file|ioctl|sendfile|socket|stat|wait)\.h")
# These come with stdio.h and stdlib.h, which every layer needs.
IO_SYMBOLS = re.compile(
    r"\b(f(d|re)?open|popen|tmpfile|mk[sd]temp|realpath|remove|rename|system|perror|v?printf|puts"
    r"|putchar|getchar|scanf)(?=\()|\bstd(in|out|err)\b")

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.*?)[>"]')
LITERAL_OR_COMMENT = re.compile(r"""'(\\.|[^'\\])'|"(\\.|[^"\\])*"|//.*""")


def read_layers(source: Path) -> list[str]:
    layer_list = re.search(r"foreach layer : \[(.*?)\]", (source / "meson.build").read_text(), re.S)
    if not layer_list:
        sys.exit(f"{source}/meson.build has no list of layers")
    return [*re.findall(r"^\s*'(\w+)'", layer_list[1], re.M), CLI_LAYER]


def check_public_include(header: str) -> str | None:
    if header in STANDARD_HEADERS or re.fullmatch(r"gasurr/\w+\.h", header):
        return None
    return "a public header includes only public headers and standard C"


def check_private_include(layers: list[str], layer: str, is_quoted: bool,
                          header: str) -> str | None:
    included_layer = header.split("/")[0]
    if ".." in header or (is_quoted and included_layer not in layers):
        return 'expected "LAYER/NAME.h", or <NAME.h> for any other'
    if included_layer in layers:
        if layers.index(included_layer) > layers.index(layer):
            return f"{included_layer} comes after {layer} in src/meson.build"
        if layer == CLI_LAYER and included_layer not in {CLI_LAYER, *CLI_DEPENDENCIES}:
            return "the CLI uses the library through include/gasurr"
    elif is_in_memory(layers, layer):
        is_io_api = included_layer == "gasurr" and header not in IN_MEMORY_API
        if is_io_api or IO_HEADERS.fullmatch(header):
            return f"{layer} must do no I/O"
    return None


def is_in_memory(layers: list[str], layer: str) -> bool:
    return layers.index(layer) < layers.index(FIRST_IO_LAYER)


def check_line(layers: list[str], layer: str | None, line: str) -> Iterator[str]:
    """`layer` is the layer of the line's file; None for a public header."""
    if include := INCLUDE.match(line):
        delimiter, header = include.groups()
        reason = check_private_include(layers, layer, delimiter == '"',
                                       header) if layer else check_public_include(header)
        if reason:
            yield f"includes {header}: {reason}"
    elif layer and is_in_memory(layers, layer):
        for name in IO_SYMBOLS.finditer(LITERAL_OR_COMMENT.sub("", line)):
            yield f"uses {name[0]}: {layer} must do no I/O"


def check_tree(root: Path) -> Iterator[str]:
    layers = read_layers(root / "src")
    for path in sorted([*root.glob("include/**/*.h"), *root.glob("src/**/*.[ch]")]):
        name = path.relative_to(root)
        layer = name.parts[1] if name.parts[0] == "src" else None
        if layer and layer not in layers:
            yield f"{name}: is in no layer of src/meson.build"
            continue
        for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            for error in check_line(layers, layer, line):
                yield f"{name}:{line_number}: {error}"


if __name__ == "__main__":
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(check_tree(checkout)) or 0)
