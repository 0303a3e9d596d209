"""What a strategy's `propose` method receives. docs/plugins.md describes each member."""

import json
from array import array
from collections.abc import Iterable, Sequence
from ctypes import c_double
from typing import Any, NamedTuple

from ._plugin_tables import CSearchTrial
from ._values import encode_state

Vector = Sequence[float]
_TYPE_NAMES = ("real", "integer", "ordinal", "categorical", "permutation")
_STATE_NAMES = ("pending", "done", "failed")
_WORD_SIZE = array("I").itemsize  # the stored state is JSON, with one word in each double


class SearchTrial(NamedTuple):
    id: int
    state: str
    feasible: bool
    x: list[float]
    fitness: list[float]  # of each objective; higher is better
    outputs: list[float]


class Search:
    """One call of `propose`. A point has a coordinate in [0, 1] for each variable."""

    def __init__(self, pointer: Any, options: dict[str, Any]) -> None:
        self._pointer = pointer
        view = self._view = pointer[0]
        self.variable_count: int = view.variable_count
        self.types = [_TYPE_NAMES[index] for index in view.types[:view.variable_count]]
        self.level_counts: list[int] = view.level_counts[:view.variable_count]
        self.objective_count: int = view.objective_count
        self.trial_count: int = view.trial_count
        self.budget: int = view.budget
        self.requested_count: int = view.requested_count
        self.population: list[int] = view.population[:view.population_count]
        self.options = options
        stored = array("I", map(int, view.state[:view.state_count])).tobytes()
        self.state: dict[str, Any] = json.loads(stored or "{}")

    def get_trial(self, trial_id: int) -> SearchTrial:
        if not 0 <= trial_id < self.trial_count:
            raise IndexError(f"trial_id is {trial_id}; expected 0 to {self.trial_count - 1}")
        x, trial = self._allocate_point(), CSearchTrial()
        self._call("get_trial", trial_id, x, trial)
        return SearchTrial(trial_id, _STATE_NAMES[trial.state], trial.feasible, x[:],
                           trial.fitness[:self.objective_count],
                           trial.outputs[:self._view.output_count])

    def decode_point(self, x: Vector) -> list[float]:
        """The variables' values; for a variable with labels, the index of one, or a permutation's
        code."""
        return self._call_for_point("decode_point", self._pack_points([x])[1])

    def draw_uniform(self) -> float:
        return float(self._call("draw_uniform"))

    def draw_normal(self) -> float:
        return float(self._call("draw_normal"))

    def sample_point(self) -> list[float]:
        return self._call_for_point("sample_point")

    def create_offspring(self, parents: Iterable[Vector] = ()) -> list[float]:
        """One child of `parents`, sorted best first, or else of the population."""
        return self._call_for_point("create_offspring", *self._pack_points(parents))

    def predict(self, points: Iterable[Vector],
                objective: int = 0) -> tuple[list[float], list[float]]:
        """The posterior mean and standard deviation of one objective's fitness."""
        count, packed = self._pack_points(points)
        mean, sd = (c_double * count)(), (c_double * count)()
        self._call("predict", objective, count, packed, mean, sd)
        return mean[:], sd[:]

    def score_points(self, points: Iterable[Vector]) -> list[float]:
        """The acquisition function; -inf at a point that add_point() would reject."""
        count, packed = self._pack_points(points)
        scores = (c_double * count)()
        self._call("score_points", count, packed, scores)
        return scores[:]

    def add_point(self, x: Vector) -> bool:
        """Rounds, repairs and proposes `x`. False if it is not new or cannot be repaired."""
        return bool(self._call("add_point", self._pack_points([x])[1]))

    def _save_state(self) -> None:
        text = encode_state(self.state)
        words = array("I", text + b" " * (-len(text) % _WORD_SIZE))
        if self._call("resize_state", len(words)):
            for index, word in enumerate(words):
                self._view.state[index] = word

    def _invalidate(self) -> None:
        self._pointer = None

    def _call(self, function: str, *arguments: object) -> Any:
        if self._pointer is None:
            raise RuntimeError("a Search is valid only during the call of propose that received it")
        return getattr(self._view, function)(self._pointer, *arguments)

    def _allocate_point(self) -> Any:
        return (c_double * self.variable_count)()

    def _call_for_point(self, function: str, *arguments: object) -> list[float]:
        x = self._allocate_point()
        self._call(function, *arguments, x)
        return list(x[:])

    def _pack_points(self, points: Iterable[Vector]) -> tuple[int, Any]:
        values = array("d")
        for x in points:
            if len(x) != self.variable_count:
                raise ValueError(f"invalid point with {len(x)} coordinates; "
                                 f"expected {self.variable_count}")
            values.extend(iter(x))
        return len(values) // self.variable_count, (c_double * len(values)).from_buffer(values)
