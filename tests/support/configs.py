"""Builders of configs and of their variables."""

REAL = {"name": "x", "type": "real", "min": 0, "max": 1}
LOSS = {"name": "y", "goal": "minimize"}

# Populations and initial designs are small, so that a short run reaches the surrogate.
SMALL_STRATEGIES = [
    "random", {"name": "ga", "population": 6}, {"name": "individual", "population": 6},
    {"name": "generation", "population": 6}, {"name": "bayes", "initial": 6},
    {"name": "auto", "initial": 6}]


def make_config(**keys):
    """Random search that minimises y over one real x. A value of None omits its key."""
    config = {"variables": [REAL], "outputs": [LOSS], "strategy": "random", "seed": 1,
              "budget": 10, **keys}
    return {key: value for key, value in config.items() if value is not None}


def make_integer(name, low, high):
    return {"name": name, "type": "integer", "min": low, "max": high}


def make_categorical(*values):
    return {"name": "c", "type": "categorical", "values": values}
