"""A lab study with a server, and data whose true values are known."""

import random

from benchmarks.common.server import Server
from support.cli import format_csv
from support.lab import LabTest
from support.paths import PROGRAM

MARKUP = "<img src=x onerror=console.log(1)>&amp;\"'"
COMPONENTS = [{"name": name, "type": "real", "min": 0, "max": 100, "step": 1} for name in "abc"]
MIXTURE_KEYS = {
    "variables": [*COMPONENTS, {"name": "temp", "type": "real", "min": 20, "max": 120},
                  {"name": "metal", "type": "categorical", "values": ["Co", "Ni", MARKUP]}],
    "outputs": [{"name": "yield", "goal": "maximize"}, {"name": "impurity", "max": 7}],
    "constraints": [{"mixture": {"of": list("abc"), "total": 100}}, "temp + a <= 150",
                    {"forbid": {"metal": "Co", "temp": {"min": 100}}}]}


def compute_outputs(point):
    return {"yield": point["a"] / 2 + point["temp"] / 4, "impurity": point["temp"] / 10}


def make_mixture_rows(count):
    rng = random.Random(1)
    rows = []
    for _ in range(count):
        a, b = rng.randint(0, 50), rng.randint(0, 50)
        point = {"a": a, "b": b, "c": 100 - a - b, "temp": rng.randint(20, 99),
                 "metal": rng.choice(["Co", "Ni", MARKUP])}
        rows.append(point | compute_outputs(point))
    return rows


def encode_csv(rows):
    return format_csv(rows).encode()


class ServerTest(LabTest):
    def start_server(self, *arguments):
        self.server = self.enterContext(Server(PROGRAM, self.directory, *arguments or ["s.yaml"]))

    def call_route(self, route, upload=None, **parameters):
        return self.server.call_route(route, upload, **parameters)

    def get_error(self, route, upload=None, **parameters):
        return self.call_route(route, upload, expected_status=400, **parameters)

    def list_trials(self):
        return self.call_route("changes")["trials"]

    def create_mixture_study(self):
        self.write_config(**MIXTURE_KEYS)
        self.tell(make_mixture_rows(20))
