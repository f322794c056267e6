"""Grades each submission of a class, and prints the grades as CSV."""

from __future__ import annotations

import csv
import sys
from collections.abc import Sequence
from pathlib import Path

from harness.cases import Case
from harness.errors import SetupError
from harness.grading import Grade, grade_command, grade_submission
from harness.running import Command, Limits, failures_in
from harness.submissions import entries_in

HEADER = "submission,passed,cases,diagnosis"
# A spreadsheet takes a cell that starts with one of these for a formula.
FORMULA_STARTS = ("=", "+", "-", "@")


def print_grades(
    class_folder: Path, program: str, cases: Sequence[Case], argv: Sequence[str], limits: Limits
) -> None:
    """Print a row for each subfolder. With no argv, each submission's program is looked for."""
    folders = []
    for path in entries_in(class_folder):
        if path.is_dir():
            folders.append(path)
        else:
            print(f"{path} is not graded: put each submission in a subfolder", file=sys.stderr)
    if not folders:
        raise SetupError(f"no submissions in {class_folder}: each is a folder of its own in there")
    print(HEADER)
    # All text is quoted, as a spreadsheet may split at semicolons, tabs or spaces too.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for folder in folders:
        if argv:
            grade = grade_command(Command(argv, limits, folder), cases)
        else:
            grade = grade_submission(folder, program, limits, cases)
        writer.writerow([as_text(folder.name), grade.passed, len(cases), as_text(comment(grade))])


def comment(grade: Grade) -> str:
    """The last cell of a row. Where there is no diagnosis, it gives the first failure."""
    if grade.needs_advice:
        first = failures_in(grade.results)[0]
        *remarks, advice = grade.closing_lines()
        return " ".join([*remarks, f"{first.case.name}: {first.fault}.", advice])
    return " ".join([*grade.remarks, *grade.diagnoses])


def as_text(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    if cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell
