"""Writes Gradescope's results.json, as docs/specs.md in gradescope/autograder_samples has it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from harness.grading import Grade


def write_results(path: Path, grades: Sequence[Grade]) -> None:
    """Write the grades of one submission's jobs. Each case is worth one point.

    An instructor's own cases are secret, and the line that a case fails at holds an expected id.
    """
    tests = [
        {
            "name": result.case.name,
            "score": 0 if result.fault else 1,
            "max_score": 1,
            "output": str(result.fault or "ok"),
            "visibility": "after_published" if result.case.is_instructors else "visible",
        }
        for grade in grades
        for result in grade.results
    ]
    content = {
        "score": sum(grade.passed for grade in grades),
        "output": "\n\n".join(map(overview, grades)),
        # By default Gradescope shows this output as HTML, and a compiler's error may hold a tag.
        "output_format": "text",
        "tests": tests,
    }
    text = json.dumps(content, indent=2, ensure_ascii=False)
    path.write_text(f"{text}\n", encoding="utf-8", errors="replace")


def overview(grade: Grade) -> str:
    """The job and its count of cases passed, above all that there is to tell the student."""
    first = grade.results[0].case
    if first.is_instructors:
        count = "each case's result is shown when the grades are published"
    else:
        count = f"{grade.passed} of {len(grade.results)} cases passed"
    return "\n".join([f"{first.job}: {count}", *grade.closing_lines(has_cases=False)])
