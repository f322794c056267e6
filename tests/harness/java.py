"""Compiles a student's Java program, and as few of the files around it as it can."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.environment import english_environment
from harness.errors import Fault, SetupError

COMPILE_SECONDS = 120
# javac stops at the first error, and runs none of the submission's code.
JAVAC = ["javac", "-nowarn", "-proc:none", "-Xmaxerrs", "1", "-encoding", "UTF-8"]


def build(folder: Path, files: Sequence[Path], source: Path, scratch: Path) -> tuple[Path, str]:
    """Compile the source, one of the folder's files. Return the class path and the main class."""
    if not shutil.which("javac") or not shutil.which("java"):
        raise SetupError(f"{folder / source} is Java, but javac or java is missing: install a JDK")
    # Eclipse adds module-info.java to a new project. A program on the class path has no use for it.
    java_files = [
        path for path in files if path.suffix.lower() == ".java" and path.stem != "module-info"
    ]
    copies, classes = scratch / "sources", scratch / "classes"
    classes.mkdir()
    for path in java_files:
        copy_as_utf8(folder / path, copies / path)
    beside = [path for path in java_files if path.parent == source.parent and path != source]
    compile_program(copies, source, beside, classes)
    return classes, main_class(classes, source.stem)


def copy_as_utf8(source: Path, target: Path) -> None:
    """Copy a Java file. An accent in another encoding becomes _, which is valid even in a name."""
    text = source.read_text(encoding="utf-8-sig", errors="replace")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text.replace("\N{REPLACEMENT CHARACTER}", "_"), encoding="utf-8")


def compile_program(folder: Path, source: Path, beside: Sequence[Path], classes: Path) -> None:
    """Compile the source and what it uses, or raise a Fault with the compiler's error.

    By itself, javac finds a class only in a file of that class's name. So where the source alone
    fails, the files beside it are added, and those of them that do not compile are taken out again.
    """
    error = javac_error(folder, [source], classes)
    added = list(beside)
    while error and beside:
        error = javac_error(folder, [source, *added], classes)
        broken = [path for path in added if error and error.startswith(f"{path}:")]
        if not broken:
            break
        added.remove(broken[0])
    if error:
        left_out = [path.name for path in beside if path not in added]
        remark = f" (nor does {', '.join(left_out)})" if left_out else ""
        raise Fault(f"It does not compile{remark}: {error}")


def javac_error(folder: Path, sources: Sequence[Path], classes: Path) -> str | None:
    """Compile sources that lie together, given from the folder. Return the first error, if any."""
    # In a package, the other classes are found from one of the folders above the source.
    source_path = os.pathsep.join(map(str, sources[0].parents))
    paths = ["-d", str(classes), "-cp", str(classes), "-sourcepath", source_path]
    argv = [*JAVAC, *paths, *map(str, sources)]
    try:
        done = subprocess.run(
            argv,
            cwd=folder,
            env=english_environment(),
            capture_output=True,
            timeout=COMPILE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"javac took over {COMPILE_SECONDS} s"
    if done.returncode == 0:
        return None
    for line in done.stderr.decode(errors="replace").splitlines():
        if "error" in line:
            return line.strip()
    return f"javac's exit status is {done.returncode}"


def main_class(classes: Path, name: str) -> str:
    """The full name, with its package, of the compiled class of this name in any letter case."""
    for path in sorted(classes.rglob("*.class")):
        if path.stem.lower() == name.lower():
            return ".".join(path.relative_to(classes).with_suffix("").parts)
    raise Fault(f"{name}.java has no class {name}.")
