"""Programs that make the mistakes in diagnosis_texts.py.

A program is reference.py with changes. A change is a pair: a piece of that file, and what the
program has in its place.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import reference
from reference import Points

Change = tuple[str, str]

# Pieces of reference.py that several programs change.
SQUARES = "[squared(point, center) for"
TERM = "(p[t] - q[t]) * (p[t] - q[t])"
CHOICE = "ids.append(distances.index(min(distances)))"
END = "if ids in seen:"
IF_MEMBERS = "            if members:\n"
MOVE = "centers[j] = mean(members)"
MEAN = "return tuple(total / len(members) for total in totals)"
POINT = "point = tuple(map(parse_double, fields))"
KMEANS = "return last_pass(points, points[:k])[0]"
NEAR = "distance(points[i], points[j]) <= eps"
MIN_PTS = "len(points[0]) + 1"
UNCLAIMED = "if ids[j] == -1:"
DBSCAN_END = "cluster += 1\n    return ids"
BEST = "return min(runs, key=lambda run: within_squares(points, *run))"
FORGY = "return last_pass(points, rng.sample(points, k))"
RANGES = "ranges = [(min(column), max(column)) for column in zip(*points)]"
GAP = "yield math.fsum(logs) / len(logs) - math.log(lowest), best_run"
LARGEST_GAP = "return max(trials, key=lambda trial: trial[0])[1]"

# Changes that several programs make.
MUTABLE_POINTS = (POINT, "point = list(map(parse_double, fields))")
MOVE_IN_PLACE = (MOVE, "centers[j][:] = mean(members)")
SINGLE_PASS = (END, "if True:")
NO_RESTARTS = ("range(RESTARTS)", "range(1)")
FRESH_LAST_RUN = (
    LARGEST_GAP,
    "return forgy(points, len(max(trials, key=lambda trial: trial[0])[1][1]), rng)",
)
SPLIT_AT_SPACES = ("line.split()", "line.split(b' ')")
SKIP_COMMENTS = ("1) if line.strip()]", "1) if line.strip() and line[:1] != b'#']")
# single() rounds to a 32-bit float.
SINGLE = ("\nPoint = ", "\nimport array\nsingle = lambda x: array.array('f', [x])[0]\nPoint = ")
SINGLE_POINTS = (POINT, "point = tuple(single(parse_double(field)) for field in fields)")
SINGLE_DISTANCES = (f"total += {TERM}", f"total = single(total + {TERM})")
SINGLE_CENTERS = [
    ("    centers = list(centers)\n", "    centers = [tuple(map(single, c)) for c in centers]\n"),
    ("totals[t] += point[t]", "totals[t] = single(totals[t] + point[t])"),
    (MEAN, "return tuple(single(total / len(members)) for total in totals)"),
]
POINT_IN_RANGE = "[rng.uniform(min(column), max(column)) for column in zip(*points)]"


def start_from(centers: str) -> Change:
    """The change that starts the random jobs from these centers."""
    return FORGY, f"return last_pass(points, {centers})"


def stop_when(condition: str) -> list[Change]:
    """The changes that end a run once the condition holds. old has the centers before the pass."""
    keep_old = ("        ids = []\n", "        ids, old = [], list(centers)\n")
    return [keep_old, (END, f"if ids in seen or {condition}:")]


def empty_center_at(value: str) -> Change:
    """The change that moves an empty cluster's center to this value in every dimension."""
    return IF_MEMBERS, f"            centers[j] = ({value},) * len(points[0])\n{IF_MEMBERS}"


# For each job, pairs of a mistake's name and a program's changes. A mistake may have several
# programs, since it acts differently in different languages.
WRONG: dict[str, list[tuple[str, list[Change]]]] = {
    "kmeans": [
        (
            "tie-goes-to-higher-id",
            [(CHOICE, "ids.append(len(centers) - 1 - distances[::-1].index(min(distances)))")],
        ),
        (
            "tied-point-stays-put",
            [
                (
                    CHOICE,
                    "old = seen[-1][len(ids)] if seen else 0; "
                    "ids.append(old if distances[old] == min(distances) "
                    "else distances.index(min(distances)))",
                )
            ],
        ),
        (
            "near-tie-taken-for-a-tie",
            [(CHOICE, "ids.append([x < min(distances) + 1e-12 for x in distances].index(True))")],
        ),
        ("stops-before-it-settles", [SINGLE_PASS]),
        (
            "first-pass-counts-as-no-change",
            [("seen: list[list[int]] = []", "seen = [[0] * len(points)]")],
        ),
        ("stops-after-too-few-passes", stop_when("len(seen) == 99")),
        ("stops-at-a-tolerance", stop_when("max(map(distance, old, centers)) < 1e-6")),
        # Python crashes on 0 / 0.
        ("empty-cluster-is-nan", [(IF_MEMBERS, f"            0 / len(members)\n{IF_MEMBERS}")]),
        # Java and C get NaN, which is never nearer than infinity.
        ("empty-cluster-is-nan", [empty_center_at("math.inf")]),
        # A search that starts from center 0's distance never leaves a NaN there.
        ("empty-cluster-is-nan", [empty_center_at("math.nan")]),
        # numpy's argmin takes the first NaN for the least.
        (
            "empty-cluster-is-nan",
            [
                empty_center_at("math.nan"),
                (CHOICE, f"distances = [-1 if math.isnan(x) else x for x in distances]; {CHOICE}"),
            ],
        ),
        ("empty-cluster-moves-to-zero", [empty_center_at("0.0")]),
        # Each mean is written into its row at once, or after all the means are taken, or the row
        # is set to 0 and the members are added up in it.
        ("centers-alias-their-rows", [MUTABLE_POINTS, MOVE_IN_PLACE]),
        (
            "centers-alias-their-rows",
            [
                MUTABLE_POINTS,
                MOVE_IN_PLACE,
                ("        ids = []\n", "        ids, copies = [], list(map(tuple, points))\n"),
                ("point, i in zip(points, ids)", "point, i in zip(copies, ids)"),
            ],
        ),
        (
            "centers-alias-their-rows",
            [
                MUTABLE_POINTS,
                (
                    MOVE,
                    "centers[j][:] = [0.0] * len(points[0])\n"
                    "                for point in members:\n"
                    "                    centers[j][:] = map(sum, zip(centers[j], point))\n"
                    "                centers[j][:] = [a / len(members) for a in centers[j]]",
                ),
            ],
        ),
        (
            "ids-start-at-one",
            [(KMEANS, "return [j + 1 for j in last_pass(points, points[:k])[0]]")],
        ),
        (
            "ids-are-renumbered",
            [
                (
                    KMEANS,
                    "ids = last_pass(points, points[:k])[0]; "
                    "return [list(dict.fromkeys(ids)).index(j) for j in ids]",
                )
            ],
        ),
        (
            "start-skips-equal-rows",
            [(KMEANS, "return last_pass(points, list(dict.fromkeys(points))[:k])[0]")],
        ),
        (
            "centers-move-within-a-pass",
            [
                (
                    CHOICE,
                    f"{CHOICE}; centers[ids[-1]] = "
                    "mean([p for p, j in zip(points, ids) if j == ids[-1]])",
                )
            ],
        ),
        ("distance-is-not-euclidean", [(TERM, "abs(p[t] - q[t])")]),
        # The floats hold the points, the distances, the centers, or all of these.
        ("floats-in-place-of-doubles", [SINGLE, SINGLE_POINTS]),
        ("floats-in-place-of-doubles", [SINGLE, SINGLE_DISTANCES]),
        ("floats-in-place-of-doubles", [SINGLE, *SINGLE_CENTERS]),
        ("floats-in-place-of-doubles", [SINGLE, SINGLE_POINTS, SINGLE_DISTANCES, *SINGLE_CENTERS]),
        ("label-is-a-coordinate", [("(number, fields[1:])", "(number, fields)")]),
        ("label-is-taken-for-a-comment", [SKIP_COMMENTS]),
        ("splits-at-single-spaces", [SPLIT_AT_SPACES]),
    ],
    "dbscan": [
        ("eps-is-exclusive", [(NEAR, NEAR.replace("<=", "<"))]),
        ("eps-is-compared-with-the-square", [(NEAR, NEAR.replace("distance", "squared"))]),
        ("point-is-not-its-own-neighbor", [(NEAR, f"i != j and {NEAR}")]),
        (
            "duplicates-count-once",
            [("len(neighbors) >=", "len({points[j] for j in neighbors}) >=")],
        ),
        ("min-pts-is-too-low", [(MIN_PTS, "len(points[0])")]),
        ("min-pts-ignores-the-dimensions", [(MIN_PTS, "3")]),
        (
            "ids-start-at-one",
            [(DBSCAN_END, "cluster += 1\n    return [j + 1 if j >= 0 else j for j in ids]")],
        ),
        (
            "numbered-by-first-row-not-first-core",
            [
                (
                    DBSCAN_END,
                    "cluster += 1\n"
                    "    order = [j for j in dict.fromkeys(ids) if j >= 0]\n"
                    "    return [order.index(j) if j >= 0 else j for j in ids]",
                )
            ],
        ),
        ("later-cluster-steals-a-border-point", [(UNCLAIMED, "if ids[j] == -1 or not core[j]:")]),
        # The first core point's neighbors all get its id, and only the later ones are checked.
        (
            "later-cluster-steals-a-border-point",
            [(UNCLAIMED, "if ids[j] == -1 or not core[j] and j in near[first]:")],
        ),
        ("grows-through-a-border-point", [("if core[j]:", "if True:")]),
        ("early-noise-stays-noise", [(UNCLAIMED, "if ids[j] == -1 and (core[j] or j > first):")]),
        # Noise is taken back only around the first core point.
        (
            "early-noise-stays-noise",
            [(UNCLAIMED, "if ids[j] == -1 and (core[j] or j > first or j in near[first]):")],
        ),
        ("stops-growing-after-one-step", [("if core[j]:", "if False:")]),
        ("label-is-taken-for-a-comment", [SKIP_COMMENTS]),
        ("splits-at-single-spaces", [SPLIT_AT_SPACES]),
    ],
    "forgy": [
        ("point-is-not-at-its-nearest", [SINGLE_PASS]),
        (
            "point-is-not-at-its-nearest",
            [(SQUARES, "[sum(abs(a - b) for a, b in zip(point, center)) for")],
        ),
        ("center-is-not-the-mean", [SINGLE_PASS, (MOVE, "pass")]),
        ("report-has-nan", [empty_center_at("math.nan")]),
        ("wcss-is-not-squared", [("fsum(squared(point,", "fsum(distance(point,")]),
        ("points-out-of-order", [("*zip(ids, points)]", "*sorted(zip(ids, points))]")]),
        ("ids-start-at-one", [("[str(j), *map", "[str(j + 1), *map")]),
        ("centers-alias-their-rows", [MUTABLE_POINTS, MOVE_IN_PLACE]),
        ("start-is-not-random", [start_from("points[:k]")]),
        ("start-is-not-random", [start_from("rng.sample(points[:k], k)")]),
        ("start-is-not-random", [start_from("points[-k:]")]),
        ("start-is-not-random", [start_from("[points[j * len(points) // k] for j in range(k)]")]),
        ("start-is-not-from-rows", [start_from(f"[{POINT_IN_RANGE} for _ in range(k)]")]),
        ("one-center-has-all-points", [start_from("[[1e9] * len(points[0])] * k")]),
        ("centers-coincide", [start_from("rng.choices(points, k=k)")]),
        ("centers-coincide", [start_from("[[0.0] * len(points[0])] * k"), MOVE_IN_PLACE]),
    ],
    "restarts": [
        ("best-run-is-not-kept", [NO_RESTARTS]),
        ("best-run-is-not-kept", [(BEST, "return runs[-1]")]),
        ("best-run-is-not-kept", [start_from("points[:k]")]),
    ],
    "gap": [
        ("never-one-cluster", [("range(1, largest_k + 1)", "range(2, largest_k + 1)")]),
        ("never-the-largest-k", [("range(1, largest_k + 1)", "range(1, largest_k)")]),
        ("reference-sets-reach-to-zero", [(RANGES, RANGES.replace("min(column)", "0"))]),
        (
            "reference-sets-reach-to-zero",
            [(RANGES, RANGES.replace("max(column)", "max(0, *column)"))],
        ),
        # The loops have "high = max(low, x)", and "low = min(high, x)".
        ("ranges-depend-on-the-order", [(RANGES, RANGES.replace("max(column)", "column[-1]"))]),
        ("ranges-depend-on-the-order", [(RANGES, RANGES.replace("min(column)", "column[-1]"))]),
        ("best-run-is-not-kept", [FRESH_LAST_RUN]),
        ("always-the-largest-k", [(GAP, "yield -math.log(lowest), best_run")]),
        ("reference-sets-ignore-the-ranges", [(RANGES, "ranges = [(0, 1)] * len(points[0])")]),
        # The log WCSS of points that fill a cube falls by 2 / d times log k.
        (
            "reference-sets-ignore-the-ranges",
            [(GAP, "yield -2 / len(points[0]) * math.log(k) - math.log(lowest), best_run")],
        ),
        (
            "search-ends-where-the-gap-falls",
            [
                (
                    LARGEST_GAP,
                    "pairs = zip(trials, [*trials[1:], (-math.inf, None)]); "
                    "return next(run for (value, run), (later, _) in pairs if later < value)",
                )
            ],
        ),
        # The data are put back in place of the last reference set only if the gap has risen.
        (
            "center-is-not-the-mean",
            [
                ("    uniform_sets = []\n", "    uniform_sets, values = [], []\n"),
                (
                    GAP,
                    "values.append(math.fsum(logs) / len(logs) - math.log(lowest))\n"
                    "        yield values[-1], best_run\n"
                    "        if values[-1] < max(values):\n"
                    "            points = uniform_sets[-1]",
                ),
            ],
        ),
    ],
}


class Program:
    """reference.py with these changes, making the 10 restarts that the assignment asks for."""

    def __init__(self, changes: list[Change]) -> None:
        source = Path(reference.__file__).read_text(encoding="utf-8")
        for old, new in [("RESTARTS = 200", "RESTARTS = 10"), *changes]:
            if source.count(old) != 1:
                raise LookupError(f"reference.py must have this piece just once: {old}")
            source = source.replace(old, new)
        self.source = source
        module = ModuleType("changed")
        exec(source, vars(module))
        self.read: Callable[[Path], Points] = module.read
        self.answer: Callable[[str, Points, str, int], list[str]] = module.answer

    def lines(self, job: str, path: Path, argument: str, seed: int = 1) -> list[str] | None:
        """What the program prints for the input at this path, or None if it crashes."""
        try:
            return self.answer(job, self.read(path), argument, seed)
        except (ArithmeticError, ValueError):
            return None


@functools.cache
def wrong_programs(job: str) -> list[tuple[str, Program]]:
    """The job's wrong programs, each after the name of its mistake."""
    return [(name, Program(changes)) for name, changes in WRONG[job]]
