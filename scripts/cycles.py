#!/usr/bin/env python3
"""Checks that no source files of src/ depend on each other in a cycle.

Usage: scripts/cycles.py BUILD_DIRECTORY

A file depends on another if its object file uses a symbol that the other defines. Each strongly
connected component of that graph is printed with the symbols of its edges.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# For each file, the files that it depends on and the symbols that it uses from each.
Graph = dict[str, dict[str, list[str]]]


def find_objects(build_directory: Path) -> dict[str, Path]:
    """Maps each source of src/ to its object file. Of several builds, the first is used."""
    objects: dict[str, Path] = {}
    commands = json.loads((build_directory / "compile_commands.json").read_text())
    info = json.loads((build_directory / "meson-info/meson-info.json").read_text())
    root = Path(info["directories"]["source"]).resolve()
    for command in commands:
        source = Path(command["directory"], command["file"]).resolve()
        if source.is_relative_to(root / "src"):
            objects.setdefault(str(source.relative_to(root)), build_directory / command["output"])
    return objects


def list_symbols(objects: dict[str, Path], option: str) -> list[tuple[str, str]]:
    """Returns (source, symbol) for each external symbol that nm selects with `option`."""
    sources = {str(object_file): source for source, object_file in objects.items()}
    result = subprocess.run(["nm", "--extern-only", "--print-file-name", "--portability", option,
                             *sources], stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit("cannot read the object files; build the project first")
    entries = (line.rpartition(": ") for line in result.stdout.splitlines())
    return [(sources[object_file], fields.split()[0]) for object_file, _, fields in entries]


def build_graph(objects: dict[str, Path]) -> Graph:
    definitions = {symbol: source for source, symbol in list_symbols(objects, "--defined-only")}
    graph: Graph = {source: defaultdict(list) for source in objects}
    for source, symbol in list_symbols(objects, "--undefined-only"):
        if symbol in definitions:
            graph[source][definitions[symbol]].append(symbol)
    return graph


def find_reachable(graph: Graph, start: str) -> set[str]:
    """Returns the files at the end of a path of one or more edges from `start`."""
    reachable: set[str] = set()
    stack = [start]
    while stack:
        unvisited = graph[stack.pop()].keys() - reachable
        reachable |= unvisited
        stack += unvisited
    return reachable


def find_cycles(graph: Graph) -> list[tuple[str, ...]]:
    """Returns the strongly connected components that have more than one file."""
    reachable = {source: find_reachable(graph, source) for source in graph}
    return sorted({tuple(sorted(other for other in reachable[source] if source in reachable[other]))
                   for source in graph if source in reachable[source]})


def format_cycle(graph: Graph, component: tuple[str, ...]) -> str:
    edges = [f"  {source} -> {target}: {', '.join(graph[source][target])}"
             for source in component for target in component if target in graph[source]]
    return "\n".join([f"dependency cycle among {len(component)} files:", *edges])


def main(build_directory: Path) -> None:
    objects = find_objects(build_directory)
    if not objects:
        sys.exit(f"{build_directory} compiles no file of src/")
    graph = build_graph(objects)
    sys.exit("\n".join(format_cycle(graph, component) for component in find_cycles(graph)) or 0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
