"""Accuracy and CPU time of the surrogates, against scikit-learn."""
