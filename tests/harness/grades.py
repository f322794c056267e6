"""Grades one program on one job: each case's result, and what to tell the student."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import diagnosis, submissions
from harness.cases import Case
from harness.faults import Fault
from harness.grader import Command, Limits, Result, failures_in, run_cases

# Is told each Result as soon as it is known, with the command as a person would type it.
Listener = Callable[[Result, Sequence[str]], None]


@dataclass(frozen=True)
class Grade:
    """How a program did on one job."""

    results: Sequence[Result]
    remarks: Sequence[str] = ()  # Which file was graded, or why none could be.
    diagnoses: Sequence[str] = ()
    advice: str | None = None  # What to do about failures that have no diagnosis.

    @property
    def passed(self) -> int:
        """The number of cases passed."""
        return len(self.results) - len(failures_in(self.results))

    def closing_lines(self) -> list[str]:
        """What to tell the student after the verdicts."""
        if self.advice:
            return [*self.remarks, self.advice]
        return [*self.remarks, *(f"Diagnosis: {sentence}" for sentence in self.diagnoses)]


def ignore(result: Result, typed: Sequence[str]) -> None:
    """The Listener that does nothing."""


def grade_command(
    command: Command, cases: Sequence[Case], listen: Listener = ignore, remarks: Sequence[str] = ()
) -> Grade:
    """Run the command on one job's cases, and diagnose its failures."""
    results = []
    for result in run_cases(command.run, cases):
        listen(result, command.typed or command.argv)
        results.append(result)
    diagnoses = diagnosis.diagnose(results, command.run)
    if failures_in(results) and not diagnoses:
        return Grade(results, remarks, advice=diagnosis.general_advice(results))
    return Grade(results, remarks, diagnoses)


def grade_submission(
    folder: Path, limits: Limits, cases: Sequence[Case], listen: Listener = ignore
) -> Grade:
    """Find the program in the folder and grade it. If it cannot be run, each case fails unrun."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            command, remarks = submissions.program_in(folder, cases[0].job, limits, Path(scratch))
        except Fault as fault:
            reason = str(fault)
        except OSError as error:
            reason = f"It cannot be read: {error}"
        else:
            return grade_command(command, cases, listen, remarks)
    results = [Result(case, None, Fault("not run"), was_run=False) for case in cases]
    for result in results:
        listen(result, [])
    return Grade(results, remarks=[reason])
