"""Works out a case's answer anew, to find a wrong .out file before it fails a right program.

The loops of reference.py are too slow for large cases and for the gap statistic, so this project's
scripts work those out. A course may hand out the harness without the scripts. Such cases are then
taken on trust.
"""

from __future__ import annotations

from pathlib import Path
from typing import cast

import reference
from reference import Points

ROOT = Path(__file__).resolve().parents[2]

# The reference loops are run only on a case with at most this many values.
MOST_VALUES = 2000
# The gap statistic is random, so a k is wrong only if none of these seeds leads to it.
GAP_SEEDS = [1, 2, 3]


def has_scripts() -> bool:
    """Whether this project's scripts lie beside the tests folder."""
    return (ROOT / "kmeans.py").is_file() and (ROOT / "dbscan.py").is_file()


def right_ids(job: str, points: Points, argument: str) -> list[int] | None:
    """The ids of the job kmeans or dbscan, or None if there is no way to get them in good time."""
    if len(points) * len(points[0]) <= MOST_VALUES:
        return [int(line) for line in reference.answer(job, points, argument)]
    if not has_scripts():
        return None
    import dbscan
    import kmeans

    if job == "dbscan":
        ids = dbscan.dbscan(points, reference.eps_in(argument)).ids
    else:
        ids = kmeans.kmeans(points, reference.k_in(argument, points)).ids
    return cast("list[int]", ids)  # No row is skipped, so no id is None.


def check_gap(points: Points, largest_k: int, expected_k: int) -> None:
    """Raise a ValueError if the gap statistic does not choose the expected k."""
    if not has_scripts():
        return
    import kmeans

    for seed in GAP_SEEDS:
        k = kmeans.sweep(points, largest_k, init="forgy", restarts=reference.RESTARTS, seed=seed).k
        if k == expected_k:
            return
    raise ValueError(f"its k is {expected_k}, but the gap is largest at another")
