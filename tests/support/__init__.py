"""Fixtures and helpers that the Python tests share. Meson puts tests/ on PYTHONPATH."""
