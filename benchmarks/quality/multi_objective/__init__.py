"""Multi-objective problems, against stored runs of Optuna."""
