"""Run a command within limits of time and memory: measure.py SECONDS MEGABYTES COMMAND...

Memory is what the process really holds. A cap on address space would stop a JVM from starting.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def resident_megabytes(pid):
    """0 where the system has no /proc. The peak is then checked only at the end."""
    with suppress(OSError, IndexError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
    return 0


def measure(argv, seconds, megabytes, **streams):
    """The exit status, seconds and peak megabytes. A process past a limit is killed."""
    start, ended = time.perf_counter(), threading.Event()
    child = subprocess.Popen(argv, start_new_session=True, **streams)

    def kill():
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)

    def watch():
        while not ended.wait(0.05):
            if time.perf_counter() - start > seconds or resident_megabytes(child.pid) > megabytes:
                kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    finally:
        ended.set()
        kill()
    child.returncode = os.waitstatus_to_exitcode(status)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return child.returncode, time.perf_counter() - start, peak


def main():
    seconds, megabytes = map(float, sys.argv[1:3])
    try:
        status, elapsed, peak = measure(sys.argv[3:], seconds, megabytes)
    except OSError as error:
        sys.exit(f"cannot run {sys.argv[3]}: {error.strerror}")
    if elapsed > seconds:
        sys.exit(f"took over {seconds:g} s")
    if peak > megabytes:
        sys.exit(f"took over {megabytes:g} MB")
    if status:
        sys.exit(f"exit status {status}")


if __name__ == "__main__":
    main()
