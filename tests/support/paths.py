"""Paths of the checkout and of the program under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
PROGRAM = os.path.abspath(os.environ["GASURR"])
