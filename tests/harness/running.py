"""Runs a program on the cases of one job, and judges each output."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from harness import output_rules, rounding
from harness.cases import Case
from harness.environment import JAVA_NOTICE, english_environment
from harness.errors import Fault
from harness.limits import run_within

# After this many time-outs in a row, the remaining cases fail unrun.
MOST_TIME_OUTS = 3

# A program that prints in an endless loop must not fill the disk or the harness's memory. It may
# print some spare bytes, and more for each value of the input than any report needs.
SPARE_BYTES = 2**22
BYTES_PER_VALUE = 1000
# The line of standard error that is shown is cut after this many characters.
LONGEST_CAUSE = 200


@dataclass(frozen=True)
class Limits:
    """What one run may take."""

    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Result:
    """How a case went."""

    case: Case
    output: str | None  # None if the run did not end well.
    fault: Fault | None  # None if the case passed.
    seconds: float = 0
    timed_out: bool = False
    was_run: bool = True


def failures_in(results: Sequence[Result]) -> list[Result]:
    """The results of the cases that failed."""
    return [result for result in results if result.fault]


# Runs a program on a case, with the file at the path as its input.
Runner = Callable[[Case, Path], Result]


@dataclass(frozen=True)
class Command:
    """A program to grade, and the folder that it runs in: by default the current one."""

    argv: Sequence[str]
    limits: Limits
    folder: Path | None = None
    typed: Sequence[str] = ()  # What a person would type, where argv is the harness's own.

    def run(self, case: Case, path: Path) -> Result:
        """Run the program on a case, with the file at the path as its input."""
        if case.wants_report:
            argv, source = [*self.argv, case.argument], path
        else:
            argv, source = [*self.argv, path.as_posix(), case.argument], Path(os.devnull)
        limits, most_bytes = self.limits, SPARE_BYTES + BYTES_PER_VALUE * case.size
        with source.open("rb") as stdin, scratch_file() as stdout, scratch_file() as stderr:

            def prints_too_much() -> bool:
                """Whether the output is over its limit. Standard error has none, and is emptied."""
                if size_of(stderr) > most_bytes:
                    stderr.seek(0)
                    stderr.truncate()
                return size_of(stdout) > most_bytes

            seconds, failure = run_within(
                argv,
                limits.seconds,
                limits.megabytes,
                must_stop=prints_too_much,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=self.folder,
                env=english_environment(),
            )
            if size_of(stdout) > most_bytes:
                failure = f"printed over {most_bytes // 2**20} MB"
            if not failure:
                return judge(case, last_text(stdout, most_bytes), seconds)
            cause = last_real_line(last_text(stderr, SPARE_BYTES))
        if cause:
            failure += f": {cause}"
        return Result(case, None, Fault(failure), seconds, timed_out=seconds > limits.seconds)


def scratch_file() -> IO[bytes]:
    """A temporary file with no buffer, whose position is shared with the process that writes it."""
    return tempfile.TemporaryFile("w+b", buffering=0)


def size_of(stream: IO[bytes]) -> int:
    """The bytes in a file that another process writes."""
    return os.fstat(stream.fileno()).st_size


def last_text(stream: IO[bytes], most_bytes: int) -> str:
    """The text in a binary file. Of a file with more than most_bytes, only the end."""
    stream.seek(max(0, size_of(stream) - most_bytes))
    return stream.read(most_bytes).decode(errors="replace")


def last_real_line(errors: str) -> str:
    """The line of standard error that most likely says why a program crashed; "" if there is none.

    Python, Java and others indent their stack frames, quoted code and markers, but not the error.
    """
    lines = [line for line in errors.splitlines() if any(map(str.isalpha, line))]
    lines = [line for line in lines if not line.startswith(JAVA_NOTICE)]
    unindented = [line for line in lines if not line[0].isspace()]
    named = [line for line in unindented if "Error" in line or "Exception" in line]
    for candidates in (named, unindented, lines):
        if candidates:
            line = candidates[-1].strip()[:LONGEST_CAUSE]
            return "".join(letter if letter.isprintable() else " " for letter in line)
    return ""


def judge(case: Case, output: str, seconds: float = 0) -> Result:
    """The Result of a run that ended well, with this output."""
    try:
        if case.wants_report:
            k, is_ours = int(case.argument), not case.is_instructors
            output_rules.check_report(output, case.best, case.job, case.points, k, is_ours)
        else:
            output_rules.check_ids(output, case.ids)
    except Fault as fault:
        if not differs_by_rounding(case, output):
            return Result(case, output, fault, seconds)
    return Result(case, output, None, seconds)


def differs_by_rounding(case: Case, output: str) -> bool:
    """Whether the output has ids that other right arithmetic gives."""
    if case.wants_report or not case.is_instructors:
        return False
    return rounding.are_possible(
        output_rules.ids_in(output) or [], case.job, case.points, case.argument
    )


def run_on_files(run: Runner, case: Case, files: dict[str, bytes]) -> Result:
    """Run a case in a new folder of these files, by name. The first one is the input.

    Any account may read them, as the command may run the program under another one.
    """
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        paths = [Path(scratch).resolve() / name for name in files]
        for path in paths:
            path.write_bytes(files[path.name])
            path.chmod(0o644)
        return run(case, paths[0])


def run_on_copy(run: Runner, case: Case, content: bytes) -> Result:
    """Run a case on a file of this content. Neither its name nor its folder tells the answer."""
    return run_on_files(run, case, {f"input{case.input.suffix}": content})


def run_cases(run: Runner, cases: Sequence[Case]) -> Iterator[Result]:
    """Each case's Result, as soon as it is known."""
    time_outs = 0
    for case in cases:
        if time_outs == MOST_TIME_OUTS:
            fault = Fault(f"not run, after {MOST_TIME_OUTS} time-outs in a row")
            yield Result(case, None, fault, was_run=False)
            continue
        result = run_on_copy(run, case, case.input.read_bytes())
        time_outs = time_outs + 1 if result.timed_out else 0
        yield result
