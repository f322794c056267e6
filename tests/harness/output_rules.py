"""The rules that an output must keep. Each check raises a Fault at the first line that breaks one.

Ids are compared with the expected ones. A report comes from a random start, so it is checked
against its own claims instead: its ids give the clusters, and all else follows from those.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import reference
from harness.errors import Fault, lines_of, quoted
from harness.report_parser import K_LINE, WCSS_LINE, Report, Row
from reference import Point, Points

ID = re.compile(r"-1|0|[1-9][0-9]{0,8}")

# Right programs add in different orders. Their means then differ by less than the first share of
# the largest coordinate, and their WCSS by less than the second share of itself.
MEAN_ROUNDING = 1e-12
WCSS_ROUNDING = 1e-9

# A random start numbers k clusters in any of k! ways. From this k on, it gives the very ids of a
# fixed start less than once in 40,000 runs.
LEAST_K_TO_JUDGE_THE_START = 8
# The fixed starts are run by the slow loops, so the start is judged only up to this many rows.
MOST_ROWS_TO_JUDGE_THE_START = 1000


# ---- The first assignment: ids


def ids_in(output: str) -> list[int] | None:
    """The ids in an output, or None unless each line is one."""
    lines = lines_of(output)
    if not all(map(ID.fullmatch, lines)):
        return None
    return [int(line) for line in lines]


def check_ids(output: str, expected: Sequence[int]) -> None:
    """The output has the expected ids, one to a line."""
    pairs = itertools.zip_longest(map(str, expected), lines_of(output))
    for line, (right, given) in enumerate(pairs, 1):
        if given is None:
            raise Fault(f"line {line}: expected {right}, got nothing")
        if given != right:
            raise Fault(f"line {line}: expected {right or 'nothing'}, got {quoted(given)}")


# ---- The second assignment: what each job asks of a report


class Best(NamedTuple):
    """The right number of clusters, and the lowest WCSS that is known for it."""

    k: int
    wcss: float


class WrongK(Fault):
    """The fault of a report that is true, but for another k than the gap statistic chooses."""

    def __init__(self, message: str, chosen_k: int) -> None:
        super().__init__(message)
        self.chosen_k = chosen_k


def best_in(expected: str, job: str, points: Points, k: int) -> Best:
    """What an expected report reaches, once it is known to be true."""
    report = Report(expected, points)
    check_k(report, job, k)
    return Best(report.k, true_wcss(report, points))


def check_report(
    output: str, best: Best | None, job: str, points: Points, k: int, is_ours: bool = False
) -> None:
    """The output is a true report from a random start. It reaches the best, if there is one.

    is_ours says that the case is one of this project's, and not an instructor's.
    """
    report = Report(output, points)
    check_k(report, job, k)
    wcss = true_wcss(report, points)
    check_start(report, points, is_ours)
    if best is None:
        return
    if report.k != best.k:
        raise WrongK(
            f"line {K_LINE}: k is {report.k}, but the data have {best.k} well-parted clusters",
            report.k,
        )
    if wcss > best.wcss * (1 + WCSS_ROUNDING):
        raise Fault(
            f"line {WCSS_LINE}: the WCSS is {wcss:.9g}, but the best known is {best.wcss:.9g}",
            "best-run-is-not-kept",
        )


def check_k(report: Report, job: str, k: int) -> None:
    """The report has K clusters, or at most K where the job is to choose their number."""
    if report.k > k or (report.k < k and job != "gap"):
        raise Fault(f"line {K_LINE}: K is {k}, but the report has {report.k} clusters")


def check_start(report: Report, points: Points, is_ours: bool) -> None:
    """The ids can come from a start at k different rows, and do not show that those are fixed.

    Our cases with a large k are uniform, so a random start hardly ever ends in the groups that the
    first k rows give. On an instructor's well-parted data it often would, and only the ids count.
    """
    n, k = len(points), report.k
    if k == n and len(set(report.ids)) < len(set(points)):
        raise Fault(
            "K is the number of rows, but unequal points share a cluster", "start-is-not-from-rows"
        )
    if not LEAST_K_TO_JUDGE_THE_START <= k <= n <= MOST_ROWS_TO_JUDGE_THE_START:
        return
    # In a file that lists cluster after cluster, random rows taken in file order often give the
    # ids that evenly spaced rows give.
    if report.ids == sorted(report.ids):
        return
    fixed_starts = {
        "the first K rows": points[:k],
        "the last K rows": points[-k:],
        "evenly spaced rows": points[:: n // k][:k],
    }
    ids_from = {rows: reference.last_pass(points, start)[0] for rows, start in fixed_starts.items()}
    for rows, ids in ids_from.items():
        if report.ids == ids:
            raise Fault(f"the ids are those of a start from {rows}", "start-is-not-random")
    if is_ours and k < n and are_same_groups(report.ids, ids_from["the first K rows"]):
        raise Fault("the groups are those of a start from the first K rows", "start-is-not-random")


def are_same_groups(ids: Sequence[object], other_ids: Sequence[object]) -> bool:
    """Whether two clusterings of the same rows differ only in how their clusters are numbered."""
    return len(set(zip(ids, other_ids))) == len(set(ids)) == len(set(other_ids))


# ---- The second assignment: the truth of a report


def true_wcss(report: Report, points: Points) -> float:
    """Check that the report is true, and return its clusters' WCSS in full precision."""
    rounding = MEAN_ROUNDING * max(abs(x) for point in points for x in point)
    check_points(report, points, rounding)
    centers = check_means(report, points, rounding)
    errors = center_errors(report, rounding)
    check_distinct(report, points, centers, errors)
    check_nearest(report, points, centers, errors)
    return check_wcss(report, points, centers, rounding)


def check_points(report: Report, points: Points, rounding: float) -> None:
    """The points are the input's, in its order."""
    for number, (member, point) in enumerate(zip(report.members, points), 1):
        if member.stands_for(point, rounding):
            continue
        if has_the_inputs_values(report, points, rounding):
            mistake = "points-out-of-order"
        elif any(member.point == center.point for center in report.centers):
            mistake = "centers-alias-their-rows"
        else:
            mistake = "points-are-not-the-inputs"
        raise Fault(
            f"line {member.line}: expected point {number} of the input, {point}, "
            f"got {member.point}",
            mistake,
        )


def has_the_inputs_values(report: Report, points: Points, rounding: float) -> bool:
    """Whether each column of the report's points has the input's values, in some order."""
    for t in range(len(points[0])):
        printed = sorted((member.numbers[t] for member in report.members), key=lambda x: x.value)
        values = sorted(point[t] for point in points)
        if not all(number.stands_for(x, rounding) for number, x in zip(printed, values)):
            return False
    return True


def check_means(report: Report, points: Points, rounding: float) -> list[Point]:
    """Each center is its members' mean. Return the means; an empty cluster's center as printed."""
    centers = []
    for center in report.centers:
        members = [point for point, j in zip(points, report.ids) if j == center.id]
        mean = reference.mean(members) if members else center.point
        if not center.stands_for(mean, rounding):
            raise Fault(
                f"line {center.line}: center {center.id} is not its members' mean, {mean}",
                "center-is-not-the-mean",
            )
        centers.append(mean)
    return centers


def center_errors(report: Report, rounding: float) -> list[float]:
    """How far each center of check_means() may be from where the program had it.

    A mean is known but for rounding, however few digits were printed. An empty cluster's center
    is known only as printed.
    """
    errors = [rounding * len(center.point) for center in report.centers]
    for j in set(range(report.k)) - set(report.ids):
        errors[j] += math.hypot(*[number.margin for number in report.centers[j].numbers])
    return errors


def check_distinct(report: Report, points: Points, centers: Points, errors: list[float]) -> None:
    """No two centers coincide, and the points are not all in one of several clusters.

    A start from different rows leads to either only where equal rows lie on the center. Two empty
    clusters may share a center, as theirs may be any point.
    """
    repeated = [point for point, count in Counter(map(tuple, points)).items() if count > 1]

    def is_on_equal_rows(center: Row) -> bool:
        return any(math.dist(point, centers[center.id]) <= errors[center.id] for point in repeated)

    for a, b in itertools.combinations(report.centers, 2):
        if a.point != b.point or is_on_equal_rows(a) or {a.id, b.id}.isdisjoint(report.ids):
            continue
        if math.dist(centers[a.id], centers[b.id]) <= errors[a.id] + errors[b.id]:
            raise Fault(f"line {b.line}: centers {a.id} and {b.id} coincide", "centers-coincide")
    center = report.centers[report.ids[0]]
    if report.k > 1 and len(set(report.ids)) == 1 and not is_on_equal_rows(center):
        raise Fault(
            f"line {center.line}: center {center.id} has all the points",
            "one-center-has-all-points",
        )


def check_nearest(report: Report, points: Points, centers: Points, errors: list[float]) -> None:
    """Each point is at its nearest center, or at one of those that tie."""
    for member, point in zip(report.members, points):
        at_most = [math.dist(point, center) + error for center, error in zip(centers, errors)]
        at_least = math.dist(point, centers[member.id]) - errors[member.id]
        if min(at_most) < at_least:
            raise Fault(
                f"line {member.line}: the point is not at its nearest center: "
                f"{at_most.index(min(at_most))} is nearer than {member.id}",
                "point-is-not-at-its-nearest",
            )


def check_wcss(report: Report, points: Points, centers: Points, rounding: float) -> float:
    """The WCSS is that of the clusters. Return it in full precision."""
    wcss = reference.within_squares(points, report.ids, centers)
    moved_centers = len(points) * len(points[0]) * rounding * rounding
    if report.wcss.stands_for(wcss, WCSS_ROUNDING * wcss + moved_centers):
        return wcss
    unsquared = math.fsum(math.dist(point, centers[j]) for point, j in zip(points, report.ids))
    mistake = None
    if report.wcss.stands_for(unsquared, WCSS_ROUNDING * unsquared):
        mistake = "wcss-is-not-squared"
    raise Fault(
        f"line {WCSS_LINE}: these clusters' WCSS is {wcss}, not {report.wcss.text}", mistake
    )
