"""The harness as a command: its arguments, its settings, and the verdicts that it prints."""

from __future__ import annotations

import io
import math
import os
import shutil
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import reference
from harness import class_csv, results_json
from harness.answers import ROOT
from harness.cases import ROUNDING_FOLDER, STUDENT_FOLDERS, Case, find_cases
from harness.errors import SetupError
from harness.grading import Grade, grade_command, grade_submission
from harness.running import Command, Limits, Result
from harness.usage import USAGE

# How this project's scripts do each job. The seed makes their grade the same every time.
OUR_COMMANDS = {
    "kmeans": ["kmeans.py"],
    "dbscan": ["dbscan.py"],
    "forgy": ["kmeans.py", "--seed", "1"],
    "restarts": ["kmeans.py", "--seed", "1", "--restarts", "10"],
    "gap": ["kmeans.py", "--seed", "1", "--gap"],
}


def our_command(job: str) -> list[str]:
    """The command with which this project's scripts do the job."""
    script, *options = OUR_COMMANDS[job]
    return [Path(sys.executable).as_posix(), (ROOT / script).as_posix(), *options]


def limit(name: str, default: float) -> float:
    """A limit from the environment."""
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise SetupError(f"{name} must be a number above 0")
    return value


def programs_in(argument: str | None) -> dict[str, str]:
    """Each job in an argument such as "forgy,gap=GapKMeans", with its program's name or ""."""
    programs = {}
    for entry in argument.split(",") if argument else []:
        job, _, program = entry.partition("=")
        if job not in reference.JOBS:
            raise SetupError(USAGE.rstrip())
        programs[job] = program.removesuffix(".java").removesuffix(".py")
    return programs


def cases_by_job(named_jobs: Sequence[str], for_our_scripts: bool) -> dict[str, list[Case]]:
    """The cases of each job: the instructor's if CASES is set, or else this project's.

    A job that is named must have cases. Where none is named, all that have cases are taken.
    """
    instructors_folder = os.environ.get("CASES")
    if instructors_folder:
        folders = [Path(instructors_folder)]
    elif for_our_scripts:
        folders = [*STUDENT_FOLDERS, ROUNDING_FOLDER]
    else:
        folders = STUDENT_FOLDERS
    jobs = named_jobs or reference.JOBS
    cases = {job: find_cases(job, folders, bool(instructors_folder)) for job in jobs}
    lacking = [job for job in cases if not cases[job]]
    if lacking and (named_jobs or lacking == jobs):
        job = lacking[0] if named_jobs else "JOB"
        output = f"NAME.{job}-{'EPS' if job == 'dbscan' else 'K'}.out"
        raise SetupError(f"no cases in {folders[0]}: each is NAME.txt with {output}")
    return {job: found for job, found in cases.items() if found}


def print_verdict(result: Result, typed: Sequence[str]) -> None:
    """Print how one case went. typed is the program's command, as a person would type it."""
    if not result.fault:
        print(f"ok    {result.case.name} ({result.seconds:.2f} s)")
        return
    print(f"FAIL  {result.case.name}: {result.fault}")
    if result.was_run:
        print(f"      to repeat: {result.case.repeat_line(typed)}")


def grade_class(
    folder: Path, programs: dict[str, str], argv: Sequence[str], limits: Limits
) -> None:
    """Grade each submission in the folder on one job."""
    if len(programs) != 1:
        raise SetupError(f"CLASS needs a JOB, and takes just one of {', '.join(reference.JOBS)}")
    [(job, cases)] = cases_by_job(list(programs), for_our_scripts=False).items()
    class_csv.print_grades(folder, programs[job], cases, argv, limits)


def grade_program(
    programs: dict[str, str], argv: Sequence[str], limits: Limits, is_submission: bool
) -> list[Grade]:
    """Grade one program on the jobs, and print the verdicts.

    With no argv, the program is the submission in the current folder, or else this project's.
    """
    grades = []
    for job, cases in cases_by_job(list(programs), not argv and not is_submission).items():
        if is_submission and not argv:
            grade = grade_submission(Path(), programs[job], limits, cases, print_verdict)
        else:
            grade = grade_command(Command(argv or our_command(job), limits), cases, print_verdict)
        for line in grade.closing_lines():
            print(line)
        grades.append(grade)
    return grades


def main(jobs: str | None = None, *argv: str) -> int:
    """Grade a program or a class, and return the exit status."""
    if jobs in ("-h", "--help"):
        print(USAGE, end="")
        return 0
    limits = Limits(limit("LIMIT_SECONDS", 20), limit("LIMIT_MB", 1024))
    class_folder, results_file = os.environ.get("CLASS"), os.environ.get("RESULTS")
    programs = programs_in(jobs)
    names_a_program = any(programs.values())
    if names_a_program and argv:
        raise SetupError("give either JOB=PROGRAM or a COMMAND, not both")
    if results_file and (class_folder or not jobs):
        raise SetupError("RESULTS is for one submission: give it a JOB, and no CLASS")
    if class_folder:
        grade_class(Path(class_folder), programs, argv, limits)
        return 0

    # With RESULTS, the command may be a file that a student failed to hand in. That gets a grade.
    if argv and not results_file and not shutil.which(argv[0]):
        raise SetupError(f"cannot run {argv[0]}: check its name, and put no quotes around COMMAND")
    grades = grade_program(programs, argv, limits, bool(results_file) or names_a_program)
    passed = sum(grade.passed for grade in grades)
    failed = sum(len(grade.results) for grade in grades) - passed
    print(f"{passed} passed, {failed} failed")
    if results_file:
        results_json.write_results(Path(results_file), grades)
    return 1 if failed else 0


def launch() -> None:
    """Run main() on the command's arguments, and end the process."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A verdict or a name may hold any character, and a POSIX shell reads it, on Windows too.
        sys.stdout.reconfigure(
            encoding="utf-8", errors="backslashreplace", newline="\n", line_buffering=True
        )
    # Ending by an exception lets limits.py stop the program that is being graded.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(1)  # A normal exit would try the closed pipe again, and complain.
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
