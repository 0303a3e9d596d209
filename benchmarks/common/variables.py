"""Builders of a config's variables, and their translation for Optuna."""

from collections.abc import Iterable
from typing import Any

Variable = dict[str, Any]


def make_real(name: str, low: float = 0, high: float = 1, **keys: Any) -> Variable:
    return {"name": name, "type": "real", "min": low, "max": high, **keys}


def make_reals(count: int, low: float = 0, high: float = 1) -> list[Variable]:
    """Returns x0, x1, and so on."""
    return [make_real(f"x{i}", low, high) for i in range(count)]


def make_integer(name: str, low: int, high: int) -> Variable:
    return {"name": name, "type": "integer", "min": low, "max": high}


def make_categorical(name: str, values: Iterable[str], **keys: Any) -> Variable:
    return {"name": name, "type": "categorical", "values": list(values), **keys}


def suggest_point(trial: Any, variables: list[Variable]) -> dict[str, Any]:
    """Asks an Optuna trial for a value of each variable."""
    def suggest_value(variable: Variable) -> Any:
        if "values" in variable:
            return trial.suggest_categorical(variable["name"], variable["values"])
        bounds = variable["name"], variable["min"], variable["max"]
        if variable["type"] == "integer":
            return trial.suggest_int(*bounds)
        return trial.suggest_float(*bounds, step=variable.get("step"),
                                   log=variable.get("scale") == "log")

    return {variable["name"]: suggest_value(variable) for variable in variables}
