"""Why a case or a whole run failed, and how a program's own text is shown in that message."""

from __future__ import annotations

# A quotation is cut after this many characters.
MOST_QUOTED = 60


class SetupError(Exception):
    """A fault in the cases, the settings or the machine. It is no student's, and stops the run."""


class Fault(Exception):
    """Why a case failed. If that points to a mistake in diagnosis_texts.py, it holds the name."""

    def __init__(self, message: str, mistake: str | None = None) -> None:
        super().__init__(message)
        self.mistake = mistake


def quoted(text: str) -> str:
    """A program's own text, cut short and with odd characters made visible."""
    if len(text) > MOST_QUOTED:
        text = text[:MOST_QUOTED] + "..."
    return '"' + text.encode("unicode_escape").decode() + '"'


def lines_of(output: str) -> list[str]:
    """The lines that a Fault counts: without whitespace at the end of a line, or of the output."""
    if not output.strip():
        return []
    return [line.rstrip() for line in output.rstrip().split("\n")]
