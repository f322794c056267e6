"""Grades one program on one job: each case's result, and what to tell the student."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import diagnosis, submissions
from harness.cases import Case
from harness.errors import Fault
from harness.running import Command, Limits, Result, failures_in, run_cases

# Is told each Result as soon as it is known, with the command as a person would type it.
Listener = Callable[[Result, Sequence[str]], None]


@dataclass(frozen=True)
class Grade:
    """How a program did on one job."""

    results: Sequence[Result]
    remarks: Sequence[str] = ()  # Which file was graded, or why none could be.
    diagnoses: Sequence[str] = ()

    @property
    def passed(self) -> int:
        """The number of cases passed."""
        return len(self.results) - len(failures_in(self.results))

    @property
    def needs_advice(self) -> bool:
        """Whether the program was run and failed, for no reason that is known."""
        return not self.diagnoses and any(result.was_run for result in failures_in(self.results))

    def closing_lines(self, has_cases: bool = True) -> list[str]:
        """What to say after the verdicts, to a reader who has the cases' files or who has not."""
        if self.needs_advice:
            return [*self.remarks, diagnosis.general_advice(self.results, has_cases)]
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
    return Grade(results, remarks, diagnosis.diagnose(results, command.run))


def grade_submission(
    folder: Path, program: str, limits: Limits, cases: Sequence[Case], listen: Listener = ignore
) -> Grade:
    """Find the program in the folder and grade it. If it cannot be run, each case fails unrun.

    The program is a file's name without .java or .py, or "" for the job's usual one.
    """
    program = program or submissions.usual_program(cases[0].job)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            command, remarks = submissions.program_in(folder, program, limits, Path(scratch))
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
