"""Writes generated inputs, and prints the commands that write the right outputs beside them."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Input(NamedTuple):
    """An input file, and the K or EPS with which each job is run on it."""

    name: str
    lines: Iterable[str]
    arguments: dict[str, str]


def write_cases(inputs: Iterable[Input], usage: str | None) -> None:
    """Write the inputs into the folder that the command line names."""
    if len(sys.argv) != 2:
        sys.exit(usage)
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, lines, arguments in inputs:
        source = folder / f"{name}.txt"
        # Bytes keep LF at the ends of the lines, on any system.
        source.write_bytes("".join(f"{line}\n" for line in lines).encode())
        for job, argument in arguments.items():
            expected = folder / f"{name}.{job}-{argument}.out"
            command = ["python", "tests/reference.py", job, source.as_posix(), argument]
            print(shlex.join(command), ">", shlex.quote(expected.as_posix()))
