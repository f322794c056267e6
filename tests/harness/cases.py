"""Finds the cases in a folder, and checks them before any program is run.

A case is an input NAME.txt or NAME.dat, and a right output NAME.JOB-ARGUMENT.out beside it.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import reference
from harness import answers, output_rules, rounding
from harness.answers import ROOT
from harness.errors import Fault, SetupError
from harness.output_rules import Best, ids_in
from reference import Points

STUDENT_FOLDERS = [ROOT / "data/cases/first-assignment", ROOT / "data/cases/second-assignment"]
# These cases ask for the very arithmetic of reference.py, so they are no part of a student's grade.
ROUNDING_FOLDER = ROOT / "data/cases/rounding"

OUTPUT_NAME = re.compile(rf"(?P<input>.+)\.(?P<job>{'|'.join(reference.JOBS)})-(?P<argument>.+)")
INPUT_SUFFIXES = [".txt", ".dat"]


@dataclass(frozen=True)
class Case:
    """One run to grade."""

    name: str  # NAME.JOB-ARGUMENT
    job: str
    argument: str  # K or EPS, as the command gets it.
    input: Path
    points: Points
    ids: list[int]  # The expected ids. Empty where the program prints a report.
    best: Best | None  # What a report must reach, in the jobs restarts and gap.
    is_instructors: bool  # If so, rounding may decide the ids.

    @property
    def wants_report(self) -> bool:
        """Whether the program reads standard input and prints a report, in place of ids."""
        return self.job in reference.RANDOM_JOBS

    @property
    def size(self) -> int:
        """The number of values in the input."""
        return len(self.points) * len(self.points[0])

    @property
    def is_small(self) -> bool:
        """Whether the loops of reference.py are quick enough for the input."""
        return self.size <= answers.MOST_VALUES

    def repeat_line(self, command: Sequence[str]) -> str:
        """What to type to repeat the run."""
        path = short_path(self.input)
        if self.wants_report:
            return f"{shlex.join([*command, self.argument])} < {shlex.quote(path)}"
        return shlex.join([*command, path, self.argument])

    def trace_line(self) -> str:
        """What to type to see the steps of a right program."""
        script, path = short_path(ROOT / "tests/reference.py"), short_path(self.input)
        return shlex.join(["python", script, self.job, path, self.argument, "--trace"])


def short_path(path: Path) -> str:
    """The path as a person would type it: from the current folder, if it is inside that."""
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_posix()


def find_cases(job: str, folders: Sequence[Path], is_instructors: bool = False) -> list[Case]:
    """The job's cases, from the smallest up."""
    cases = []
    for folder in folders:
        for path in sorted(folder.glob("[!.]*.[oO][uU][tT]")):
            parts = OUTPUT_NAME.fullmatch(path.stem)
            if not parts:
                jobs = ", ".join(reference.JOBS)
                raise SetupError(f"{path} names no job: call it NAME.JOB-K.out, for one of {jobs}")
            if parts["job"] == job:
                source = input_of(path, parts["input"])
                cases.append(read_case(source, path, job, parts["argument"], is_instructors))
    return sorted(cases, key=lambda case: case.size)


def input_of(output: Path, name: str) -> Path:
    """The input of this name that lies beside the expected output."""
    candidates = [output.with_name(name + suffix) for suffix in INPUT_SUFFIXES]
    for path in candidates:
        if path.is_file():
            return path
    raise SetupError(f"{output} has no input: add {' or '.join(map(str, candidates))}")


def read_case(source: Path, output: Path, job: str, argument: str, is_instructors: bool) -> Case:
    """The case of this input and expected output, once they are known to fit each other."""
    try:
        points = reference.read(source)
    except ValueError as error:
        raise SetupError(f"{source}: {error}") from None
    expected = output.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if job in reference.RANDOM_JOBS:
            ids, best = [], checked_best(expected, job, points, argument, is_instructors)
        else:
            ids, best = checked_ids(expected, job, points, argument), None
    except (ValueError, Fault) as error:
        raise SetupError(f"{output} does not fit its input: {error}") from None
    return Case(output.stem, job, argument, source, points, ids, best, is_instructors)


def checked_ids(expected: str, job: str, points: Points, argument: str) -> list[int]:
    """The ids in an expected output. A ValueError if no right program gives them."""
    right = answers.right_ids(job, points, argument)
    ids = ids_in(expected) or []
    if len(ids) != len(points):
        raise ValueError(f"it must be {len(points)} lines of UTF-8, each with one id")
    if right and ids != right and not rounding.are_possible(ids, job, points, argument):
        row = next(row for row in range(len(ids)) if ids[row] != right[row])
        raise ValueError(f"line {row + 1} has the id {ids[row]}, but the right one is {right[row]}")
    return ids


def checked_best(
    expected: str, job: str, points: Points, argument: str, is_instructors: bool
) -> Best | None:
    """What an expected report reaches. A ValueError or a Fault if the report is wrong."""
    k = reference.k_in(argument, points)
    if job == "forgy":  # Forgy has no one right answer, so its expected output is not used.
        return None
    best = output_rules.best_in(expected, job, points, k)
    # In this project's own cases, the number of blobs is known from how they were made.
    if job == "gap" and is_instructors:
        answers.check_gap(points, k, best.k)
    return best
