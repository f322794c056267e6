"""Reads the second assignment's report. The first line that is not in form raises a Fault."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from harness.errors import Fault, lines_of, quoted
from reference import Point, Points

HEADER = ["dimensions", "points", "clusters/centroids", "within-cluster sum of squares"]
K_LINE, WCSS_LINE = 3, 4
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)


class Printed:
    """A number as a program printed it. It stands for all the values that round to those digits."""

    def __init__(self, text: str, line: int) -> None:
        if "nan" in text.lower():
            raise Fault(f"line {line}: {quoted(text)} is not a number", "report-has-nan")
        if not NUMBER.fullmatch(text) or not math.isfinite(float(text)):
            raise Fault(f"line {line}: {quoted(text)} is not a number such as 0.25 or 2.5E-1")
        self.text = text
        self.value = float(text)
        last_place = Decimal(text).as_tuple().exponent
        self.margin = float(f"0.5e{last_place}")

    def stands_for(self, value: float, rounding: float) -> bool:
        """Whether a value, give or take its own rounding, could have been printed so."""
        return abs(value - self.value) <= self.margin + rounding


class Row:
    """A report's line for a center or a point: an id, then the coordinates."""

    def __init__(self, text: str, line: int, dimensions: int) -> None:
        fields = text.split()
        if len(fields) != 1 + dimensions or not re.fullmatch("[0-9]{1,9}", fields[0]):
            wanted = f"an id and {dimensions} coordinates"
            raise Fault(f"line {line}: expected {wanted}, got {quoted(text)}")
        self.line = line
        self.id = int(fields[0])
        self.numbers = [Printed(field, line) for field in fields[1:]]
        self.point = tuple(number.value for number in self.numbers)

    def stands_for(self, point: Point, rounding: float) -> bool:
        """Whether the point could have been printed as this row."""
        return all(number.stands_for(x, rounding) for number, x in zip(self.numbers, point))


class Report:
    """A report on the points that is in form: its k, its WCSS, and Rows of centers and members."""

    def __init__(self, text: str, points: Points) -> None:
        lines = lines_of(text)
        d, n, k, self.wcss = read_header(lines)
        if d.value != len(points[0]):
            raise Fault(f"line 1: the input has {len(points[0])} dimensions, not {d.text}")
        if n.value != len(points):
            raise Fault(f"line 2: the input has {len(points)} points, not {n.text}")
        if not k.text.isdigit() or k.value < 1:
            raise Fault(f"line {K_LINE}: the number of clusters cannot be {k.text}")
        self.k = int(k.text)

        last = len(HEADER) + self.k + len(points)
        rows = []
        for line in range(len(HEADER) + 1, min(last, len(lines)) + 1):
            rows.append(Row(lines[line - 1], line, len(points[0])))
        if len(lines) != last:
            raise Fault(
                f"line {min(last, len(lines)) + 1}: with {self.k} centers and {len(points)} points "
                f"the report has {last} lines, not {len(lines)}"
            )
        self.centers, self.members = rows[: self.k], rows[self.k :]
        self.ids = [member.id for member in self.members]
        check_numbering(self)


def read_header(lines: list[str]) -> list[Printed]:
    """The numbers in the four % lines."""
    numbers = []
    for line, words in enumerate(HEADER, 1):
        if line > len(lines):
            raise Fault(f'line {line}: expected "% NUMBER {words}", got nothing')
        fields = lines[line - 1].split()
        if fields[:1] != ["%"] or fields[2:] != words.split():
            raise Fault(f'line {line}: expected "% NUMBER {words}", got {quoted(lines[line - 1])}')
        numbers.append(Printed(fields[1], line))
    return numbers


def check_numbering(report: Report) -> None:
    """The centers are numbered 0, 1, 2... and each point has one of those ids."""
    mistake = None
    if [center.id for center in report.centers] == list(range(1, report.k + 1)):
        mistake = "ids-start-at-one"
    for j, center in enumerate(report.centers):
        if center.id != j:
            raise Fault(f"line {center.line}: expected center {j}, got center {center.id}", mistake)
    for member in report.members:
        if member.id >= report.k:
            raise Fault(f"line {member.line}: there is no center {member.id}")
