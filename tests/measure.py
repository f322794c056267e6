"""Run a command within limits of time and memory: measure.py SECONDS MEGABYTES COMMAND...

The last line on standard error is the seconds taken, or the limit that was passed. Memory is what
the processes really hold, all together. A cap on address space would stop a JVM from starting.
"""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path


def held_megabytes(session):
    """Of all the session's processes, with shared pages counted once. 0 where there is no /proc."""
    kilobytes = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, TypeError):  # The process may have just ended.
            if os.getsid(int(folder.name)) == session:
                kilobytes += int(
                    re.search(r"Pss: +(\d+)", (folder / "smaps_rollup").read_text())[1]
                )
    return kilobytes / 2**10


def measure(argv, seconds, megabytes, **streams):
    """The exit status, seconds and peak megabytes. Processes past a limit are killed."""
    start, ended, peaks = time.perf_counter(), threading.Event(), []
    child = subprocess.Popen(argv, start_new_session=True, **streams)

    def kill():
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)

    def watch():
        while not ended.wait(0.1):
            peaks.append(held_megabytes(child.pid))
            if time.perf_counter() - start > seconds or peaks[-1] > megabytes:
                kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    finally:
        ended.set()
        kill()
    child.returncode = os.waitstatus_to_exitcode(status)
    peaks.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return child.returncode, time.perf_counter() - start, max(peaks)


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
        sys.exit(f"exit status {status}, after {elapsed:.2f} s")
    print(f"\n{elapsed:.2f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
