"""Finds the mistake behind wrong reports.

Reports are random, so the evidence is the rule that they break, and which cases they break it on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from random import Random

import reference
from harness.cases import Case
from harness.output_rules import WrongK
from harness.running import Result, failures_in

# Columns are unequal if one's range is at least this many times another's.
UNEQUAL_RANGES = 5
# A column is far from 0 if its distance from 0 is at least this many times its range.
FAR_FROM_ZERO = 5
# Any program chooses a wrong k now and then. It takes this many cases to show a mistake.
LEAST_WRONG_CHOICES = 2


def mistakes_in(results: Sequence[Result]) -> list[str]:
    """The mistake that most of the faults point to, or else those that fit the choices of k."""
    counts = Counter(result.fault.mistake for result in results if result.fault)
    [(mistake, count)] = counts.most_common(1)
    if mistake and count > sum(counts.values()) / 2:
        return [mistake]
    return mistakes_in_choosing_k(results)


def mistakes_in_choosing_k(results: Sequence[Result]) -> list[str]:
    """The mistakes that fit the cases with a wrong k, if those are most of the failures."""
    choices = [
        (result.fault.chosen_k, result.case)
        for result in results
        if isinstance(result.fault, WrongK)
    ]
    if len(choices) < LEAST_WRONG_CHOICES or len(choices) <= len(failures_in(results)) / 2:
        return []
    failed = [case for _, case in choices]
    passed = [result.case for result in results if not result.fault]
    if all(k == largest_k(case) for k, case in choices) and all(map(wants_largest_k, passed)):
        return ["always-the-largest-k"]
    if not passed:
        return []

    mistakes = []
    if all(map(wants_one_cluster, failed)) and not any(map(wants_one_cluster, passed)):
        mistakes.append("never-one-cluster")
    if all(map(wants_largest_k, failed)) and not any(map(wants_largest_k, passed)):
        mistakes.append("never-the-largest-k")
    if all(k < right_k(case) and gap_falls_early(case) for k, case in choices):
        mistakes.append("search-ends-where-the-gap-falls")
    if all(map(is_far_from_zero, failed)) and not all(map(is_far_from_zero, passed)):
        mistakes.append("reference-sets-reach-to-zero")
    elif all(k > right_k(case) and is_sorted(case) for k, case in choices):
        mistakes.append("ranges-depend-on-the-order")
    elif all(k == largest_k(case) and has_unequal_ranges(case) for k, case in choices):
        mistakes.append("reference-sets-ignore-the-ranges")
    return mistakes


# ---- Traits of a case of the gap job


def largest_k(case: Case) -> int:
    """The largest k that the program is to try."""
    return int(case.argument)


def right_k(case: Case) -> int:
    """The k that the program is to choose."""
    assert case.best
    return case.best.k


def wants_one_cluster(case: Case) -> bool:
    """Whether the right k is the first to be tried."""
    return right_k(case) == 1


def wants_largest_k(case: Case) -> bool:
    """Whether the right k is the last to be tried."""
    return right_k(case) == largest_k(case)


def has_unequal_ranges(case: Case) -> bool:
    """Whether the input's columns have very unequal ranges."""
    ranges: list[float] = [max(column) - min(column) for column in zip(*case.points)]
    return max(ranges) >= UNEQUAL_RANGES * min(ranges)


def is_far_from_zero(case: Case) -> bool:
    """Whether some column lies far from 0."""
    return any(
        min(map(abs, column)) >= FAR_FROM_ZERO * (max(column) - min(column))
        for column in zip(*case.points)
    )


def is_sorted(case: Case) -> bool:
    """Whether the rows rise or fall in their first column."""
    column = [point[0] for point in case.points]
    return sorted(column) in (column, column[::-1])


def gap_falls_early(case: Case) -> bool:
    """Whether the gap falls from one k to the next, below the right k. False for a large case."""
    if not case.is_small:
        return False
    gaps = [gap for gap, _ in reference.gaps(case.points, right_k(case) - 1, Random(1))]
    return gaps != sorted(gaps)
