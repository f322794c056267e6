"""k-means clustering that gives exactly the ids of the textbook loops, fast.

    python kmeans.py data.txt 2         one cluster id per row; --help has the rest

    >>> kmeans([[0.9], [0.01], [0.95], [0.2], [0.11]], 2).ids
    [0, 1, 0, 1, 1]

The sections, in order:

    Lloyd's algorithm   the answer, as plain arithmetic defines it
    Starts, restarts    where the centers begin, and the best of several runs
    Choosing k          the gap statistic and the elbow
    Columns             how points are checked and held
    Blocks              near points grouped, so that many are settled at once
    Lanes               big integers as vector registers
    The engine          Lloyd's two steps on blocks and lanes, and why they are exact
    Reading             numbers, and the assignment's labeled rows
    Other tables        counted points, ARFF, and what spreadsheets, R and pandas save
    Describing          ids, report and summary
    Drawing             the SVG picture
    Long work           a progress line, and a team of processes; only commands start them
    The command line    options in, results or one line of error out

There are n points of d coordinates, and k clusters. A row is a point's position in the
input, and a column is one coordinate of every point. An id (often j) numbers a cluster
and its center. A label is a row's text in the file, and never affects the result.

A course-size run is mostly start-up, so what only an option needs is imported there.
"""

from __future__ import annotations

import sys

if (_python := sys.version_info) < (3, 9):  # This program needs Python 3.9 or later.
    sys.exit("This program needs Python 3.9 or later, not {}.{}.".format(*_python))

import gc
import os
from bisect import bisect
from io import BytesIO, TextIOWrapper
from itertools import accumulate, chain, compress, count, islice, repeat
from math import ceil, dist, floor, frexp, fsum, hypot, inf, log, sqrt
from operator import add, eq, mul, not_, sub
from struct import Struct, pack
from struct import error as StructError
from time import monotonic

TYPE_CHECKING = False  # Importing typing would take as long as a small run.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from random import Random
    from typing import Any, NoReturn, TypeVar

    Point = tuple[float, ...]
    Columns = Sequence[Sequence[float]]
    T = TypeVar("T")

__version__ = "1.0.0"

MAX_BYTES = 200_000_000
MAX_VALUES = 20_000_000
MAX_MAGNITUDE = 1e150  # Squares of larger values could overflow.


# == Lloyd's algorithm ==================================================================


def kmeans(
    points: Iterable[Iterable[float]],
    k: int,
    *,
    init: str = "",
    restarts: int = 1,
    seed: object = None,
) -> Clustering:
    """Cluster the points into k clusters. Bad input raises ValueError.

    One run starts from the first k points and several from kmeans++, unless init says
    otherwise. Without a seed, a fresh one is drawn.
    """
    init = init or ("first" if restarts == 1 else "kmeans++")
    seed = os.urandom(8).hex() if seed is None else seed
    return best_of(Space(columns_of(points)), k, init, restarts, seed)


def lloyd(
    space: Space, centers: list[Point], team: Team | None = None, suspects: tuple[int, ...] = ()
) -> Clusters:
    """Assign the points and move the centers until a pass changes no id.

    Each point goes to the center at the least squared() distance, the lowest id on a
    tie. Each center moves as means() says. Rounding can make this cycle, and then the
    first assignment that comes round again is the answer. To keep memory small, only a
    fingerprint of each assignment is kept. One that repeats is a suspect: the run starts
    over, and keeps the assignments with that fingerprint whole.
    """
    clusters = Clusters(space, centers, team or ALONE)
    seen: set[object] = set()
    while clusters.assign_points():
        clusters.move_centers()
        fingerprint = clusters.fingerprint()
        state = tuple(clusters.ids()) if fingerprint in suspects else fingerprint
        if state in seen:
            if fingerprint in suspects:
                break
            return lloyd(space, centers, team, (*suspects, fingerprint))
        seen.add(state)
    return clusters


def squared(p: Point, q: Point) -> float:
    """The squared distance, added up from the first dimension to the last."""
    total = 0.0
    for a, b in zip(p, q):
        total += (a - b) * (a - b)
    return total


def means(columns: Columns, ids: list[int], centers: list[Point]) -> list[Point]:
    """Each cluster's mean, added up in row order. An empty cluster keeps its center."""
    sizes = [0] * (len(centers) + 1)  # The spare place takes DBSCAN's noise, id -1.
    for j in ids:
        sizes[j] += 1
    totals = [[0.0] * len(sizes) for _ in columns]
    for total, column in zip(totals, columns):
        for j, x in zip(ids, column):
            total[j] += x
    return [
        tuple([x / size for x in sums]) if size else center
        for center, size, sums in zip(centers, sizes, zip(*totals))
    ]


class Clustering:
    """A result: ids by row, centers by id, wcss, and how many passes it took."""

    def __init__(self, columns: Columns, ids: list[int], centers: list[Point], passes: int = 0):
        self.ids, self.passes = ids, passes
        self._columns, self._estimates = columns, centers
        self._centers: list[Point] = []  # Most runs want only ids, so this waits until asked.

    def __reduce__(self) -> tuple[object, ...]:
        return Clustering, (list(map(list, self._columns)), self.ids, self._estimates, self.passes)

    @property
    def centers(self) -> list[Point]:
        self._centers = self._centers or means(self._columns, self.ids, self._estimates)
        return self._centers

    @property
    def wcss(self) -> float:
        """The within-cluster sum of squares. Noise is in no cluster."""
        return fsum(
            fsum([(e := x - center[j]) * e for j, x in zip(self.ids, column) if j >= 0])
            for column, center in zip(self._columns, zip(*self.centers))
        )


# == Starts, restarts ===================================================================
#
# Each run draws from its own generator, named by a string, so no result depends on which
# process does the run. Only random() is used: Python promises its sequence for a seed.


def generator(name: str) -> Random:
    from random import Random

    return Random(name)


def forgy(space: Space, k: int, rng: Random) -> list[Point]:
    """The points of k different rows, drawn uniformly."""
    rows: dict[int, None] = {}
    while len(rows) < k:
        rows[int(rng.random() * space.n)] = None
    return [point_at(space.columns, row) for row in rows]


def plus_plus(space: Space, k: int, rng: Random) -> list[Point]:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007).

    A point's weight is its squared distance to the nearest center so far. Each new center
    is the one of a few points, drawn by weight, that lowers the total weight most.
    """
    centers = forgy(space, 1, rng)
    weights = [squared(point, centers[0]) for point in zip(*space.columns)]
    reaches: dict[Block, list[float]] = {}  # A center any farther does not lower the weight.
    widest = dict.fromkeys(space.leaves, inf)

    def reached_by(center: Point) -> list[Block]:
        return [b for b, most in widest.items() if dist(b.middle, center) < b.radius + most]

    def rough_saving(center: Point) -> float:
        savings = []
        for leaf in reached_by(center):
            gaps = map(dist, zip(*leaf.columns), repeat(center))
            savings += [r * r - gap * gap for gap, r in zip(gaps, reaches[leaf]) if gap < r]
        return fsum(savings)

    def lowered_by(center: Point) -> list[tuple[int, float]]:
        return [
            (row, weight)
            for leaf in reached_by(center)
            for row, point, r in zip(leaf.rows, zip(*leaf.columns), reaches[leaf])
            if dist(point, center) < r and (weight := squared(point, center)) < weights[row]
        ]

    while len(centers) < k:
        progress.show(f"placing center {len(centers) + 1} of {k}")
        for leaf in reached_by(centers[-1]):
            reaches[leaf] = [sqrt(weights[row]) * (1 + space.slop) + TINY for row in leaf.rows]
            widest[leaf] = max(reaches[leaf])
        totals = list(accumulate(weights))
        draws = [rng.random() * totals[-1] for _ in range(2 + int(log(k)))]
        trials = [point_at(space.columns, bisect(totals, x, 0, space.n - 1)) for x in draws]
        savings = list(map(rough_saving, trials))
        error = 8 * (space.slop * totals[-1] + space.n * TINY * (sqrt(totals[-1]) + TINY))
        best = {c: lowered_by(c) for c, s in zip(trials, savings) if s >= max(savings) - error}
        centers.append(max(best, key=lambda c: fsum([weights[i] - w for i, w in best[c]])))
        for row, weight in best[centers[-1]]:
            weights[row] = weight
    return centers


STARTS = {"forgy": forgy, "kmeans++": plus_plus}


def start(space: Space, k: int, init: str, seed: object) -> list[Point]:
    if init == "first":
        return [point_at(space.columns, row) for row in range(k)]
    return STARTS[init](space, k, generator(f"{seed} {k}"))


def one_run(space: Space, k: int, init: str, seed: object, team: Team | None = None) -> Clustering:
    return lloyd(space, start(space, k, init, seed), team).result()


def run_wcss(space: Space, k: int, init: str, seed: object) -> float:
    return one_run(space, k, init, seed).wcss


def winners(
    space: Space, ks: Iterable[int], init: str, restarts: int, seed: object, team: Team
) -> list[tuple[float, str]]:
    """For each k, the lowest WCSS of the restarts, and the seed of the earliest run that has it.

    Running a winner again costs less than keeping or sending every result.
    """
    seeds = [f"{seed} {i}" for i in range(restarts)]
    scores = team.map("restarts", run_wcss, [(space, k, init, s) for k in ks for s in seeds])
    groups = [scores[i : i + restarts] for i in range(0, len(scores), restarts)]
    return [(min(group), seeds[group.index(min(group))]) for group in groups]


def best_of(
    space: Space, k: int, init: str, restarts: int, seed: object, team: Team | None = None
) -> Clustering:
    """The run with the lowest WCSS, the earliest among equals."""
    check_runs(space, k, init, restarts)
    best = f"{seed} 0"
    if restarts > 1:
        [(_, best)] = winners(space, [k], init, restarts, seed, team or ALONE)
    return one_run(space, k, init, best, team)


def check_runs(space: Space, k: int, init: str, restarts: int) -> None:
    whole("K", k, most=space.n)
    if init not in (STARTS if whole("restarts", restarts) > 1 else ("first", *STARTS)):
        raise ValueError(f"init must be forgy, kmeans++ or, for one run, first; it is {init!r}")


# == Choosing k =========================================================================


def sweep(
    space: Space,
    most: int,
    init: str = "kmeans++",
    restarts: int = 10,
    seed: object = 0,
    references: int = 100,
    team: Team | None = None,
) -> Curves:
    """Try each k from 1 to most. With no reference sets there are no gaps.

    The gap statistic is by Tibshirani, Walther and Hastie (2001), with reference sets
    uniform over each column's range.
    """
    check_runs(space, most, init, restarts)
    most = max(1, min(most, space.n - 1, len(set(zip(*space.columns)))))
    team = team or ALONE
    lowest, seeds = zip(*winners(space, range(1, most + 1), init, restarts, seed, team))
    sets = range(references and whole("references", references))
    jobs = [(space, most, init, f"{seed} reference {i}") for i in sets]
    return Curves(list(lowest), list(zip(*team.map("reference sets", reference_wcss, jobs))), seeds)


def reference_wcss(space: Space, most: int, init: str, seed: str) -> list[float]:
    """The WCSS for each k up to most, on one set of points uniform over the data's ranges.

    The set is moved to the origin. The WCSS is then the points' sum of squares less the
    centers', which needs no look at the ids, unless most of its digits cancel.
    """
    random = generator(seed).random
    widths = [high - low for low, high in ranges_of(space.columns)]
    uniform = Space([[(random() - 0.5) * width for _ in range(space.n)] for width in widths])
    total = fsum([x * x for column in uniform.columns for x in column])
    scores = []
    for k in range(1, most + 1):
        clusters = lloyd(uniform, start(uniform, k, init, seed))
        wcss = total - fsum(map(uniform.tally.squares, filter(None, clusters.totals)))
        scores.append(wcss if wcss > 1e-4 * total else clusters.result().wcss)
    return scores


class Curves:
    """For k = 1, 2, ...: the lowest WCSS and its run's seed, the gap, and its standard error."""

    def __init__(
        self,
        wcss: list[float],
        references: Sequence[Sequence[float]] = (),
        seeds: Sequence[str] = (),
    ):
        self.wcss, self.seeds = wcss, seeds
        self.gaps: list[float] = []
        self.errors: list[float] = []
        for own, others in zip(wcss, references):
            logs = [log(other) if other else -inf for other in others]
            mean = fsum(logs) / len(logs)
            variance = fsum([(x - mean) ** 2 for x in logs]) / len(logs) if all(others) else 0
            self.gaps.append(mean - log(own) if own else inf)
            self.errors.append(sqrt(variance * (1 + 1 / len(logs))))

    def largest_gap(self) -> int:
        """The k with the largest gap, the smallest among equals.

        The paper takes the first k within a standard error of the next; the course does not.
        """
        return 1 + self.gaps.index(max(self.gaps))

    def elbow(self) -> int:
        """The k whose log WCSS lies farthest below the line from the first to the last."""
        if 0 in self.wcss:
            return 1 + self.wcss.index(0)
        logs = list(map(log, self.wcss))
        slope = (logs[-1] - logs[0]) / max(1, len(logs) - 1)
        depths = [0.0] + [logs[0] + slope * i - logs[i] for i in range(1, len(logs) - 1)]
        return 1 + depths.index(max(depths))


# == Columns ============================================================================


def columns_of(points: Iterable[Iterable[float]]) -> Columns:
    """The columns of a caller's points, checked and turned into floats."""
    try:
        rows = [p if isinstance(p, (str, bytes, dict, set)) else tuple(p) for p in points]
        if set(map(type, rows)) != {tuple} or len(set(map(len, rows))) != 1 or not rows[0]:
            raise TypeError("they must be sequences of one length, and not empty")
        if len(rows) * len(rows[0]) > MAX_VALUES:
            raise OverflowError(f"the limit is {MAX_VALUES:,} values")
        columns = [stored(doubles(column)) for column in zip(*rows)]  # This takes no text.
    except (TypeError, OverflowError, StructError) as error:
        raise ValueError(f"the points are not rows of numbers: {error}") from None
    if not all(map(in_range, columns)):
        raise ValueError(f"every coordinate must be finite and within {MAX_MAGNITUDE:g} of 0")
    return columns


def point_at(columns: Columns, row: int) -> Point:
    return tuple([column[row] for column in columns])


def picked(columns: Columns, rows: Sequence[int]) -> list[list[float]]:
    return [[column[row] for row in rows] for column in columns]


def ranges_of(columns: Iterable[Sequence[float]]) -> list[tuple[float, float]]:
    return [(min(column), max(column)) for column in columns]


def scaled(columns: Columns) -> list[list[float]]:
    """Each column mapped to [0, 1]; a constant one to 0."""
    spans = [(low, high - low or 1) for low, high in ranges_of(columns)]
    return [[(x - low) / size for x in column] for column, (low, size) in zip(columns, spans)]


def doubles(values: Sequence[float]) -> bytes:
    return pack(f"{len(values)}d", *values)


def stored(data: bytes | bytearray) -> Sequence[float]:
    """Doubles as a sequence. In a fifth of a list's room, far more of them stay in the cache."""
    return memoryview(data).cast("d")


def in_range(values: Sequence[float]) -> bool:
    return hypot(*values) < MAX_MAGNITUDE or all(abs(x) <= MAX_MAGNITUDE for x in values)


def whole(name: str, value: Any, most: float = inf) -> int:
    """The value as an int, provided that it is a whole number from 1 to most."""
    if hasattr(value, "__index__") and 1 <= value <= most:
        return int(value)
    limit = "up" if most == inf else f"to {most}, the number of rows"
    raise ValueError(f"{name} must be a whole number from 1 {limit}; it is {value!r}")


# == Blocks =============================================================================

TINY = 1e-140  # A distance below this may be lost when it is squared.
FEW_DIMENSIONS = 4  # Up to here, cuts along the axes make compact blocks.
LEAF = 700  # Points to a block: fewer prune better, more spread the cost of each call.
WIDE_LEAF = 2048  # The same, in many dimensions, where cuts prune nothing.
BRANCHES = 6  # Blocks to a parent.
SAMPLE = 64  # Points that are looked at, for each tile, to decide where to cut.
STRAY = 40  # Beyond so many times a leaf's usual spread, a point is an outlier.
CLUMP = 100  # Clumps that are smaller on average are not worth a block each.
CLUMP_DIMENSIONS = 12  # Well-separated clumps show in so many columns.
MOST_CLUMPS = 40  # Each clump costs one distance for every point.


def slop(d: int) -> float:
    """A generous bound on the relative rounding error of a distance in d dimensions."""
    return (d + 8) * 2.0**-49


class Block:
    """Some rows (a leaf) or some smaller blocks, and bounds on their points.

    Each point is within radius of the middle, and within halves[t] of it in column t.
    """

    def __init__(self, columns: Columns, rows: list[int], children: Sequence[Block] = ()):
        self.columns = [stored(doubles(column)) for column in columns]
        self.rows, self.children = rows, children
        if rows and len(columns) > FEW_DIMENSIONS:  # Here a box is mostly empty corners.
            self.middle = tuple([sum(column) / len(column) for column in columns])
            radius = max(map(dist, zip(*columns), repeat(self.middle)))
            self.halves = [radius] * len(columns)
        else:
            ranges = ranges_of(columns)
            self.middle = tuple([(low + high) / 2 for low, high in ranges])
            self.halves = [max(m - low, high - m) for m, (low, high) in zip(self.middle, ranges)]
            for child in children:
                offsets = map(abs, map(sub, child.middle, self.middle))
                self.halves = list(map(max, self.halves, map(add, offsets, child.halves)))
            radius = hypot(*self.halves)
        self.radius: float = radius * (1 + slop(len(columns))) + TINY


def leaves_of(columns: Columns) -> list[Block]:
    """The points in blocks of near neighbors. The grouping affects only speed."""
    groups, size = [list(range(len(columns[0])))], LEAF
    if len(columns) > FEW_DIMENSIONS:
        some = columns[:: ceil(len(columns) / CLUMP_DIMENSIONS)]
        groups, size = clumps(list(zip(*some)), groups[0]), WIDE_LEAF
    parts = [rows for group in groups for rows in tiles(columns, group, size)]
    return [leaf for rows in parts for leaf in without_strays(columns, rows)]


def without_strays(columns: Columns, rows: list[int]) -> list[Block]:
    """A leaf of these rows. Far outliers go into others, as they would blur all the rest."""
    progress.show("grouping the points")
    leaf = Block(picked(columns, rows), rows)
    sample = [sorted(column[:: len(rows) // 9 + 1]) for column in leaf.columns]
    median = [xs[len(xs) // 2] for xs in sample]
    limit = STRAY * hypot(*[xs[len(xs) * 3 // 4] - xs[len(xs) // 4] for xs in sample])
    if not TINY < limit < leaf.radius:
        return [leaf]
    near = [dist(point, median) < limit / 2 for point in zip(*leaf.columns)]
    parts = [list(compress(rows, near)), list(compress(rows, map(not_, near)))]
    return [b for part in parts for b in without_strays(columns, part)] if all(parts) else [leaf]


def tree_of(blocks: list[Block]) -> Block:
    """One block over all of these, built from the bottom up."""
    while len(blocks) > 1:
        middles = list(zip(*[block.middle for block in blocks]))
        groups = tiles(middles, list(range(len(blocks))), BRANCHES)
        blocks = [Block(picked(middles, rows), [], [blocks[i] for i in rows]) for rows in groups]
    return blocks[0]


def tiles(columns: Columns, rows: list[int], size: int) -> list[list[int]]:
    """The rows in groups of about size, by cutting the widest column into slices."""
    wanted = round(len(rows) / size)
    if wanted < 2:
        return [rows]
    sample = picked(columns, rows[:: len(rows) // SAMPLE + 1])
    widths = [high - low + TINY for low, high in ranges_of(sample)]
    column = columns[widths.index(max(widths))]
    slices = ceil(wanted ** (1 / round(sum(widths) / max(widths))))  # So that tiles are squarish.
    xs = sorted([column[row] for row in rows[:: size // SAMPLE + 1]])
    cuts = [xs[len(xs) * i // slices] for i in range(1, slices)]
    parts: list[list[int]] = [[] for _ in range(slices)]
    for row in rows:
        parts[bisect(cuts, column[row])].append(row)
    if len(rows) in map(len, parts):  # Equal values defeated the cuts.
        rows.sort(key=column.__getitem__)
        parts = [rows[: len(rows) // 2], rows[len(rows) // 2 :]]
    return [tile for part in parts if part for tile in tiles(columns, part, size)]


def clumps(points: list[Point], rows: list[int], depth: int = 8) -> list[list[int]]:
    """The rows by well-separated clump, or in one group where a sample shows none.

    Pivots are picked farthest first, until they cover the sample three times as tightly
    as the first one did. Clumps may hold smaller ones, down to the given depth.
    """
    most = min(MOST_CLUMPS, len(rows) // CLUMP)
    if most < 2 or not depth:
        return [rows]
    sample = [points[row] for row in rows[:: len(rows) // (8 * most) + 1]]
    pivots = sample[:1]
    gaps = [dist(point, sample[0]) for point in sample]
    goal = max(gaps) / 3
    while max(gaps) > goal and len(pivots) <= most:
        pivots.append(sample[gaps.index(max(gaps))])
        gaps = list(map(min, gaps, map(dist, sample, repeat(pivots[-1]))))
    if not 1 < len(pivots) <= most:
        return [rows]
    groups: list[list[int]] = [[] for _ in pivots]
    for row in rows:
        gaps = list(map(dist, pivots, repeat(points[row])))
        groups[gaps.index(min(gaps))].append(row)
    return [clump for group in groups for clump in clumps(points, group, depth - 1)]


# == Lanes ==============================================================================
#
# One int holds a number for each point of a block, side by side in lanes of equal width.
# Adding two such ints, or multiplying one by a number, works on every lane at once, some
# fifty times as fast as a loop. A lane may borrow from its neighbor on the way: only the
# values that are finally read must fit. The top bit of a lane serves as its flag.

GRID = 2.0**15  # Steps to a block's radius. Grid times weight must fit in a lane.
SPAN = 2**30 * 4 // 5  # The largest score, with room left for errors and for differences.
LANE_ERROR = 2 * GRID  # Times sqrt(d), this bounds the error of a lead; see The engine.
ROUNDER = 2.0**52  # Added to a float, this leaves its nearest integer in the low bits.


def lane_ones(n: int, width: int) -> int:
    """1 in each of n lanes of width bits."""
    return int.from_bytes((1).to_bytes(width // 8, "little") * n, "little")


def flagged(flags: int, width: int, names: Sequence[int]) -> Iterator[int]:
    """The name of each lane of width bits whose flag is set, last first. For few flags."""
    while flags:
        bit = flags.bit_length() - 1
        yield names[bit // width]
        flags ^= 1 << bit


class Lanes:
    """A leaf's points in lanes of 32 bits, to find all their nearest centers at once."""

    def __init__(self, block: Block, tally: Tally):
        self.block, self.codes = block, tally.codes(block.columns)
        self.ones = lane_ones(len(block.rows), 32)
        self.tops = self.ones << 31
        self.lows = self.tops - self.ones
        self.columns: list[int] = []  # Packed on first need: most leaves are never contested.

    def _pack(self) -> None:
        """Put each coordinate's offset from the middle on the grid.

        Python adds ints faster than it subtracts them. So a spare lane on top keeps each column
        positive, weights are raised by GRID and handicaps by SPAN, and start takes that back.
        """
        n, scale, spare = len(self.codes), GRID / self.block.radius, 1 << 32 * len(self.codes)
        centering, shift = spare - self.ones * int(GRID), ROUNDER + GRID
        for column, middle in zip(self.block.columns, self.block.middle):
            rounded = pack(f"<{n}d", *[(x - middle) * scale + shift for x in column])
            low_halves = memoryview(rounded).cast("I")[::2]
            self.columns.append(int.from_bytes(low_halves, "little") + centering)
        raises = sum(self.columns) * int(GRID) + self.ones * SPAN
        self.start = self.tops + (spare << 48) - raises

    def nearest(
        self, contest: Contest, centers: list[Point], settle: Callable[[Point, Contest], int]
    ) -> int:
        """Each point's id, in lanes. settle() gives those that are too close to call."""
        block, ones, tops, lows = self.block, self.ones, self.tops, self.lows
        favorite, rivals, span, fuzz = contest
        ids = ones * favorite
        if not rivals:
            return ids
        if not self.columns:
            self._pack()
        gain = SPAN / (span + fuzz)
        scale, origin = 2 * gain * block.radius / GRID, centers[favorite]
        raised = GRID + 0.5
        margin = ones * ceil(LANE_ERROR * sqrt(len(origin)) + fuzz * gain)
        best, doubts = self.start, 0  # The flag plus the least score so far: the favorite's 0.
        for j, handicap in rivals.items():
            lead = best + ones * ceil(SPAN - handicap * gain)
            for column, a, b in zip(self.columns, centers[j], origin):
                lead += column * floor((a - b) * scale + raised)
            if not (wins := lead & tops):  # The flag stays set where j scores no more than best.
                doubts |= lead + margin
                continue
            mask = wins - (wins >> 31)  # All the other bits of those lanes.
            best -= lead & mask
            ids ^= (ids ^ ones * j) & mask
            close = (lead & lows ^ mask) + margin  # The flag minus |lead|, plus the margin.
            doubts = (doubts | wins) ^ wins | close  # A clear win ends any earlier doubt.
        for lane in flagged(doubts & tops, 32, range(len(block.rows))):
            guess = ids >> 32 * lane & 0xFFFFFFFF
            ids ^= (guess ^ settle(point_at(block.columns, lane), contest)) << 32 * lane
        return ids

    def unpack(self, ids: int) -> Sequence[int]:
        view = memoryview(ids.to_bytes(4 * len(self.codes), sys.byteorder)).cast("I")
        return view if sys.byteorder == "little" else view[::-1]

    def transfer(self, old: int | None, new: int, losses: list[int], gains: list[int]) -> None:
        """Add up, by old id and by new id, the codes of the points whose id has changed."""
        codes, now = self.codes, self.unpack(new)
        if old is None:
            for j, code in zip(now, codes):
                gains[j] += code
            return
        flags = ((old ^ new) + self.lows & self.tops).to_bytes(4 * len(codes), "little")[3::4]
        lane, before = -1, self.unpack(old)
        for unchanged in flags.split(b"\x80")[:-1]:
            lane += len(unchanged) + 1
            losses[before[lane]] += codes[lane]
            gains[now[lane]] += codes[lane]


class Tally:
    """Codes a point as one int, in lanes of 64 bits: a count of 1, then its coordinates.

    The coordinates are rounded once, to whole steps, so totals of codes never drift further.
    There are at most n points, and no coordinate exceeds reach in magnitude.
    """

    def __init__(self, n: int, d: int, reach: float):
        self.offset = 2.0 ** frexp(reach)[1]  # Makes every coordinate positive.
        self.step = self.offset / 2 ** min(50, 62 - n.bit_length())
        self.doubles, self.integers = Struct(f"<Q{d}d"), Struct(f"<8x{d}Q")
        self.exponents = int.from_bytes(self.doubles.pack(0, *[ROUNDER * self.step] * d), "little")
        self.drift = sqrt(d) * (self.step + (n + 32) * 2.0**-53 * reach)

    def codes(self, columns: Columns) -> list[int]:
        shift, from_bytes = ROUNDER * self.step + self.offset, int.from_bytes
        shifted = [[x + shift for x in column] for column in columns]
        return [from_bytes(code, "little") for code in map(self.doubles.pack, repeat(1), *shifted)]

    def mean(self, total: int) -> Point:
        """Within drift of what means() gives for the points whose codes add up to total."""
        size = total & 0xFFFFFFFF
        lanes = (total - size * self.exponents).to_bytes(self.integers.size, "little")
        step, offset = self.step / size, self.offset
        return tuple([steps * step - offset for steps in self.integers.unpack(lanes)])

    def squares(self, total: int) -> float:
        """The sum of squares of so many copies of the mean."""
        return (total & 0xFFFFFFFF) * fsum([x * x for x in self.mean(total)])


# == The engine =========================================================================
#
# The engine takes a shortcut only where it proves that squared() and means() would agree.
#
# Drift. Centers come from running integer totals, not from means(). In each coordinate
# the two differ by at most half a step of the Tally, plus the rounding in means(), which
# is about n * 2**-54 times the largest coordinate at worst. Tally.drift doubles both, allows
# for the last few roundings, and multiplies by sqrt(d) to get a distance.
#
# Blur. If far bounds the distances in play, squared() and math.dist each err by less than
# (d + 4) * 2**-53 * far, and slop is 16 times that factor. TINY covers underflow. So a
# center that seems nearer than another by blur = 2 * drift + slop * far + TINY is nearer
# by the textbook too. In squared distances that margin is at most fuzz = 2 * far * blur.
#
# Blocks. Take a block with middle m and radius r, and the center f nearest to m: the
# favorite. The score of a center c at a point x is linear in x:
#
#     |x - c|**2 - |x - f|**2  =  handicap - 2 * (c - f) . (x - m)
#
# where the handicap is the score at m. The last term cannot exceed swing = 2 * r * |c - f|,
# nor its value at a corner of the block's box. If the handicap passes either by fuzz, c wins
# no point of the block. The other centers are rivals.
#
# Lanes. Scores are scaled to SPAN and computed from x - m and c - f rounded to integer
# vectors, of lengths at most GRID and 0.8 * GRID. Rounding moves each by sqrt(d) / 2 at
# most, so a score errs by under GRID * sqrt(d), and the lead of one score over another by
# under LANE_ERROR * sqrt(d). A point whose winner leads by less, plus fuzz, is in doubt.
#
# Doubts. Such a point is measured with math.dist. If two centers are still within blur,
# the centers are replaced by the true means, and squared() decides.

if TYPE_CHECKING:
    # The center nearest to a block's middle; each rival's id and its handicap there; the
    # most that a rival's score can be in the block; and the block's fuzz.
    Contest = tuple[int, dict[int, float], float, float]


class Space:
    """Points made ready for any number of runs."""

    def __init__(self, columns: Columns):
        self.columns, self.n, self.d = columns, len(columns[0]), len(columns)
        self.slop = slop(self.d)
        self.leaves = leaves = leaves_of(columns)
        self.root = tree_of(leaves)
        reach = max([max(map(abs, leaf.middle)) + leaf.radius for leaf in leaves])
        self.tally = Tally(self.n, self.d, reach)
        self.lanes = [Lanes(leaf, self.tally) for leaf in leaves]

    def __reduce__(self) -> tuple[type[Space], tuple[Columns]]:
        return Space, (list(map(list, self.columns)),)


class Clusters:
    """The state of one run of Lloyd's algorithm."""

    def __init__(self, space: Space, centers: list[Point], team: Team):
        self.space, self.centers, self.team = space, list(centers), team
        self.drift = 0.0  # How far any of the centers may be from the true one.
        self.passes = 0
        self.totals = [0] * len(centers)
        self.moved: set[int] = set()  # The clusters whose members the last pass changed.
        self.contenders: dict[Block, set[int]] = {}
        self.packed_ids: dict[int, int] = {}  # By the number of the leaf.
        self.mine = dict(team.share(zip(space.leaves, count())))

    def assign_points(self) -> bool:
        """Give each point to its nearest center. Return whether any id changed."""
        self.passes += 1
        progress.show(f"pass {self.passes}")
        k = len(self.centers)
        candidates: Iterable[int] = range(k)
        if len(set(self.centers)) < k:  # Of centers that coincide, only the first can win.
            self._drop_drift()
            candidates = dict(zip(reversed(self.centers), reversed(range(k)))).values()
        news = self.team.pool(self._visit(self.space.root, list(candidates)))
        losses, gains = [0] * k, [0] * k
        for leaf, new in news:
            self.space.lanes[leaf].transfer(self.packed_ids.get(leaf), new, losses, gains)
        self.moved = moved = set()
        for j in range(k):
            if losses[j] or gains[j]:
                moved.add(j)
                self.totals[j] += gains[j] - losses[j]
                if not self.totals[j]:  # An emptied cluster must keep its true center.
                    self._drop_drift()
        self.packed_ids.update(news)
        return bool(news)

    def move_centers(self) -> None:
        """Move each center to within drift of its members' mean."""
        tally, totals = self.space.tally, self.totals
        for j in self.moved:
            if totals[j]:
                self.centers[j] = tally.mean(totals[j])
        self.drift = tally.drift

    def fingerprint(self) -> int:
        """Equal for equal assignments, and seldom for others."""
        return hash(tuple(self.totals))

    def ids(self) -> list[int]:
        ids = [0] * self.space.n
        for leaf, lanes in enumerate(self.space.lanes):
            for row, j in zip(lanes.block.rows, lanes.unpack(self.packed_ids[leaf])):
                ids[row] = j
        return ids

    def result(self) -> Clustering:
        return Clustering(self.space.columns, self.ids(), self.centers, self.passes)

    def _drop_drift(self) -> None:
        if self.drift:
            self.centers[:] = means(self.space.columns, self.ids(), self.centers)
            self.drift = 0.0

    def _visit(self, block: Block, candidates: list[int]) -> list[tuple[int, int]]:
        """The number and the new ids of each leaf in the block where any id changes."""
        if not (block.children or block in self.mine):
            return []
        favorite, rivals, _, _ = contest = self._contest(block, candidates)
        contenders = {favorite, *rivals}
        same = contenders == self.contenders.get(block)
        if same and (not rivals or contenders.isdisjoint(self.moved)):
            return []
        self.contenders[block] = contenders
        if block.children:
            candidates = [favorite, *rivals]
            return [news for child in block.children for news in self._visit(child, candidates)]
        leaf = self.mine[block]
        new = self.space.lanes[leaf].nearest(contest, self.centers, self._settle)
        return [] if new == self.packed_ids.get(leaf) else [(leaf, new)]

    def _contest(self, block: Block, candidates: list[int]) -> Contest:
        """Which of the candidates could win a point of the block."""
        centers, middle, width = self.centers, block.middle, 2 * block.radius
        gaps = [dist(centers[j], middle) for j in candidates]
        least = min(gaps)
        favorite = candidates[gaps.index(least)]
        far = least + 2 * (width + self.drift)
        blur = 2 * self.drift + self.space.slop * far + TINY
        limit, fuzz = least + width + blur, 2 * (far + blur) * blur
        rivals, span, origin = {}, 0.0, centers[favorite]
        for j, gap in zip(candidates, gaps):
            if gap <= limit and j != favorite:
                handicap = (gap - least) * (gap + least)
                swing = width * dist(centers[j], origin)
                if handicap > swing / 3:  # Only then is the box likely to do better.
                    steps = map(abs, map(sub, centers[j], origin))
                    if handicap > min(swing, 2 * sum(map(mul, block.halves, steps))) + fuzz:
                        continue
                rivals[j] = handicap
                if handicap + swing > span:
                    span = handicap + swing
        return favorite, rivals, span, fuzz

    def _settle(self, point: Point, contest: Contest) -> int:
        """The id of one point, which the lanes could not call."""
        favorite, rivals, _, _ = contest
        centers, ids = self.centers, [favorite, *rivals]
        gaps = [dist(point, centers[j]) for j in ids]
        limit = (min(gaps) + 2 * self.drift + TINY) * (1 + self.space.slop)
        close = [j for j, gap in zip(ids, gaps) if gap <= limit]
        if len(close) == 1:
            return close[0]
        self._drop_drift()
        return min([(squared(point, centers[j]), j) for j in close])[1]


# == Reading ============================================================================

CHUNK = 1 << 16  # Bytes that are split at a time, so that the pieces stay in the cache.
INK = bytes(range(256)).translate(None, b" \t\n\r\v\f")  # Every byte but whitespace.


class Table:
    """What was read: the coordinates and their names, and each row's label, if any."""

    def __init__(self, form: str, columns: Columns, names: list[str], label_lines: list[bytes]):
        self.form, self.columns, self.names = form, columns, names
        self.label_lines = label_lines  # The labels, one to a line, in any number of pieces.
        self.label_name = "column 1"
        self.left_out: list[str] = []
        self.hint = ""  # Another way in which the file could have been meant.

    def labels(self) -> list[bytes]:
        return [label for piece in self.label_lines for label in piece.split(b"\n")]


def read(data: bytes, columns: str = "", label: str = "", header: bool = False) -> Table:
    """The table in a file's bytes. Bad input raises ValueError, with the line and the cause."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    if not data or data.isspace():
        raise ValueError("the file is empty; it needs one row for each point")
    check_size(data)
    if not (columns or label or header) and (table := labeled_rows(data)):
        return table
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data:
        raise ValueError("this is UTF-16 or a binary file; save it as UTF-8 text, such as CSV")
    return Selection(Sheet(data, columns, header), columns, label).table()


def floats(cells: Sequence[bytes], java: bool = True) -> list[float] | None:
    """The cells' values, or None unless every one is a number within range."""
    try:
        values = list(map(float, cells))
    except ValueError:
        try:
            values = list(map(java_float if java else float, cells))
        except (ValueError, OverflowError):
            return None
    return values if in_range(values) and b"_" not in b"".join(cells) else None


def java_float(cell: bytes) -> float:
    """Like float(), with the suffixes and hexadecimal form of Java's Double.parseDouble."""
    text = cell.decode("ascii").lower()
    text = text[:-1] if text.endswith(("f", "d")) else text
    return float.fromhex(text) if "x" in text and "p" in text else float(text)


def chunks_of(data: bytes) -> Iterator[bytes]:
    """Some whole lines at a time, with every kind of line end made a line feed."""
    start, end = 0, b"\n" if b"\n" in data else b"\r"
    while start < len(data):
        stop = data.find(end, start + CHUNK) + 1 or len(data)
        progress.show(f"reading, {100 * start // len(data)}% done")
        chunk, start = data[start:stop], stop
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk


def lines_of(chunk: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.strip, chunk.split(b"\n"))))


def check_size(data: bytes, d: int = 0, other_lines: int = 0) -> None:
    """Refuse too many values before any is stored; without d, too many on a single line."""
    if len(data) > 2 * MAX_VALUES:  # Each value takes two bytes at least.
        if d:
            lines = accumulate(map(len, map(lines_of, chunks_of(data))))
            counts = ((total - other_lines) * d for total in lines)
        else:
            counts = (max(map(c.count, b" \t,;")) for c in chunks_of(data) if len(c) > MAX_VALUES)
        if any(values > MAX_VALUES for values in counts):
            raise ValueError(f"the file has over {MAX_VALUES:,} values; cluster a sample of it")


def are_row_numbers(cells: list[bytes]) -> bool:
    """Whether the cells are exactly 0, 1, 2... or 1, 2, 3..."""
    return all(cell == b"%d" % i for i, cell in enumerate(cells, cells[:1] == [b"1"]))


def labeled_rows(data: bytes) -> Table | None:
    """The assignment's form, "label x y ...", or None if the file is not valid in it."""
    labels: list[bytes] = []
    values, d = bytearray(), 0
    for chunk in chunks_of(data):
        if not (cells := chunk.split()):
            continue
        d = d or len(chunk.lstrip().split(b"\n")[0].split()) - 1
        if not d or not has_width(chunk, len(cells), d + 1):
            return None
        labels.append(b"\n".join(cells[:: d + 1]))
        del cells[:: d + 1]
        if not (numbers := floats(cells)):
            return None
        if not values:
            check_size(data, d)
        values += doubles(numbers)
    columns = [stored(values)[t::d] for t in range(d)]
    table = Table("labeled rows", columns, [f"column {t + 2}" for t in range(d)], labels)
    table.hint = other_reading(data, table)
    if table.hint and not all(low >= 0 and high <= 1 for low, high in ranges_of(columns)):
        raise ValueError(table.hint)
    return table


def has_width(chunk: bytes, fields: int, width: int) -> bool:
    """Whether each line with any of the fields has width of them. Tidy lines need no splitting."""
    tidy = (b" " * (width - 1) + b"\n") * (fields // width)
    if fields % width == 0 and chunk.translate(None, INK) == tidy and chunk.endswith(b"\n"):
        return True
    return all(len(line.split()) == width for line in lines_of(chunk))


def other_reading(data: bytes, table: Table) -> str:
    """Why valid labeled rows may be something else, or "" if they plainly are not."""
    width = len(table.columns) + 1
    as_labeled = f"--label 1 --columns 2-{width}"
    if b"\t" in data and all(
        0 < line.count(b"\t") < width - 1
        for line in chain.from_iterable(map(lines_of, chunks_of(data)))
    ):
        return (
            "the fields are ambiguous: give --label 1 if only tabs separate them, "
            f"or {as_labeled} if spaces do too"
        )
    first = table.label_lines[0].split()[0]
    if not floats([first.removesuffix(b",")]) or are_row_numbers(labels := table.labels()):
        return ""
    numbers = floats([label.removesuffix(b",") for label in labels])
    if numbers and (
        any(label.endswith(b",") for label in labels)
        or not all(map(float.is_integer, numbers))
        or all(map(float.is_integer, chain(*table.columns)))
    ):
        return (
            f"the rows may have no label: give --columns 1-{width} if the first field is a "
            f"coordinate, or {as_labeled} if it is a label"
        )
    return ""


# == Other tables =======================================================================

BATCH = 2000  # Rows that are converted at a time.
HEAD = 500  # Lines from which a table's separator, header and kinds of column are judged.

# A cell that is meant as a number, even if it is none that we take: 1.5, 1 234,5, $3, 40%.
AMOUNT = (
    r"\s*[-+\u2212]?[$\xa3\u20ac]?-?(\d+([.,'\s]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
    r"\s*[%$\xa3\u20ac]?\s*"
)
JAVA = r"[-+]?([\d.]+([eE][-+]?\d+)?|0[xX][\da-fA-F.]+[pP][-+]?\d+)[fFdD]?"
MISSING = r"NA|na|(?i:[-+]?(nan|inf|infinity)|n/a|null|none)|[-?.]|#[A-Z/0]{3,}[!?]?"
# A cell that still holds a separator, which suggests that the line was split at the wrong one.
TORN = r"[-+\d.,]+(\s+[-+\d.,]+)+|\S*[,;]\S*"
COUNTER = r"(?i)id|index|row(s|names)?|n[or]\.?|#|unnamed: 0"  # A name for row numbers.
TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt):?"
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}


def matches(pattern: str, text: str) -> bool:
    import re

    return bool(re.fullmatch(pattern, text))


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "%"))


def filled(row: list[str]) -> int:
    """How many cells there are, up to the last that is not empty."""
    return max([t + 1 for t, cell in enumerate(row) if cell.strip()], default=0)


class Sheet:
    """How a file splits into rows and cells. Its first lines decide, and every row must fit."""

    def __init__(self, data: bytes, columns: str, header: bool):
        self.data, self.quote = data, '"'
        self.start = 0  # How many lines come before the rows.
        self.names: list[str] = []
        self.numeric: list[bool] = []
        self.promised = -1  # How many rows there are, if the file says.
        self.form = self._read_counts() or self._read_attributes()
        head = dict(islice(self._filled_lines(), HEAD))
        if not head:
            raise ValueError("the file has no rows of data")
        rows = self._find_separator(head, columns)
        self.width = self.least = len(self.numeric)
        if not self.form:
            self._find_kinds(rows)
            self._find_header(head, rows, header)
            self.form = "a table" + (self.width > 1) * f" separated by {SEPARATORS[self.separator]}"
        padding = [""] * self.width
        self.sample = [
            row + padding for i, row in rows.items() if i > self.start and self.fits(row)
        ]

    def lines(self) -> Iterator[str]:
        text = TextIOWrapper(BytesIO(self.data), "utf-8", "backslashreplace")
        return islice(text, self.start, None)

    def name(self, t: int) -> str:
        return printable("".join(self.names[t : t + 1])) or f"column {t + 1}"

    def positions(self, part: str) -> Sequence[int]:
        """The columns that a name, a number or a range of numbers stands for."""
        if part.isdecimal() and 1 <= int(part) <= self.width:
            return [int(part) - 1]
        if part and self.names.count(part) == 1:
            return [self.names.index(part)]
        if matches(r"\d+-\d+", part):
            low, high = sorted(self.positions(end)[0] for end in part.split("-"))
            return range(low, high + 1)
        known = printable(", ".join(filter(None, self.names)))
        raise ValueError(
            f"no single column is {part!r}; give a number from 1 to {self.width}"
            + (f" or one of: {known:.200}" if known else "")
        )

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number. One that ends inside quotes takes in those that follow."""
        numbered = enumerate(self.lines(), self.start + 1)
        for number, line in numbered:
            while line.count('"') % 2 and matches(r'(?s)([^#%].*[,;\t])?"([^"]|"")*', line):
                line += next(numbered, (0, '"'))[1] if len(line) < CHUNK else '"'
            if line.strip(',;" \t\n'):
                yield number, line

    def _read_counts(self) -> str:
        top = dict(islice(self._filled_lines(), 2))
        text = "".join(top.values())
        if not matches(r"(?i)\s*%\s*[^\s%]+\s+dimensions?\s+%\s*[^\s%]+\s+points?\s*", text):
            return ""
        counts = text.replace("%", " ").split()[::2]
        if not all(map(str.isdecimal, counts)):
            raise ValueError(f"line {min(top)}: both % counts must be whole numbers")
        d, self.promised = map(int, counts)
        if not 0 < d < len(self.data):
            raise ValueError(f"line {min(top)}: the rows do not have {d} dimensions")
        self.numeric, self.start = [True] * d, max(top)
        return "counted points"

    def _read_attributes(self) -> str:
        import re

        lines = ((i, line.strip()) for i, line in self._filled_lines() if not is_comment(line))
        if not matches(r"(?i)@relation\s.*", next(lines, (0, ""))[1]):
            return ""
        for number, line in lines:
            if line.lower().startswith("@data") and self.names:
                self.start = number
                self.quote = "'" if any("'" in s for s in self.lines() if s[0] != "%") else '"'
                return "ARFF"
            found = re.match(r"""(?i)@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S+)""", line)
            if not found:
                raise ValueError(f"line {number}: ARFF needs an @attribute or @data line here")
            self.names.append(found[1].strip("'\""))
            self.numeric.append(found[2].lower().startswith(("numeric", "real", "integer")))
        raise ValueError("this ARFF file has no @data line")

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        import csv

        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.form == "ARFF" else None,
            skipinitialspace=True,
            strict=strict,
        )

    def split(self, line: str) -> list[str]:
        import csv

        try:
            return [cell.strip() for cell in next(self.reader([line], strict=False), [])]
        except csv.Error:  # A giant cell. If this line is a row, Selection will say so.
            return []

    def is_amount(self, cell: str) -> bool:
        return matches(f"{AMOUNT}|{JAVA}" if self.separator == " " else AMOUNT, cell)

    def is_value(self, cell: str) -> bool:
        """Whether the cell is a number, good or bad, and so is not a column's name."""
        return self.is_amount(cell) or matches(rf"[-+]?[.,]?\d.*|{MISSING}|", cell)

    def _find_separator(self, head: dict[int, str], columns: str) -> dict[int, list[str]]:
        """Take the first separator that does about as well as any. Return the head's rows by line.

        A line counts for a separator that finds a number in it, and counts more if no cell is
        torn and there are as many cells as --columns asks for.
        """
        plain = {number: line for number, line in head.items() if not is_comment(line)}
        needed = [int(part) for part in columns.replace("-", ",").split(",") if part.isdecimal()]
        for lines in (plain, head):  # If only the comments hold numbers, they are the rows.
            scores = {}
            for self.separator in SEPARATORS:
                scores[self.separator] = sum(
                    (1 if any(matches(TORN, c) and not self.is_amount(c) for c in row) else 3)
                    * (1 if len(row) < max(needed, default=0) else 3)
                    for row in map(self.split, list(lines.values())[-10:])
                    if any(map(self.is_amount, row)) and (row[1:] or self.separator == " ")
                )
            if best := max(scores.values()):
                self.separator = next(s for s in SEPARATORS if 2 * scores[s] > best)
                return {number: self.split(line) for number, line in lines.items()}
        number, line = list((plain or head).items())[-10:][0]
        raise ValueError(f"line {number}: no finite number in {quoted(line)}; rows need numbers")

    def _find_kinds(self, rows: dict[int, list[str]]) -> None:
        """A row's width, its least width without empty cells, and which columns are numeric."""
        body = [row for row in rows.values() if any(map(self.is_amount, row))]
        widths = list(map(len, body))
        self.width = max(dict.fromkeys(widths), key=widths.count)
        body = [row for row in body if len(row) == self.width]
        self.least = max(map(filled, body))
        self.numeric = [
            any(map(self.is_amount, cells)) or all(matches(MISSING, cell) for cell in cells)
            for cells in map(set, zip(*body))
        ]

    def fits(self, row: list[str]) -> bool:
        return len(row) >= self.least and filled(row) <= self.width

    def _find_header(self, head: dict[int, str], rows: dict[int, list[str]], header: bool) -> None:
        """Find the line of names above the first data row. Any lines above that are titles."""
        first = next(
            number
            for number, row in rows.items()
            if self.fits(row) and any(map(self.is_value, filter(None, compress(row, self.numeric))))
        )
        above = {number: row for number, row in rows.items() if number < first}
        if self.width == 1:
            above = {number: [head[number].strip('" \t\n')] for number in above}
        # R leaves out the name of the column that names the rows.
        row_names = not self.numeric[0] or head[first][0] == '"' or rows[first][0] in ("0", "1")
        short = [
            (number, ["", *row])
            for number, row in above.items()
            if row_names and filled(row) == self.least - 1 and (row[1:] or head[number][0] == '"')
        ]
        if self.separator == " ":  # Any sentence may be as wide as a row, so try the last first.
            lines = [*reversed(above.items()), *short[-1:]]
        else:  # The first name may start with # or %.
            remarks = [(number, self.split(head[number])) for number in head if number < first]
            lines = [*above.items(), *short[-1:], *remarks[-1:]]
        for number, row in lines:
            names = compress([row[0] or "index", *row[1:]] if row else [], self.numeric)
            if self.fits(row) and not any(map(self.is_value, names)):
                self.start, self.names = number, row
                return
        numbered = rows[first] == ["", *map(str, range(self.width - 1))]  # As pandas names them.
        if header or numbered:
            self.start, self.names = short[-1] if short else (first, rows[first])


class Selection:
    """Which of a sheet's columns are read, and how their numbers are spelled."""

    def __init__(self, sheet: Sheet, columns: str, label: str):
        self.sheet = sheet
        text = [t for t in range(sheet.width) if not sheet.numeric[t]]
        if columns:
            wanted = [t for part in columns.split(",") for t in sheet.positions(part.strip())]
        else:  # Under an empty first name, R and pandas write the rows' own names or numbers.
            wanted = [t for t in range(sheet.names[:1] == [""], sheet.width) if sheet.numeric[t]]
        labels = [t for t in text if t not in wanted and any(row[t] for row in sheet.sample)]
        self.label = sheet.positions(label)[0] if label else max(labels, default=-1)
        self.wanted = [t for t in dict.fromkeys(wanted) if t != self.label]
        if not self.wanted:
            raise ValueError("no numbers are left to cluster; choose columns with --columns")
        torn = (matches(r"\S+ +[-+]?\d+,\d+,*", ",".join(row)) for row in sheet.sample)
        unsettled = sheet.separator == "," and not (sheet.names or columns or label)
        if unsettled and sheet.sample and all(torn):
            raise ValueError(
                "the commas are ambiguous: give --label 1 if they separate fields, "
                "or write decimal points if they are in numbers"
            )
        # The head suggests which columns are text and which count the rows; the rest must agree.
        self.text: list[int] = []
        self.counters: list[int] = []
        if not columns and sheet.form != "ARFF":
            self.text = [t for t in text if not label or t != self.label]
        if not columns and sheet.promised < 0:
            leading = are_row_numbers([row[0].encode() for row in sheet.sample])
            self.counters = [
                t for t in self.wanted if t == 0 and leading or matches(COUNTER, sheet.name(t))
            ]
        self.mark = decimal_mark(
            [row[t] for row in sheet.sample for t in self.wanted], sheet.separator
        )
        self.spelling = str.maketrans((",." if self.mark == "," else ".,") + "\u2212\xa0", ".,- ")

    def table(self) -> Table:
        sheet = self.sheet
        check_size(sheet.data, len(self.wanted) - len(self.counters), sheet.start)
        columns, labels = self._read()
        n = len(columns[self.wanted[0]])
        if not n:
            raise ValueError("the file has no rows of data")
        if sheet.promised not in (-1, n):
            raise ValueError(f"line {sheet.start}: it says {sheet.promised} points, but {n} follow")
        for t in self.counters:
            numbers = count(columns[t][0] == 1)
            if n > 1 and len(columns) > 1 and all(map(eq, columns[t], numbers)):
                del columns[t]
        last = labels[-1].rpartition(b"\n")[2].decode() if labels else ""
        sums = (abs(fsum(xs) - 2 * xs[-1]) < abs(xs[-1]) / 100 for xs in columns.values())
        if matches(TOTAL, last) and any(sums):
            self._refuse(n - 1, f"the row {last!r} adds up the others and is no point; remove it")
        table = Table(sheet.form, list(columns.values()), list(map(sheet.name, columns)), labels)
        table.label_name = sheet.name(self.label)
        table.left_out = [
            sheet.name(t) for t in range(sheet.least) if t not in columns and t != self.label
        ]
        return table

    def _read(self) -> tuple[dict[int, Sequence[float]], list[bytes]]:
        import re

        buffers = {t: bytearray() for t in self.wanted}
        labels = []
        for done, cells in self._batches():
            for t, buffer in buffers.items():
                if not (values := self._floats(cells[t])):
                    self._refuse_cell(done, t, cells[t], lambda cell: not self._floats([cell]))
                buffer += doubles(values)
            for t in self.text:
                if re.search(f"\0{AMOUNT}\0", "\0".join(["", *set(cells[t]), ""])):
                    self._refuse_cell(done, t, cells[t], lambda cell: matches(AMOUNT, cell))
            if self.label >= 0:
                lines = "\0".join(map(str.strip, cells[self.label])).replace("\n", " ")
                labels.append(lines.replace("\0", "\n").encode())
        return {t: stored(buffer) for t, buffer in buffers.items()}, labels

    def _floats(self, cells: Sequence[str]) -> list[float] | None:
        plain = "\0".join(cells).translate(self.spelling).encode()
        return floats(plain.split(b"\0"), java=self.sheet.separator == " ")

    def _batches(self) -> Iterator[tuple[int, list[tuple[str, ...]]]]:
        """For each batch of rows, how many came before it, and its columns."""
        import csv

        sheet, reader = self.sheet, self._reader()
        rows, done = filter(any, reader), 0
        try:
            while batch := list(islice(rows, BATCH)):
                progress.show(f"reading, {done:,} rows done")
                if set(map(len, batch)) != {sheet.width}:
                    for i, row in enumerate(batch, done):
                        if not sheet.fits(row):
                            self._refuse(i, f"{len(row)} fields, but every row needs {sheet.least}")
                        row += [""] * (sheet.width - len(row))
                yield done, list(zip(*batch))
                done += len(batch)
        except csv.Error as error:
            line = sheet.start + reader.line_num
            raise ValueError(f"line {line}: {error}; check the quotes up to here") from None

    def _reader(self) -> Any:
        """A csv reader to which comments are empty lines, unless they read as data."""
        return self.sheet.reader(
            line if line.lstrip()[:1] not in "#%" or self._is_data(line) else "\n"
            for line in self.sheet.lines()
        )

    def _is_data(self, comment: str) -> bool:
        row = self.sheet.split(comment)
        cells = [cell for t in self.wanted for cell in row[t : t + 1]]
        return self.sheet.fits(row) and any(cells) and all(map(self.sheet.is_value, cells))

    def _refuse(self, row: int, cause: str) -> NoReturn:
        reader = self._reader()  # Lines are counted only now, when one has to be named.
        next(islice(filter(any, reader), row, None))
        if row == 0 and self.sheet.start == 0:
            cause += "; if the line names the columns, give --header"
        raise ValueError(f"line {self.sheet.start + reader.line_num}: {cause}")

    def _refuse_cell(
        self, done: int, t: int, cells: Sequence[str], is_bad: Callable[[str], bool]
    ) -> NoReturn:
        row, cell = next((row, cell) for row, cell in enumerate(cells, done) if is_bad(cell))
        if t in self.text:
            cause = "a number, but the cells above it are not"
        elif matches(r"[-+]?([\d.]+[eE]\+?\d+|\d{150,})", cell):
            cause = f"over the limit of {MAX_MAGNITUDE:g}"
        elif self.sheet.is_amount(cell):
            cause = f"not a plain number with {self.mark!r} as its decimal mark"
        else:
            cause = "not a finite number"
        fix = f"correct it, leave the column out with --columns, or give --label {t + 1}"
        self._refuse(row, f"{quoted(cell)} in {self.sheet.name(t)} is {cause}; {fix}")


def decimal_mark(cells: list[str], separator: str) -> str:
    """A comma, if more numbers show one than a point. 1,234 shows one only beside semicolons."""
    commas = [cell for cell in cells if "," in cell]
    if separator != ";":
        commas = [cell for cell in commas if not matches(r"[-+]?[1-9]\d?\d?(,\d{3})+", cell)]
    points = [c for c in cells if "." in c and not (commas and matches(r".*\.\d{3}", c))]
    return "," if len(commas) > len(points) or separator == ";" and not points else "."


def quoted(text: str) -> str:
    return repr(text.strip()[:40])


# == Describing =========================================================================

PAGE = 80  # The summary's width.
MOST_CLASSES = 30  # Smaller classes than these share one column of the summary.


def printable(text: str | bytes) -> str:
    """The text with its control characters and invalid bytes written as escapes."""
    if isinstance(text, bytes):
        text = text.decode("utf-8", "backslashreplace")
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(text: str | bytes, length: int) -> str:
    """The printable text, cut in the middle if it is too long: names often differ at the end."""
    text = printable(text)
    return text if len(text) <= length else f"{text[: length - 9]}...{text[-6:]}"


class Outcome:
    """A clustering of a table, with what people need to know about it."""

    def __init__(
        self,
        table: Table,
        result: Clustering,
        method: str,
        scale: bool,
        curves: Curves | None = None,
    ):
        self.table, self.result, self.method, self.scale = table, result, method, scale
        self.curves = curves or Curves([])

    def centers(self) -> list[Point]:
        """The centers in the file's units."""
        centers, columns = self.result.centers, self.table.columns
        if not self.scale:
            return centers
        ranges = ranges_of(columns)
        centers = [tuple(a + (b - a) * x for x, (a, b) in zip(c, ranges)) for c in centers]
        return means(columns, self.result.ids, centers)


def id_lines(ids: list[int]) -> str:
    lines = [f"{j}\n" for j in (*range(max(ids) + 1), -1)]
    return "".join([lines[j] for j in ids])


def report(outcome: Outcome) -> str:
    """The second assignment's format. Every number reads back exactly."""
    columns, ids, centers = outcome.table.columns, outcome.result.ids, outcome.centers()
    line = "%d" + " %r" * len(columns) + "\n"
    return (
        f"% {len(columns)} dimensions\n% {len(ids)} points\n% {len(centers)} clusters/centroids\n"
        f"% {outcome.result.wcss!r} within-cluster sum of squares\n"
    ) + "".join(map(line.__mod__, chain(zip(count(), *zip(*centers)), zip(ids, *columns))))


def summary(outcome: Outcome, source: str) -> str:
    """Plain text for people: what was read, what was done, and what was found."""
    from collections import Counter
    from textwrap import fill

    table, result, curves = outcome.table, outcome.result, outcome.curves
    sizes, centers = Counter(result.ids), outcome.centers()
    facts = {
        "Read": f"{source}: {len(result.ids)} rows, as {table.form}",
        "Columns": ", ".join(table.names) + outcome.scale * "; each scaled to [0, 1]",
        "Label": table.label_name if table.label_lines else "none",
        "Left out": ", ".join(table.left_out),
        "Method": outcome.method,
        "Passes": result.passes,
        "Clusters": str(len(centers)),
        "Empty": ", ".join(str(j) for j in range(len(centers)) if not sizes[j]),
        "Noise": sizes[-1] and f"{sizes[-1]} of the rows",
        "WCSS": f"{result.wcss:.10g}" + outcome.scale * ", in scaled units",
    }
    lines = [
        fill(f"{name:10}{printable(str(fact))}", PAGE, subsequent_indent=" " * 10)
        for name, fact in facts.items()
        if fact
    ]
    if curves.wcss:
        shown = {"WCSS": curves.wcss, "gap": curves.gaps, "standard error": curves.errors}
        ks = [f"chosen: {k}" if k == len(centers) else k for k in range(1, len(curves.wcss) + 1)]
        lines += aligned([["k", *ks], *([name, *xs] for name, xs in shown.items() if xs)])
    if centers:
        ids = range(len(centers))
        places = ([shortened(name, 24), *xs] for name, xs in zip(table.names, zip(*centers)))
        lines += aligned([["cluster", *ids], ["size", *(sizes[j] for j in ids)], *places])
    return "\n".join([*lines, *class_table(table.labels(), result.ids), ""])


def class_table(labels: list[bytes], ids: list[int]) -> list[str]:
    """The classes against the clusters, if the labels name classes."""
    from collections import Counter

    classes = Counter(labels)
    if len(classes) < 2:
        return []
    if len(classes) == len(labels):
        return ["", "Every label is different, so there is no table of classes."]
    pairs, sizes = Counter(zip(labels, ids)), Counter(ids)
    clusters = sorted(sizes)
    largest = sorted(dict(classes.most_common(MOST_CLASSES)))
    columns: list[list[Any]] = [["cluster", *(j if j >= 0 else "noise" for j in clusters)]]
    columns += ([shortened(label, 24), *(pairs[label, j] for j in clusters)] for label in largest)
    if len(classes) > MOST_CLASSES:
        rest = [sizes[j] - sum(pairs[label, j] for label in largest) for j in clusters]
        columns.append([f"({len(classes) - MOST_CLASSES} more)", *rest])
    index = adjusted_rand(pairs.values(), classes.values(), sizes.values())
    return ["", f"Classes against clusters: adjusted Rand index {index:.4f}", *aligned(columns)]


def adjusted_rand(cells: Iterable[int], classes: Iterable[int], clusters: Iterable[int]) -> float:
    """Hubert and Arabie's index (1985), from the counts in a class table and its totals."""
    both, a, b = (sum(m * (m - 1) for m in counts) for counts in (cells, classes, clusters))
    n = sum(cells)
    pairs = n * (n - 1)
    return 2 * (both * pairs - a * b) / ((a + b) * pairs - 2 * a * b)


def aligned(columns: list[list[Any]]) -> list[str]:
    """The columns side by side. Those that pass the page's edge continue below."""
    from unicodedata import combining, east_asian_width

    def width(cell: str) -> int:
        if cell.isascii():
            return len(cell)
        return sum(2 if east_asian_width(c) in "WF" else not combining(c) for c in cell)

    def padded(column: list[Any]) -> list[str]:
        cells = [f"{x:.7g}" if isinstance(x, float) else str(x) for x in column]
        widest = max(map(width, cells))
        return [" " * (widest - width(cell)) + cell for cell in cells]

    first, *others = map(padded, columns)
    pages = [first]
    for column in others:
        if width(pages[-1][0]) + 2 + width(column[0]) > PAGE:
            pages.append(first)
        pages[-1] = [f"{left}  {right}" for left, right in zip(pages[-1], column)]
    return [line for page in pages for line in ("", *page)]


# == Drawing ============================================================================

# Okabe and Ito's colors for color-blind readers, without the yellow, which fades on white.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
NOISE = "#b4b4b4"
# Once the colors run out the shape changes: a path of size r, its stroke's width and its cap.
SHAPES = (
    ("h0", 2.0, "round"),
    ("m-{r} 0h{w}m-{r}-{r}v{w}", 0.6, "butt"),
    ("m0-{r}l{r} {w}h-{w}z", 0.45, "butt"),
    ("m-{r}-{r}l{w} {w}m0-{w}l-{w} {w}", 0.5, "butt"),
    ("m-{r}-{r}h{w}v{w}h-{w}z", 0.45, "butt"),
)
STYLES = len(COLORS) * len(SHAPES)
MOST_POINTS = 30_000  # With the centers, these stay under 2 MB.
MOST_CENTERS = 3000
LEFT, TOP, SIDE, STRIP = 110, 84, 560, 140  # The main panel's corner, side and 1-D height.
BOLD = 'font-weight="bold"'


def text(x: float, y: float, words: str, anchor: str = "start", more: str = "") -> str:
    words = printable(words).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{words}</text>'


def marks(j: int, places: Iterable[Point], r: float) -> str:
    """The marker of cluster j at each place."""
    shape, stroke, cap = SHAPES[max(j, 0) % STYLES // len(COLORS)]
    shape = shape.format(r=r, w=2 * r)
    path = "".join([f"M{x:.1f} {y:.1f}{shape}" for x, y in places])
    color = COLORS[j % len(COLORS)] if j >= 0 else NOISE
    style = f'stroke="{color}" stroke-width="{stroke * r:g}" stroke-linecap="{cap}"'
    return f'<path d="{path}" fill="none" {style}/>'


class Axis:
    """Maps the range of some values to the pixels from start to stop."""

    def __init__(self, name: str, values: Sequence[float], start: int, stop: int, least: float = 0):
        self.name, self.start, self.stop = shortened(name, 40), start, stop
        low, high = min(values), max(values)
        pad = max(0.04 * (high - low) or 0.5, 1e-12 * abs(high), 1e-300)
        self.low, self.high = low - pad, high + pad
        rough = max((self.high - self.low) / 8, least)
        power = 10.0 ** floor(log(rough, 10))
        step = next(m * power for m in (1, 2, 5, 10, 20) if m * power >= rough)
        multiples = range(ceil(self.low / step), floor(self.high / step) + 1)
        digits = max(8, 2 + floor(log(max(-self.low, self.high) / step, 10)))
        self.ticks = {self.at(m * step): f"{m * step:.{digits}g}" for m in multiples if name}

    def at(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.stop - self.start)


def frame(x: Axis, y: Axis) -> list[str]:
    """A panel's grid, border, ticks and names."""
    grid = [f"M{at:.1f} {y.start}V{y.stop}" for at in x.ticks]
    grid += [f"M{x.start} {at:.1f}H{x.stop}" for at in y.ticks]
    edge = max(16, x.start - 20 - 7 * max(map(len, y.ticks.values()), default=0))
    middle = (y.start + y.stop) / 2
    every = 1 + 7 * sum(map(len, x.ticks.values())) // (x.stop - x.start - 60)
    return [
        f'<path d="{"".join(grid)}" stroke="#ececec"/>',
        f'<path d="M{x.start} {y.start}H{x.stop}V{y.stop}H{x.start}z" fill="none" stroke="#555"/>',
        *(text(at, y.start + 18, tick, "middle") for at, tick in list(x.ticks.items())[::every]),
        *(text(x.start - 7, at + 4, tick, "end") for at, tick in y.ticks.items()),
        text((x.start + x.stop) / 2, y.start + 40, x.name, "middle"),
        text(edge, middle, y.name, "middle", f'transform="rotate(-90 {edge} {middle})"'),
    ]


def curve(
    name: str, ys: list[float], errors: list[float], k: int, left: int, top: int
) -> list[str]:
    """A panel of one value for each k, with error bars, and the k chosen."""
    bars = [bar for bar in zip(count(1), ys, errors or repeat(0.0)) if abs(bar[1]) < inf]
    x = Axis(f"k (chosen: {k})", [1, len(ys)], left, left + 300, least=1)
    y = Axis(name, [v + s * e for _, v, e in bars for s in (-1, 1)] or [0], top + 200, top)
    places = [(x.at(i), y.at(v)) for i, v, _ in bars]
    path = "".join(f"{'L' if i else 'M'}{a:.1f} {b:.1f}" for i, (a, b) in enumerate(places))
    path += "".join(f"M{x.at(i):.1f} {y.at(v - e):.1f}V{y.at(v + e):.1f}" for i, v, e in bars)
    return [
        *frame(x, y),
        f'<path d="M{x.at(k):.1f} {top}v200" stroke="{COLORS[3]}" stroke-dasharray="5 4"/>',
        f'<path d="{path}" fill="none" stroke="{COLORS[0]}" stroke-width="1.5"/>',
        marks(0, places, 3),
    ]


def legend(outcome: Outcome) -> list[str]:
    """Each cluster's marker and size, and its class where most of its labels agree."""
    from collections import Counter

    ids, k = outcome.result.ids, len(outcome.result.centers)
    sizes = Counter(ids)
    pairs = Counter(zip(ids, outcome.table.labels())).items()
    classes = {j: shortened(label, 18) for (j, label), m in pairs if m > max(1, sizes[j] / 2)}
    x = LEFT + SIDE + 30
    parts = [text(x - 5, TOP + 8, "cluster: rows", more=BOLD)]
    for y, j in zip(count(TOP + 22, 16), [*range(min(k, STYLES)), *[-1] * (-1 in sizes)]):
        name = f"{j if j >= 0 else 'noise'}: {sizes[j]:,}"
        if j in classes:
            name += f", mostly {classes[j]}"
        parts += marks(j, [(x, y)], 4), text(x + 12, y + 4, name)
    return parts


def thinned(ids: list[int]) -> Sequence[int]:
    """The rows to draw: at random, as a stride could match a pattern, and one of each cluster."""
    rows = range(len(ids))
    if len(rows) <= MOST_POINTS:
        return rows
    random = generator("picture").random
    drawn = {int(random() * len(rows)) for _ in range(MOST_POINTS - MOST_CENTERS)}
    return sorted(drawn.union(islice(dict(zip(ids, rows)).values(), MOST_CENTERS)))


def scatter(outcome: Outcome, rows: Sequence[int]) -> list[str]:
    """The main panel: these rows and the centers, in the first two columns or on a strip."""
    (xs, *others), names, ids = outcome.table.columns, outcome.table.names, outcome.result.ids
    ys = others[0] if others else [row * 0.6180339887 % 1 for row in range(len(xs))]  # Evenly.
    x = Axis(names[0], xs, LEFT, LEFT + SIDE)
    y = Axis(names[1], ys, TOP + SIDE, TOP) if others else Axis("", [0, 1], TOP + STRIP, TOP)
    groups: dict[int, list[Point]] = {}
    for row in rows:
        style = ids[row] % STYLES if ids[row] >= 0 else -1
        groups.setdefault(style, []).append((x.at(xs[row]), y.at(ys[row])))
    size = 3.5 if len(rows) <= 1000 else 2 if len(rows) <= 10_000 else 1.5
    parts = frame(x, y) + [marks(j, places, size) for j, places in sorted(groups.items())]
    centers = outcome.centers()
    for j, center in enumerate(centers[:MOST_CENTERS]):
        a, b = x.at(center[0]), y.at(center[1] if others else 0.5)
        ring = f'<circle cx="{a:.1f}" cy="{b:.1f}" fill="#fff" stroke="#000" r="%d"/>'
        parts += (
            [ring % 3] if len(centers) > STYLES else [ring % 9, text(a, b + 4, str(j), "middle")]
        )
    return parts


def picture(outcome: Outcome, source: str) -> str:
    """The clusters, their legend and any curves, as SVG."""
    ids, curves = outcome.result.ids, outcome.curves
    rows, d, k = thinned(ids), len(outcome.table.columns), len(outcome.result.centers)
    notes = {
        "Rings mark the centers.": 0 < k <= MOST_CENTERS,
        f"Rings mark the first {MOST_CENTERS:,} centers.": k > MOST_CENTERS,
        "The height is only for spacing.": d == 1,
        f"The first 2 of {d} columns.": d > 2,
        f"Thinned to {len(rows):,} of {len(ids):,} points.": len(rows) < len(ids),
        f"Markers repeat after {STYLES} of {k:,} clusters.": k > STYLES,
    }
    parts = [
        text(LEFT, 28, shortened(source, 70), more=f'font-size="17" {BOLD}'),
        text(LEFT, 50, outcome.method + outcome.scale * ", columns scaled to [0, 1]"),
        text(LEFT, 68, " ".join(filter(notes.get, notes)), more='fill="#555"'),
        *scatter(outcome, rows),
        *legend(outcome),
    ]
    height = TOP + 60 + max(SIDE if d > 1 else STRIP, 16 * min(k, STYLES))
    if curves.wcss:
        logs = [log(wcss) if wcss else -inf for wcss in curves.wcss]
        parts += curve("log WCSS", logs, [], k, LEFT, height)
        if curves.gaps:
            name = "gap and its standard error"
            parts += curve(name, curves.gaps, curves.errors, k, LEFT + 400, height)
        height += 260
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="960" height="{height}" '
        f'viewBox="0 0 960 {height}" font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


# == Long work ==========================================================================

WORTH_A_PROCESS = 3_000_000  # Work, in points times centers times columns, that repays one.
TEAM_VALUES = 5_000_000  # Each member may copy the input; these take some 500 MB in all.


class Progress:
    """One line on a terminal, for work that lasts. It is silent until a command starts it."""

    due, shown, task = inf, False, ""

    def start(self) -> None:
        if sys.stderr and sys.stderr.isatty():
            self.due = monotonic() + 1

    def show(self, step: str) -> None:
        if self.due < inf and monotonic() > self.due:
            self.due, self.shown = monotonic() + 0.1, True
            print(f"\r{self.task + step:72}", end="", file=sys.stderr, flush=True)

    def remark(self, line: str) -> None:
        if self.due < inf:
            print(f"\r{line}", file=sys.stderr, flush=True)

    def stop(self) -> None:
        if self.shown:
            print(f"\r{'':72}\r", end="", file=sys.stderr, flush=True)
        self.due, self.shown = inf, False


progress = Progress()


class Team:
    """Processes that all run the same code, each on its share of the work.

    The first, of rank 0, has a pipe to each of the others. By default it is alone.
    """

    def __init__(self, rank: int = 0, size: int = 1, pipes: Sequence[Any] = ()):
        self.rank, self.size, self.pipes = rank, size, pipes

    def share(self, items: Iterable[T]) -> list[T]:
        return list(items)[self.rank :: self.size]

    def pool(self, items: list[T]) -> list[T]:
        """The items that all the members bring, in order of rank."""
        if self.rank:
            self.pipes[0].send(items)
            return list(self.pipes[0].recv())
        for pipe in self.pipes:
            items = items + pipe.recv()
        for pipe in self.pipes:
            pipe.send(items)
        return items

    def map(self, task: str, function: Callable[..., T], jobs: Sequence[Sequence[Any]]) -> list[T]:
        """The function's result for each job's arguments."""
        results = []
        for number in self.share(range(len(jobs))):
            progress.task = f"{task}, {100 * number // len(jobs)}% done: "
            results.append((number, function(*jobs[number])))
        progress.task = ""
        return [result for _, result in sorted(self.pool(results))]


ALONE = Team()


def on_all_cores(work: int, values: int, function: Callable[..., T], *arguments: Any) -> T:
    """function(*arguments, team), with as many processes as the work repays and memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = min(cores or 1, work // WORTH_A_PROCESS, TEAM_VALUES // values)
    if size < 2:
        return function(*arguments, ALONE)

    import signal
    from multiprocessing import Pipe, Process

    pipes, helpers = [], []
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # The helpers inherit this.
    try:
        for rank in range(1, size):
            near, far = Pipe()
            helper = Process(target=help_out, args=(function, *arguments, Team(rank, size, [far])))
            helper.start()
            far.close()
            pipes.append(near)
            helpers.append(helper)
        signal.signal(signal.SIGINT, interrupt)
        return function(*arguments, Team(0, size, pipes))
    except (EOFError, OSError):  # The system would not start a helper, or killed one.
        pass
    finally:
        signal.signal(signal.SIGINT, interrupt)
        for helper in helpers:
            helper.kill()
            helper.join()
    return function(*arguments, ALONE)


def help_out(function: Callable[..., object], *arguments: Any) -> None:
    """A helper's life. It ends with the command, and leaves all messages to it."""
    from multiprocessing import parent_process
    from threading import Thread

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    gc.disable()
    progress.due = inf
    try:
        Thread(target=end_with, args=[parent_process()]).start()
        function(*arguments)
    finally:
        os._exit(0)


# == The command line ===================================================================

SHARED_OPTIONS = "--output= --columns= --label= --header --scale --plot="  # = takes a value.
OPTIONS = "--init= --restarts= --gap --elbow --references= --seed="
SHARED_HELP = """\
  --columns LIST    the coordinates, by name or by number: x,y or 1-2,5
  --label COLUMN    the column that names each row or its class
  --header          the first row names the columns, even if with numbers
  --scale           first map each column to [0, 1]
  --plot FILE.svg   also draw the clusters
  --help, --version
"""
HELP = f"""\
usage: kmeans.py FILE K [options]     start from the first K rows; print ids
       kmeans.py K [options] < FILE   start from random rows; print a report
  --init START      first, forgy or kmeans++
  --restarts N      keep the best of N runs (1; with --gap or --elbow, 10)
  --gap, --elbow    choose the best k from 1 to K
  --references N    how many reference sets --gap draws (100)
  --seed N          repeat a random run exactly
  --output FORM     ids, report or summary
{SHARED_HELP}examples:
  python kmeans.py data.txt 2
  python kmeans.py 10 --gap < in.dat > out.dat
  python kmeans.py iris.csv 3 --restarts 10 --output summary --plot iris.svg
"""
HEAVY_PASS = 250  # Centers times columns. A lighter single run is too quick to share out.


class UsageError(Exception):
    """A wrong command, as opposed to bad input."""


class Command:
    """What both scripts do around their clustering: options, input, output and failure."""

    def __init__(self, name: str, help_text: str, own_options: str, outputs: tuple[str, ...]):
        self.name, self.help, self.outputs = name, help_text, outputs
        self.known = f"{own_options} {SHARED_OPTIONS}".split()
        self.words: list[str] = []
        self.options: dict[str, str] = {}
        self.source = ""

    def run(self, job: Callable[[Command], NoReturn]) -> NoReturn:
        gc.disable()  # Millions of tuples and little garbage: collecting would only waste time.
        progress.start()
        try:
            self._parse(sys.argv[1:])
            job(self)
        except UsageError as error:
            status, message = 2, f"{error} (see --help)"
        except ValueError as error:
            status, message = 1, f"{self.source}: {error}"
        except MemoryError:
            status, message = 1, "out of memory; cluster fewer rows or columns"
        except BrokenPipeError:
            status, message = 141, ""
        except OSError as error:
            status, message = 1, f"{error.filename or self.source}: {error.strerror or error}"
        except KeyboardInterrupt:
            status, message = 130, ""
        self._exit(status, message)

    def _exit(self, status: int, message: str = "") -> NoReturn:
        progress.stop()
        if message and sys.stderr:
            print(printable(f"{self.name}: {message}"), file=sys.stderr, flush=True)
        os._exit(status)  # Freeing every point one by one would add a tenth to a large run.

    def _print(self, output: str) -> NoReturn:
        progress.stop()
        self.source = "standard output"
        with open(1, "w", errors="backslashreplace", newline="\n", closefd=False) as stdout:
            stdout.write(output)
        self._exit(0)

    def _parse(self, arguments: list[str]) -> None:
        """Sort out words and options. Importing argparse would add a quarter to a small run."""
        rest = iter(arguments)
        for argument in rest:
            name, equals, value = argument.partition("=")
            if argument in ("-h", "--help"):
                self._print(self.help)
            elif argument == "--version":
                self._print(f"{self.name} {__version__}\n")
            elif argument == "--":
                self.words += rest
            elif not (argument[:1] == "-" and argument.lstrip("-")[:1].isalpha()):
                self.words.append(argument)
            elif name + "=" in self.known:
                self.options[name] = value if equals else next(rest, "")
                if self.options[name][:2] in ("", "--"):
                    raise UsageError(f"{name} needs a value")
            elif argument in self.known:
                self.options[name] = ""
            else:
                raise UsageError(f"there is no option {argument}")
        self.choice("--output", self.outputs)

    def choice(self, name: str, choices: tuple[str, ...]) -> str:
        """The option's value; the first choice by default."""
        value = self.options.get(name, choices[0])
        if value not in choices:
            raise UsageError(f"{name} must be one of {', '.join(choices)}; it is {value!r}")
        return value

    def number(self, name: str, default: int) -> int:
        return counting_number(name, self.options[name]) if name in self.options else default

    def load(self, path: str) -> tuple[Table, Columns]:
        """The file's table, and the columns to cluster."""
        self.source = "standard input" if path == "-" else path
        get = self.options.get
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            if file.isatty():
                raise UsageError("the input is a terminal; name a FILE before the number")
            size = (status := os.fstat(file.fileno())).st_size  # 0 for a pipe.
            if plot := get("--plot"):
                check_plot(plot, status)
            data = b"" if size > MAX_BYTES else file.read(-1 if size else MAX_BYTES + 1)
        if max(size, len(data)) > MAX_BYTES:
            raise ValueError(f"the input is over {MAX_BYTES // 10**6} MB; cluster a sample of it")
        table = read(data, get("--columns", ""), get("--label", ""), "--header" in self.options)
        if table.hint:
            progress.remark(printable(f"{self.name}: read as labeled rows, but {table.hint}"))
        return table, scaled(table.columns) if "--scale" in self.options else table.columns

    def finish(self, outcome: Outcome) -> NoReturn:
        """Write the picture first, so that a failure leaves the standard output empty."""
        source = self.source
        if plot := self.options.get("--plot"):
            svg, self.source = picture(outcome, os.path.basename(source)), plot
            with open(plot, "w", encoding="utf-8", newline="\n") as file:
                file.write(svg)
        form = self.choice("--output", self.outputs)
        if form == "summary":
            self._print(summary(outcome, source))
        self._print(report(outcome) if form == "report" else id_lines(outcome.result.ids))


def counting_number(name: str, word: str) -> int:
    if not (word.removeprefix("+").isdecimal() and len(word) < 20 and int(word)):
        raise UsageError(f"{name} must be a whole number from 1 up; it is {word!r}")
    return int(word)


def check_plot(path: str, source: os.stat_result) -> None:
    if os.path.exists(path) and os.path.samestat(os.stat(path), source):
        raise UsageError(f"--plot {path} would overwrite the input; choose another name")
    if not path.lower().endswith(".svg"):
        raise UsageError(f"--plot writes SVG, so the name must end in .svg; it is {path!r}")
    if not os.access(path if os.path.exists(path) else os.path.dirname(path) or ".", os.W_OK):
        raise OSError(0, "the plot cannot be written there; choose another place", path)


class Plan:
    """The runs that a kmeans command asks for. The form of the command picks the defaults."""

    def __init__(self, command: Command):
        options, piped = command.options, len(command.words) == 1
        self.k = counting_number("K", command.words[-1])
        gap, elbow = "--gap" in options, "--elbow" in options
        if gap and elbow:
            raise UsageError("--gap and --elbow both choose k; give only one")
        if "--references" in options and not gap:
            raise UsageError("--references has a meaning only with --gap")
        self.sweeps = gap or elbow
        self.references = command.number("--references", 100 if gap else 0)
        self.restarts = command.number("--restarts", 10 if self.sweeps else 1)
        self.several = self.sweeps or self.restarts > 1
        options.setdefault("--output", "report" if piped else "ids")
        options.setdefault("--init", "forgy" if piped else "kmeans++" if self.several else "first")
        self.init = command.choice("--init", ("first", *STARTS))
        if self.init == "first" and self.several:
            raise UsageError("--init first is for a single run; choose forgy or kmeans++")
        seed = options.get("--seed") or str(int.from_bytes(os.urandom(4), "big"))
        if not (seed.removeprefix("-").isdecimal() and len(seed) < 100):
            raise UsageError(f"--seed must be a whole number; it is {seed!r}")
        self.seed = int(seed)

    def work(self, space: Space) -> int:
        """Roughly how much could be shared out. A pass costs as if it had 200 more points."""
        k, columns = whole("K", self.k, most=space.n), space.d + 3
        centers = (self.restarts + self.references) * (k * (k + 1) // 2 if self.sweeps else k)
        return centers * columns * (space.n + 200) * (self.several or k * columns >= HEAVY_PASS)

    def carry_out(self, space: Space, team: Team) -> tuple[Clustering, Curves, str]:
        """The result, any curves, and the method in words."""
        k, curves, runs = self.k, Curves([]), (self.init, self.restarts, self.seed)
        if self.sweeps:
            curves = sweep(space, k, *runs, self.references, team)
            k, rule = curves.elbow(), " by the elbow"
            if self.references:
                k, rule = curves.largest_gap(), f" by the gap to {self.references} reference sets"
            result = one_run(space, k, self.init, curves.seeds[k - 1], team)
        else:
            result, rule = best_of(space, k, *runs, team), ""
        starts = f"best of {self.restarts} starts" if self.restarts > 1 else "one start"
        starts = f"{starts} by {self.init}, seed {self.seed}"
        starts = "from the first K rows" if self.init == "first" else starts
        return result, curves, f"k-means, k = {k}{rule}, {starts}"


def cluster_file(command: Command) -> NoReturn:
    words = command.words
    if len(words) != 2 and not (len(words) == 1 and words[0].lstrip("+-")[:1].isdecimal()):
        raise UsageError("give a FILE and then K, the number of clusters")
    plan = Plan(command)
    table, columns = command.load(words[0] if len(words) == 2 else "-")
    space = Space(columns)
    values = space.n * (space.d + 3)
    result, curves, method = on_all_cores(plan.work(space), values, plan.carry_out, space)
    command.finish(Outcome(table, result, method, "--scale" in command.options, curves))


def main() -> None:
    Command("kmeans.py", HELP, OPTIONS, ("ids", "report", "summary")).run(cluster_file)


if __name__ == "__main__":
    main()
