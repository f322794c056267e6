"""The environment of graded programs and of javac, in which no grade depends on the locale.

On a German machine Java's Scanner wants 0,5 for a half, and javac calls an error "Fehler".
"""

from __future__ import annotations

import os

# Every JVM reads JAVA_TOOL_OPTIONS, even one that a script starts. The later of two options wins.
JAVA_IN_ENGLISH = "-Duser.language=en -Duser.country=US"
# A JVM then says so on standard error, in a line that starts like this.
JAVA_NOTICE = "Picked up "


def english_environment() -> dict[str, str]:
    """This process's environment, with English numbers and messages, and its own encoding."""
    environment = dict(os.environ)
    # LC_ALL would override the two settings below. Only the encoding that it names is kept.
    if locale := environment.pop("LC_ALL", ""):
        environment["LC_CTYPE"] = locale
    environment["LC_NUMERIC"] = environment["LC_MESSAGES"] = "C"
    options = environment.get("JAVA_TOOL_OPTIONS", "")
    environment["JAVA_TOOL_OPTIONS"] = f"{options} {JAVA_IN_ENGLISH}".lstrip()
    return environment
