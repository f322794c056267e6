"""Starts the harness. autograde.sh runs this folder, once it has checked the Python's version."""

import sys
from pathlib import Path

# Python puts this folder first on the path. The package and reference.py are found one level up,
# and this project's scripts two levels up.
tests_folder = Path(__file__).resolve().parent.parent
sys.path[:1] = [str(tests_folder), str(tests_folder.parent)]

from harness.command_line import launch

launch()
