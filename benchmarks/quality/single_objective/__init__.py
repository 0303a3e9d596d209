"""The single-objective problems that `auto` is tuned on."""
