"""Finds the program in a student's folder, and makes it ready to run."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from harness import java
from harness.errors import Fault
from harness.running import Command, Limits

# A message lists at most this many files by name.
MOST_LISTED = 5


def usual_program(job: str) -> str:
    """The name of a job's program, unless the instructor gives another."""
    return "DBSCAN" if job == "dbscan" else "KMeans"


def program_in(
    folder: Path, program: str, limits: Limits, scratch: Path
) -> tuple[Command, list[str]]:
    """The command that runs the named program, and remarks on its choice. A Fault if there is none.

    Java is compiled in the scratch folder, so that the submission stays as it was handed in.
    """
    files = files_in(folder)
    source, *others = candidates(files, program)
    remarks = [f"Graded {source.as_posix()}, not {listed(others)}."] if others else []
    if source.suffix.lower() == ".py":
        argv = [sys.executable, "-B", str(folder.resolve() / source)]
        return Command(argv, limits, folder, typed=["python", source.as_posix()]), remarks
    try:
        class_path, name = java.build(folder, files, source, scratch)
    except Fault as fault:
        raise Fault(" ".join([*remarks, str(fault)])) from None
    argv = ["java", f"-Xmx{int(limits.megabytes)}M", "-cp", str(class_path), name]
    return Command(argv, limits, folder, typed=["java", name]), remarks


def entries_in(folder: Path) -> list[Path]:
    """The files and folders in a folder, but for hidden ones and those that macOS adds to a zip."""
    return sorted(path for path in folder.glob("[!.]*") if path.name != "__MACOSX")


def files_in(folder: Path) -> list[Path]:
    """The files among a folder's entries, at any depth, as paths from that folder."""
    files = []
    for entry in entries_in(folder):
        if entry.is_file():
            files.append(Path(entry.name))
        elif not entry.is_symlink():  # A link to a folder may lead in a circle.
            files += [entry.name / path for path in files_in(entry)]
    return files


def candidates(files: Sequence[Path], name: str) -> list[Path]:
    """The files NAME.java and NAME.py in any letter case, with the likeliest program first."""
    wanted = [f"{name}.java".lower(), f"{name}.py".lower()]
    found = [path for path in files if path.name.lower() in wanted]
    if not found:
        instead = f", only {listed(files)}" if files else ""
        raise Fault(f"There is no {name}.java or {name}.py{instead}.")
    return sorted(found, key=rank)


def rank(path: Path) -> tuple[int, int, str]:
    """Orders files by depth, and then Java before Python. All in a folder src is as deep as src."""
    depth = len(path.parts) - 1
    project_depth = path.parts.index("src") if "src" in path.parts else depth
    return project_depth, depth, path.suffix.lower()


def listed(paths: Sequence[Path]) -> str:
    """The first few paths, with commas between them, and how many more there are."""
    names = ", ".join(path.as_posix() for path in paths[:MOST_LISTED])
    if len(paths) > MOST_LISTED:
        return f"{names} and {len(paths) - MOST_LISTED} more"
    return names
