"""k-means clustering that gives exactly the ids of the textbook loops, fast.

    python kmeans.py data.txt 2         one cluster id per row; --help has the rest

    >>> kmeans([[0.9], [0.01], [0.95], [0.2], [0.11]], 2).ids
    [0, 1, 0, 1, 1]

The sections, in order:

    Lloyd's algorithm   the answer, as plain arithmetic defines it
    Starts, restarts    where the centers begin, and the best of several runs
    Choosing k          the gap statistic and the elbow
    Blocks              near points grouped, so that many are settled at once
    Lanes               big integers as vector registers
    The engine          Lloyd's two steps on blocks and lanes, and why they are exact
    Reading             labeled rows, then every other table
    Describing          ids, report and summary
    Drawing             the SVG picture
    The command line    the only part that prints, exits or starts a process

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
from itertools import accumulate, chain, compress, count, islice, repeat
from math import ceil, dist, floor, frexp, fsum, hypot, inf, log, sqrt
from operator import add, lt, mul
from struct import Struct, pack
from struct import error as StructError

TYPE_CHECKING = False  # Importing typing would take as long as a small run.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from random import Random
    from typing import Any, NoReturn

    Point = tuple[float, ...]
    Columns = Sequence[Sequence[float]]

__version__ = "1.0.0"

MAX_BYTES = 200_000_000
MAX_VALUES = 20_000_000
MAX_MAGNITUDE = 1e150  # Squares of larger values could overflow.


# == Lloyd's algorithm ==================================================================


def kmeans(points: Iterable[Iterable[float]], k: int) -> Clustering:
    """Cluster the points into k clusters. Bad input raises ValueError."""
    space = Space(columns_of(points))
    return lloyd(space, space.points[: whole("K", k, most=space.n)])


def lloyd(space: Space, centers: list[Point], suspects: tuple[int, ...] = ()) -> Clustering:
    """Assign the points and move the centers until a pass changes no id.

    Each point goes to the center at the least squared() distance, the lowest id on a
    tie. Each center moves as means() says. Rounding can make this cycle, and then the
    first assignment that comes round again is the answer. To keep memory small, only a
    fingerprint of each assignment is kept. One that repeats is a suspect: the run starts
    over, and keeps the assignments with that fingerprint whole.
    """
    clusters = Clusters(space, centers)
    seen: set[object] = set()
    while clusters.assign_points():
        clusters.move_centers()
        fingerprint = clusters.fingerprint()
        state = tuple(clusters.ids) if fingerprint in suspects else fingerprint
        if state in seen:
            if fingerprint in suspects:
                break
            return lloyd(space, centers, (*suspects, fingerprint))
        seen.add(state)
    return Clustering(space.columns, clusters.ids, clusters.centers, clusters.passes)


def squared(p: Point, q: Point) -> float:
    """The squared distance, added up from the first dimension to the last."""
    total = 0.0
    for a, b in zip(p, q):
        total += (a - b) * (a - b)
    return total


def means(columns: Columns, ids: list[int], centers: list[Point]) -> list[Point]:
    """Each cluster's mean, added up in row order. An empty cluster keeps its center."""
    totals = []
    for column in ([1.0] * len(ids), *columns):
        total = [0.0] * (len(centers) + 1)  # The spare place takes DBSCAN's noise, id -1.
        for j, x in zip(ids, column):
            total[j] += x
        totals.append(total)
    return [
        tuple([x / size for x in sums]) if size else center
        for center, (size, *sums) in zip(centers, zip(*totals))
    ]


class Clustering:
    """A result: ids by row, centers by id, wcss, and how many passes it took."""

    def __init__(self, columns: Columns, ids: list[int], centers: list[Point], passes: int = 0):
        self.ids, self.passes = ids, passes
        self._columns, self._estimates = columns, centers
        self._centers: list[Point] = []  # Most runs want only ids, so this waits until asked.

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


def columns_of(points: Iterable[Iterable[float]]) -> list[list[float]]:
    """The columns of a caller's points, checked and turned into floats."""
    try:
        rows = [p if isinstance(p, (str, bytes, dict, set)) else tuple(p) for p in points]
        if set(map(type, rows)) != {tuple} or len(set(map(len, rows))) != 1 or not rows[0]:
            raise TypeError("they must be sequences of one length, and not empty")
        if len(rows) * len(rows[0]) > MAX_VALUES:
            raise OverflowError(f"the limit is {MAX_VALUES:,} values")
        layout = Struct(f"{len(rows)}d")  # Unlike float(), this takes no text for a number.
        columns = [list(layout.unpack(layout.pack(*column))) for column in zip(*rows)]
    except (TypeError, OverflowError, StructError) as error:
        raise ValueError(f"the points are not rows of numbers: {error}") from None
    if not all(map(in_range, columns)):
        raise ValueError(f"every coordinate must be finite and within {MAX_MAGNITUDE:g} of 0")
    return columns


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
LEAF = 1024  # Points to a block: fewer prune better, more spread the cost of each call.
WIDE_LEAF = 4096  # The same, in many dimensions, where cuts prune nothing.
BRANCHES = 6  # Blocks to a parent.
SAMPLE = 256  # Points that are looked at to judge the shape of many.
MOST_CLUMPS = 40  # Each clump costs one distance for every point.


def slop(d: int) -> float:
    """A generous bound on the relative rounding error of a distance in d dimensions."""
    return (d + 8) * 2.0**-49


class Block:
    """A ball that holds some rows (a leaf), or some smaller blocks."""

    def __init__(self, points: list[Point], rows: list[int], children: Sequence[Block] = ()):
        self.points, self.rows, self.children = points, rows, children
        self.middle = tuple([sum(column) / len(points) for column in zip(*points)])
        reaches: Iterable[float] = map(dist, points, repeat(self.middle))
        if children:
            reaches = map(add, reaches, [child.radius for child in children])
        self.radius = max(reaches) * (1 + slop(len(self.middle))) + TINY


def leaves_of(points: list[Point], columns: Columns, size: int) -> list[Block]:
    """The points in blocks of near neighbors. The grouping affects only speed."""
    groups = [list(range(len(points)))]
    if len(columns) > FEW_DIMENSIONS:
        groups, size = clumps(points, groups[0], size), WIDE_LEAF
    return [
        Block([points[row] for row in rows], rows)
        for group in groups
        for rows in tiles(columns, group, size)
    ]


def tree_of(blocks: list[Block]) -> Block:
    """One block over all of these, built from the bottom up."""
    while len(blocks) > 1:
        middles = list(zip(*[block.middle for block in blocks]))
        groups = tiles(middles, list(range(len(blocks))), BRANCHES)
        families = [[blocks[i] for i in group] for group in groups]
        blocks = [Block([child.middle for child in family], [], family) for family in families]
    return blocks[0]


def tiles(columns: Columns, rows: list[int], size: int) -> list[list[int]]:
    """The rows in groups of at most size, by sorting and slicing the widest column."""
    if len(rows) <= size:
        return [rows]
    sample = rows[:: len(rows) // SAMPLE + 1]
    widths = [max(xs) - min(xs) + TINY for xs in ([c[row] for row in sample] for c in columns)]
    wanted = ceil(len(rows) / size)
    slices = ceil(wanted ** (1 / round(sum(widths) / max(widths))))
    step = ceil(len(rows) * ceil(wanted / slices) / wanted)
    rows.sort(key=columns[widths.index(max(widths))].__getitem__)
    parts = (rows[start : start + step] for start in range(0, len(rows), step))
    return [tile for part in parts for tile in tiles(columns, part, size)]


def clumps(points: list[Point], rows: list[int], size: int) -> list[list[int]]:
    """The rows by well-separated clump, or in one group where a sample shows none.

    Pivots are picked farthest first, until they cover the sample three times as tightly
    as the first one did.
    """
    if len(rows) <= size:
        return [rows]
    sample = [points[row] for row in rows[:: len(rows) // SAMPLE + 1]]
    pivots = sample[:1]
    gaps = [dist(point, sample[0]) for point in sample]
    goal = max(gaps) / 3
    while max(gaps) > goal and len(pivots) <= MOST_CLUMPS:
        pivots.append(sample[gaps.index(max(gaps))])
        gaps = list(map(min, gaps, map(dist, sample, repeat(pivots[-1]))))
    if not 1 < len(pivots) <= MOST_CLUMPS:
        return [rows]
    groups: list[list[int]] = [[] for _ in pivots]
    for row in rows:
        gaps = list(map(dist, pivots, repeat(points[row])))
        groups[gaps.index(min(gaps))].append(row)
    return [clump for group in groups for clump in clumps(points, group, size)]


# == Lanes ==============================================================================
#
# One int holds a number for each point of a block, side by side in lanes of equal width.
# Adding two such ints, or multiplying one by a number, works on every lane at once, some
# fifty times as fast as a loop. A lane may borrow from its neighbor on the way: only the
# values that are finally read must fit. The top bit of a lane serves as its flag.

GRID = 2.0**15  # Steps to a block's radius. Grid times weight must fit in a lane.
SPAN = 0.8 * 2**30  # The largest score, with room left for errors and for differences.
LANE_ERROR = 2 * GRID  # Times sqrt(d), this bounds the error of a lead; see The engine.
ROUNDER = 2.0**52  # Added to a float, this leaves its nearest integer in the low bits.


def lane_ones(n: int, width: int) -> int:
    """1 in each of n lanes of width bytes."""
    return int.from_bytes((1).to_bytes(width, "little") * n, "little")


def flagged(flags: int, width: int) -> Iterator[int]:
    """The lanes of width bytes whose flag is set, last first. For few flags."""
    while flags:
        bit = flags.bit_length() - 1
        flags ^= 1 << bit
        yield bit // (8 * width)


class Lanes:
    """A leaf's points in lanes of 4 bytes, to find all their nearest centers at once."""

    def __init__(self, block: Block):
        self.block = block
        self.ones = lane_ones(len(block.rows), 4)
        self.tops = self.ones << 31
        self.lows = self.tops - self.ones
        self.columns: list[int] = []  # Packed on first need: most leaves are never contested.

    def _pack(self, column: Sequence[float], middle: float) -> int:
        scale, shift = GRID / self.block.radius, ROUNDER + GRID
        doubles = pack(f"<{len(column)}d", *[(x - middle) * scale + shift for x in column])
        low_halves = memoryview(doubles).cast("I")[::2]
        return int.from_bytes(low_halves, "little") - self.ones * int(GRID)

    def nearest(
        self, contest: Contest, centers: list[Point], settle: Callable[[Point, Contest], int]
    ) -> int:
        """Each point's id, in lanes. settle() gives those that are too close to call."""
        block, ones, tops, lows = self.block, self.ones, self.tops, self.lows
        favorite, rivals, span, fuzz, _ = contest
        ids = ones * favorite
        if not rivals:
            return ids
        if not self.columns:
            self.columns = list(map(self._pack, zip(*block.points), block.middle))
        gain = SPAN / (span + fuzz)
        scale, origin = 2 * gain * block.radius / GRID, centers[favorite]
        margin = ones * ceil(LANE_ERROR * sqrt(len(origin)) + fuzz * gain)
        best, doubts = tops, 0  # The least score so far, plus the flag; the favorite's is 0.
        for j, handicap in rivals.items():
            lead = best - ones * floor(handicap * gain)
            for column, a, b in zip(self.columns, centers[j], origin):
                lead += column * floor((a - b) * scale + 0.5)
            wins = lead & tops
            mask = wins - (wins >> 31)
            best -= lead & mask
            ids ^= (ids ^ ones * j) & mask
            doubts |= (lead & lows ^ mask) + margin  # The flag minus |lead|, plus the margin.
        for lane in flagged(doubts & tops, 4):
            guess = ids >> 32 * lane & 0xFFFFFFFF
            ids ^= (guess ^ settle(block.points[lane], contest)) << 32 * lane
        return ids

    def changes(self, old: int, new: int) -> tuple[list[int], list[int]]:
        """The rows whose ids differ between old and new, and their new ids."""
        rows = self.block.rows
        differ = (old ^ new) + self.lows & self.tops
        flags = differ.to_bytes(4 * len(rows), "little")[3::4]
        ids = memoryview(new.to_bytes(4 * len(rows), sys.byteorder)).cast("I")
        ids = ids[:: 1 if sys.byteorder == "little" else -1]
        lanes = list(map(add, accumulate(map(len, flags.split(b"\x80")[:-1])), count()))
        return [rows[lane] for lane in lanes], [ids[lane] for lane in lanes]


class Tally:
    """Each point as one int, in lanes of 8 bytes: a count of 1, then its coordinates.

    The coordinates are rounded once, to whole steps, so sums of these ints never drift.
    No coordinate may exceed reach in magnitude.
    """

    def __init__(self, columns: Columns, reach: float):
        n, d = len(columns[0]), len(columns)
        self.offset = 2.0 ** frexp(reach)[1]  # Makes every coordinate positive.
        self.step = self.offset / 2 ** min(50, 62 - n.bit_length())
        rounder = ROUNDER * self.step
        write = Struct(f"<Q{d}d").pack
        shifted = [map(add, column, repeat(rounder + self.offset)) for column in columns]
        self.codes = list(map(int.from_bytes, map(write, repeat(1), *shifted), repeat("little")))
        self.exponents = int.from_bytes(write(0, *[rounder] * d), "little")
        self.layout = Struct(f"<8x{d}Q")
        self.drift = sqrt(d) * (self.step + (n + 8) * 2.0**-52 * self.offset)

    def mean(self, total: int) -> Point:
        """Within drift of what means() gives for the points whose codes add up to total."""
        size = total & 0xFFFFFFFF
        lanes = (total - size * self.exponents).to_bytes(self.layout.size, "little")
        step, offset = self.step / size, self.offset
        return tuple([steps * step - offset for steps in self.layout.unpack(lanes)])


# == The engine =========================================================================
#
# The engine takes a shortcut only where it proves that squared() and means() would agree.
#
# Drift. Centers come from running integer totals, not from means(). In each coordinate
# the two differ by at most half a step of the Tally, plus the rounding in means(), which
# is under n * 2**-53 times the largest coordinate. Tally.drift doubles that, and sqrt(d)
# turns it into a distance.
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
# where the handicap is the score at m. The last term cannot exceed swing = 2 * r * |c - f|.
# So if handicap > swing + fuzz, c wins no point of the block. The other centers are rivals.
#
# Lanes. Scores are scaled to SPAN and computed from x - m and c - f rounded to integer
# vectors, of lengths at most GRID and 0.8 * GRID. Rounding moves each by sqrt(d) / 2 at
# most, so a score errs by under GRID * sqrt(d), and the lead of one score over another by
# under LANE_ERROR * sqrt(d). A point with any lead within that plus fuzz is in doubt.
#
# Doubts. Such a point is measured with math.dist. If two centers are still within blur,
# the centers are replaced by the true means, and squared() decides.

if TYPE_CHECKING:
    # The center nearest to a block's middle; each rival's id and its handicap there; the
    # most that a rival's score can be in the block; and the block's fuzz and blur.
    Contest = tuple[int, dict[int, float], float, float, float]


class Space:
    """Points made ready for any number of runs."""

    def __init__(self, columns: Columns):
        self.columns = columns
        self.points: list[Point] = list(zip(*columns))
        self.n, self.d = len(self.points), len(columns)
        self.slop = slop(self.d)
        self.lanes = {leaf: Lanes(leaf) for leaf in leaves_of(self.points, columns, LEAF)}
        self.root = tree_of(list(self.lanes))
        self.tally = Tally(columns, max(map(abs, self.root.middle)) + self.root.radius)

    def __reduce__(self) -> tuple[type[Space], tuple[Columns]]:
        return Space, (self.columns,)


class Clusters:
    """The state of one run of Lloyd's algorithm."""

    def __init__(self, space: Space, centers: list[Point]):
        k = len(centers)
        self.space, self.centers = space, list(centers)
        self.drift = 0.0  # How far any of the centers may be from the true one.
        self.passes = 0
        self.ids = [k] * space.n  # Every point starts in a spare cluster.
        self.totals = [0] * (k + 1)
        self.moved = set(range(k))  # The clusters whose members the last pass changed.
        self.contenders: dict[Block, set[int]] = {}
        self.packed_ids = {leaf: lanes.ones * k for leaf, lanes in space.lanes.items()}

    def assign_points(self) -> bool:
        """Give each point to its nearest center. Return whether any id changed."""
        self.passes += 1
        k = len(self.centers)
        candidates: Iterable[int] = range(k)
        if len(set(self.centers)) < k:  # Of centers that coincide, only the first can win.
            self._drop_drift()
            candidates = dict(zip(reversed(self.centers), reversed(range(k)))).values()
        rows: list[int] = []
        new_ids: list[int] = []
        self._visit(self.space.root, list(candidates), rows, new_ids)
        ids, totals, codes = self.ids, self.totals, self.space.tally.codes
        old_ids = [ids[row] for row in rows]
        for row, old, new in zip(rows, old_ids, new_ids):
            code = codes[row]
            totals[old] -= code
            totals[new] += code
        self.moved = {*old_ids, *new_ids} - {k}
        if not all(map(totals.__getitem__, self.moved)):  # An emptied cluster's center stays.
            self._drop_drift()
        for row, new in zip(rows, new_ids):
            ids[row] = new
        return bool(rows)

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

    def _drop_drift(self) -> None:
        if self.drift:
            self.centers[:] = means(self.space.columns, self.ids, self.centers)
            self.drift = 0.0

    def _visit(
        self, block: Block, candidates: list[int], rows: list[int], new_ids: list[int]
    ) -> None:
        """Add to rows and new_ids the block's points that change cluster."""
        favorite, rivals, *_ = contest = self._contest(block, candidates)
        contenders = {favorite, *rivals}
        same = contenders == self.contenders.get(block)
        if same and (not rivals or contenders.isdisjoint(self.moved)):
            return
        self.contenders[block] = contenders
        for child in block.children:
            self._visit(child, [favorite, *rivals], rows, new_ids)
        if block.rows:
            lanes, old = self.space.lanes[block], self.packed_ids[block]
            new = self.packed_ids[block] = lanes.nearest(contest, self.centers, self._settle)
            if new != old:
                changed, ids = lanes.changes(old, new)
                rows += changed
                new_ids += ids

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
                if handicap <= swing + fuzz:
                    rivals[j] = handicap
                    if handicap + swing > span:
                        span = handicap + swing
        return favorite, rivals, span, fuzz, blur

    def _settle(self, point: Point, contest: Contest) -> int:
        """The id of one point, which the lanes could not call."""
        favorite, rivals, _, _, blur = contest
        centers = self.centers
        (least, j), (second, _), *_ = gaps = sorted(
            [(dist(point, centers[j]), j) for j in (favorite, *rivals)]
        )
        if second > least + blur:
            return j
        self._drop_drift()
        return min([(squared(point, centers[j]), j) for gap, j in gaps if gap <= least + blur])[1]
