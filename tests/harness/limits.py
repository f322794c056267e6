"""Runs a command within limits of time and memory.

Memory is what the processes really hold, all together. A cap on address space would stop a JVM from
starting. A JVM whose -Xmx is within the limit enforces it itself, on its heap, and is not counted.
Windows has neither sessions nor wait4, so there only the time is measured.
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

if sys.platform != "win32":
    import resource

WINDOWS = sys.platform == "win32"

# The seconds between two looks at a command's memory. They double from the first to the longest.
FIRST_PAUSE = 0.01
LONGEST_PAUSE = 0.1

HEAP_OPTION = re.compile(r"-Xmx(?P<size>[0-9]+)(?P<unit>[kmgKMG]?)")
MEGABYTES_IN_UNIT = {"": 2**-20, "k": 2**-10, "m": 1, "g": 2**10}
MEGABYTES_IN_MAXRSS_UNIT = 2**-20 if sys.platform == "darwin" else 2**-10


class Measurement(NamedTuple):
    """How a command ended, how long it took, and the most memory that it held."""

    status: int
    seconds: float
    megabytes: float


def limits_its_heap(argv: Sequence[str], megabytes: float) -> bool:
    """Whether the command is a JVM whose last -Xmx option is at most this many megabytes."""
    options = [match for match in map(HEAP_OPTION.fullmatch, argv) if match]
    if not options or Path(argv[0]).stem != "java":
        return False
    size, unit = options[-1].groups()
    return int(size) * MEGABYTES_IN_UNIT[unit.lower()] <= megabytes


def pids_in(session: int) -> Iterator[int]:
    """The processes of a session. Needs /proc."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # The process may have just ended.
            if os.getsid(int(folder.name)) == session:
                yield int(folder.name)


def processes_in(session: int) -> Iterator[tuple[list[str], float]]:
    """Each process's command, and its megabytes with shared pages divided up. Needs /proc."""
    for pid in pids_in(session):
        with suppress(OSError):
            argv = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
            kilobytes = re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
            if kilobytes:
                yield argv, int(kilobytes[1]) / 2**10


def kill_session(session: int) -> None:
    """Kill the session's first process group and, where there is a /proc, all its other processes.

    Some commands, such as timeout, start a process group of their own.
    """
    with suppress(OSError):
        os.killpg(session, signal.SIGKILL)
    killed: set[int] = set()
    # A process may start another just before it is killed, so look until no new one shows.
    while new := set(pids_in(session)) - killed:
        for pid in new:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= new


def measure(
    argv: Sequence[str],
    seconds: float,
    megabytes: float,
    must_stop: Callable[[], bool] = lambda: False,
    **options: Any,
) -> Measurement:
    """Run the command, with these options of Popen. A limit, or must_stop(), kills it."""
    if WINDOWS:
        return measure_time(argv, seconds, must_stop, **options)
    return measure_session(argv, seconds, megabytes, must_stop, **options)


def measure_time(
    argv: Sequence[str], seconds: float, must_stop: Callable[[], bool], **options: Any
) -> Measurement:
    """measure() for Windows, where the megabytes are given as 0."""
    start = time.perf_counter()
    child = subprocess.Popen(argv, **options)
    try:
        while child.poll() is None and time.perf_counter() - start <= seconds and not must_stop():
            time.sleep(0.005)
        elapsed = time.perf_counter() - start
    finally:
        if child.poll() is None:
            # The command may be a launcher, as py.exe is. taskkill ends its children too.
            taskkill = ["taskkill", "/F", "/T", "/PID", str(child.pid)]
            with suppress(OSError):
                subprocess.run(taskkill, capture_output=True)
            child.kill()
    return Measurement(child.wait(), elapsed, 0)


def measure_session(
    argv: Sequence[str],
    seconds: float,
    megabytes: float,
    must_stop: Callable[[], bool],
    **options: Any,
) -> Measurement:
    """measure() for POSIX, where a session of its own holds all that the command starts."""
    start, ended, peak = time.perf_counter(), threading.Event(), 0.0
    has_limited_jvm = limits_its_heap(argv, megabytes)
    child = subprocess.Popen(argv, start_new_session=True, **options)

    def watch() -> None:
        nonlocal peak, has_limited_jvm
        pause = FIRST_PAUSE
        while not ended.wait(pause):
            held = 0.0
            for command, size in processes_in(child.pid):
                if limits_its_heap(command, megabytes):
                    has_limited_jvm = True
                else:
                    held += size
            peak = max(peak, held)
            if time.perf_counter() - start > seconds or peak > megabytes or must_stop():
                kill_session(child.pid)
            pause = min(2 * pause, LONGEST_PAUSE)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
    finally:
        ended.set()
        kill_session(child.pid)
    watcher.join()
    child.returncode = os.waitstatus_to_exitcode(status)
    # The system's own record sees a peak between two looks. But a child's record starts from its
    # parent's, so it speaks of the child only where it is the higher of the two.
    own_record = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if usage.ru_maxrss > own_record and not has_limited_jvm:
        peak = max(peak, usage.ru_maxrss * MEGABYTES_IN_MAXRSS_UNIT)
    return Measurement(child.returncode, elapsed, peak)


def run_within(
    argv: Sequence[str], seconds: float, megabytes: float, **options: Any
) -> tuple[float, str | None]:
    """The seconds taken, and why the command failed: None if it ended well, within the limits.

    The options are those of measure().
    """
    try:
        status, elapsed, peak = measure(argv, seconds, megabytes, **options)
    except OSError as error:
        return 0, f"cannot run {argv[0]}: {error.strerror}"
    if elapsed > seconds:
        return elapsed, f"took over {seconds:g} s"
    if peak > megabytes:
        return elapsed, f"took over {megabytes:g} MB"
    if status:
        return elapsed, f"exit status {status}, after {elapsed:.2f} s"
    return elapsed, None
