"""DBSCAN that gives exactly the ids of the textbook loops, in memory that follows the input.

    python dbscan.py data.txt 0.1       one cluster id per row; --help has the rest

    >>> dbscan([[0, 0], [0, 0], [0, 0], [1, 1]], 0.1).ids
    [0, 0, 0, -1]

The algorithm is by Ester, Kriegel, Sander and Xu (1996). They leave the order open, and
here it is fixed: clusters are numbered in the row order of their first core points, and
a border point takes the lowest id among its core neighbors.

Two searches give the same ids: a grid in few dimensions, and a sieve in any number. Both
only propose candidates. Ruler alone decides which points are neighbors. The names, the
reader, the blocks and the command line's plumbing are those of kmeans.py.
"""

from __future__ import annotations

import sys

if (_python := sys.version_info) < (3, 9):  # This program needs Python 3.9 or later.
    sys.exit("This program needs Python 3.9 or later, not {}.{}.".format(*_python))

from itertools import accumulate, product
from math import dist, floor, inf, sqrt
from operator import getitem, mul

import kmeans
from kmeans import TINY, Block, Clustering, progress, slop, squared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, NoReturn

    from kmeans import Columns, Point

    Box = list[tuple[float, float]]  # Each column's least and greatest value.

NOISE = -1


# == DBSCAN =============================================================================


def dbscan(points: Iterable[Iterable[float]], eps: float, min_pts: int | None = None) -> Clustering:
    """Cluster the points; noise gets the id -1. Bad input raises ValueError.

    A core point has at least min_pts neighbors, itself included: by default d + 1.
    """
    columns = kmeans.columns_of(points)
    if not (hasattr(eps, "__float__") and 0 <= eps <= sys.float_info.max):
        raise ValueError(f"EPS must be a finite number, 0 or more; it is {eps!r}")
    min_pts = len(columns) + 1 if min_pts is None else kmeans.whole("min_pts", min_pts)
    return cluster(columns, float(eps), min_pts)


def cluster(columns: Columns, eps: float, min_pts: int) -> Clustering:
    d = len(columns)
    cells = cells_of(columns, eps) if d <= GRID_DIMENSIONS else None
    ids = Grid(columns, eps, min_pts, *cells).ids() if cells else sieve_ids(columns, eps, min_pts)
    return Clustering(columns, ids, [(0.0,) * d] * (max(ids) + 1))


class Ruler:
    """Tells neighbors: points whose sqrt(squared()) is at most eps.

    math.dist is faster but rounds otherwise, so it decides only below inner and above outer.
    """

    def __init__(self, points: list[Point], eps: float):
        self.points, self.eps = points, eps
        margin = eps * slop(len(points[0])) + TINY
        self.inner, self.outer = eps - margin, eps + margin

    def neighbors(self, row: int, candidates: Iterable[int]) -> Iterator[int]:
        points, inner, outer = self.points, self.inner, self.outer
        point = points[row]
        for other in candidates:
            gap = dist(point, points[other])
            if gap <= outer and (gap < inner or sqrt(squared(point, points[other])) <= self.eps):
                yield other

    def apart(self, a: Box, b: Box) -> bool:
        """Whether no two points of the boxes can be neighbors.

        This needs no margin: rounding keeps order, and no two points are closer in any column.
        """
        gaps = [max(low - up, bottom - high, 0.0) for (low, high), (bottom, up) in zip(a, b)]
        return sqrt(squared(tuple(gaps), (0.0,) * len(gaps))) > self.eps

    def box(self, rows: list[int]) -> Box:
        return [(min(xs), max(xs)) for xs in zip(*[self.points[row] for row in rows])]

    def touch(self, a: list[int], b: list[int]) -> bool:
        """Whether any row of a has a neighbor in b. Long lists are halved while they are near."""
        a, b = (a, b) if len(a) <= len(b) else (b, a)
        for row in a if len(a) <= FEW else a[:1]:
            for _ in self.neighbors(row, b):
                return True
        if len(a) <= FEW or self.apart(self.box(a), box := self.box(b)):
            return False
        widths = [high - low for low, high in box]
        t = widths.index(max(widths))
        b = sorted(b, key=lambda row: self.points[row][t])
        return self.touch(a, b[: len(b) // 2]) or self.touch(a, b[len(b) // 2 :])


# == The grid ===========================================================================
#
# A cell's diagonal is just under eps, so its points are all neighbors, and any other
# neighbor is at most two cells away in each column. A full cell, one with min_pts points,
# holds only core points, and joins a cluster as a whole.

GRID_DIMENSIONS = 3  # Above this, the 5**d cells around a point are too many to look up.
MOST_CELLS = 2**30  # In a column. Then a point is misplaced by under 2**-21 of a cell,
SHRINK = 1 - 2**-18  # and cells that are this much smaller still hold only neighbors.
FEW = 12  # Against so few rows, trying every pair costs less than finding boxes.


def cells_of(columns: Columns, eps: float) -> tuple[list[int], list[int]] | None:
    """Each row's cell as one number, and what a step in each column adds to that number.

    None if eps is too small, beside the data's range, for cells to be computed safely.
    """
    side = eps / sqrt(len(columns)) * SHRINK
    keys: list[int] = []
    strides = [1]
    for column in columns:
        low, stride = min(column), strides[-1]
        if side < TINY or (steps := (max(column) - low) / side) > MOST_CELLS:
            return None
        if keys:
            keys = [key + stride * floor((x - low) / side) for key, x in zip(keys, column)]
        else:
            keys = [floor((x - low) / side) for x in column]
        strides.append(stride * (floor(steps) + 5))
    return keys, strides[:-1]


class Grid:
    """The textbook's search, from each core point in turn, with full cells taken whole."""

    def __init__(
        self, columns: Columns, eps: float, min_pts: int, keys: list[int], strides: list[int]
    ):
        self.ruler, self.min_pts, self.keys = Ruler(list(zip(*columns)), eps), min_pts, keys
        self.cells: dict[int, list[int]] = {}
        for row, key in enumerate(keys):
            self.cells.setdefault(key, []).append(row)
        self.waiting = self.cells.copy()  # The cells that may have rows in no cluster yet.
        steps = list(product(range(-2, 3), repeat=len(columns)))
        self.offsets = [sum(map(mul, step, strides)) for step in steps]
        self.sides = [*strides, *(-stride for stride in strides)]
        self._ids = [NOISE] * len(keys)
        self.visited = bytearray(len(keys))

    def ids(self) -> list[int]:
        ids, visited, j = self._ids, self.visited, 0
        for row in range(len(ids)):
            if ids[row] == NOISE and not visited[row]:
                self._grow(row, j)
                j += ids[row] == j
        return ids

    def _grow(self, first: int, j: int) -> None:
        """If the first row is a core point, give the id j to all that can be reached from it."""
        ids, visited, cells, waiting = self._ids, self.visited, self.cells, self.waiting
        keys, min_pts, ruler = self.keys, self.min_pts, self.ruler
        rows, fresh, stale = [first], [], []  # Rows to visit, and full cells to spread from.
        while rows or fresh or stale:
            if rows:
                row = rows.pop()
                key = keys[row]
                if len(cells[key]) >= min_pts:
                    if key in waiting:
                        fresh.append(key)
                        for member in waiting.pop(key):
                            ids[member] = j
                elif not visited[row]:
                    visited[row] = True
                    around = []
                    for offset in self.offsets:
                        if key + offset in cells:
                            around += cells[key + offset]
                    near = list(ruler.neighbors(row, around))
                    if len(near) >= min_pts:
                        for other in near:
                            if ids[other] == NOISE:
                                ids[other] = j
                                rows.append(other)
                continue
            # Cells that share a side nearly always touch, so they go first: by the time
            # that the farther ones are tried, most have joined already.
            if fresh:
                key, offsets = fresh.pop(), self.sides
                stale.append(key)
            else:
                key, offsets = stale.pop(), self.offsets
            for offset in offsets:
                if key + offset in waiting:
                    cell = waiting[key + offset]
                    if len(cell) >= min_pts:
                        if ruler.touch(cells[key], cell):
                            rows.append(cell[0])
                    else:
                        for row in cell:
                            if ids[row] == NOISE and ruler.touch([row], cells[key]):
                                ids[row] = j
                                rows.append(row)


# == The sieve ==========================================================================
#
# Each coordinate is cut down to a level: a count of small steps, modulo 255 so that no
# outlier can coarsen it. Points whose levels differ by m are more than m - 1 steps apart in
# that column, and the sum of those squares is a lower bound on their squared distance. For
# a block, a table gives one column's terms for all its points at once, in lanes of 2 bytes.

SIEVE_LEAF = 512  # Points to a block.
LEVELS = 255  # The last byte value is kept for the empty half of each lane.


class Levels:
    """The level of each coordinate, and the term for each difference in level."""

    def __init__(self, columns: Columns, ruler: Ruler):
        self.ruler, d = ruler, len(columns)
        steps = min(4 * d + 4, 64)  # To eps. More make a finer sieve, but need more tables.
        step = min(ruler.outer, 1e300) / steps
        period = LEVELS * step
        self.levels = list(zip(*[[floor(x % period / step) % LEVELS for x in c] for c in columns]))
        cap = min(255, 2**15 // d)  # No sum of terms may overflow its lane.
        self.limit = cap * max(1, d // 8) - 1  # What a distance of eps comes to.
        gaps = [max(0, min(m, LEVELS - m) - 1.001) / steps for m in range(LEVELS)]
        self.terms = bytes([min(cap, floor(gap * gap * self.limit)) for gap in gaps]) * 2


class Tables(dict[int, int]):
    """One column's terms for a block, by the level of the point in question. Made on demand."""

    def __init__(self, levels: Iterable[int], terms: bytes):
        self.lanes, self.terms = bytearray(b"\xff\xff") * len(levels), terms
        self.lanes[::2] = levels

    def __missing__(self, level: int) -> int:
        terms = self.terms[LEVELS - level : 2 * LEVELS - level] + b"\0"
        table = self[level] = int.from_bytes(self.lanes.translate(terms), "little")
        return table


class Sieve:
    """Finds any point's neighbors among some rows. A subset of them is a mask."""

    def __init__(self, rows: list[int], levels: Levels):
        self.rows, self.levels, self.ruler = rows, levels.levels, levels.ruler
        columns = zip(*[self.levels[row] for row in rows])
        self.tables = [Tables(column, levels.terms) for column in columns]
        ones = kmeans.lane_ones(len(rows), 2)
        self.all = ones << 15
        self.start = ones * (2**15 - 1 - levels.limit)  # A sum past the limit sets the flag.

    def mask(self, start: int, stop: int) -> int:
        return self.all >> 16 * (len(self.rows) - stop + start) << 16 * start

    def neighbors(self, row: int, mask: int) -> Iterable[int]:
        far = sum(map(getitem, self.tables, self.levels[row]), self.start)
        flags = far & mask ^ mask
        if not flags:
            return ()
        return self.ruler.neighbors(row, map(self.rows.__getitem__, kmeans.flagged(flags, 2)))


class Blocks:
    """The three sweeps over the blocks. Only one block's sieve exists at a time."""

    def __init__(self, points: list[Point], eps: float):
        columns = list(zip(*points))
        self.ruler = Ruler(points, eps)
        self.levels = Levels(columns, self.ruler)
        self.leaves = kmeans.leaves_of(points, columns, SIEVE_LEAF)
        self.root = kmeans.tree_of(self.leaves)
        self.boxes = {leaf: self.ruler.box(leaf.rows) for leaf in self.leaves}

    def around(self, leaf: Block, wanted: dict[Block, Any]) -> Iterator[Block]:
        """The other leaves that are wanted, and may hold a neighbor of a point in this one."""
        stack, reach = [self.root], leaf.radius + 2 * self.ruler.outer - self.ruler.eps
        while stack:
            block = stack.pop()
            if dist(block.middle, leaf.middle) <= block.radius + reach:
                stack += block.children
                if block is not leaf and wanted.get(block):
                    if not self.ruler.apart(self.boxes[leaf], self.boxes[block]):
                        yield block

    def sweep(self, task: str) -> Iterator[Block]:
        for done, leaf in enumerate(self.leaves):
            progress.show(f"{task}, {100 * done // len(self.leaves)}% done")
            yield leaf

    def lacking(self, copies: list[int], min_pts: int) -> list[int]:
        """For each row, how many neighbors it lacks to be a core point: 0 or less if it is one."""
        lack = [min_pts] * len(copies)

        def count(rows: list[int], sieve: Sieve) -> list[int]:
            for row in rows:
                for other in sieve.neighbors(row, sieve.all):
                    lack[row] -= copies[other]
                    if lack[row] <= 0:
                        break
            return [row for row in rows if lack[row] > 0]

        # Most points of dense data find enough neighbors in their own block.
        needy = {
            leaf: count(leaf.rows, Sieve(leaf.rows, self.levels))
            for leaf in self.sweep("counting close neighbors")
        }
        later = dict.fromkeys(self.leaves, True)
        settled = set()
        for leaf in self.sweep("counting all neighbors"):
            sieve = Sieve(leaf.rows, self.levels)
            del later[leaf]
            for block in self.around(leaf, needy):
                if (block, leaf) in settled:
                    continue
                if block in later and len(needy[leaf]) + len(needy[block]) > len(block.rows) * 1.2:
                    settled.add((leaf, block))
                    for row in block.rows:
                        for other in sieve.neighbors(row, sieve.all):
                            lack[row] -= copies[other]
                            lack[other] -= copies[row]
                else:
                    needy[block] = count(needy[block], sieve)
        return lack

    def pieces(self, rows: list[int]) -> list[list[int]]:
        """The connected sets among some core rows, largest first."""
        sieve = Sieve(rows, self.levels)
        lanes = {row: lane for lane, row in enumerate(rows)}
        left, pieces = sieve.all, []
        while lanes:
            row, lane = lanes.popitem()
            left ^= 1 << 16 * lane + 15
            piece = [row]
            for row in piece:
                if not left:
                    break
                for other in sieve.neighbors(row, left):
                    left ^= 1 << 16 * lanes.pop(other) + 15
                    piece.append(other)
            pieces.append(piece)
        return sorted(pieces, key=len, reverse=True)


def sieve_ids(columns: Columns, eps: float, min_pts: int) -> list[int]:
    from bisect import bisect

    numbers: dict[Point, int] = {}
    same = [numbers.setdefault(point, len(numbers)) for point in zip(*columns)]
    copies = [0] * len(numbers)
    for row in same:
        copies[row] += 1
    blocks = Blocks(list(numbers), eps)
    lack = blocks.lacking(copies, min_pts)
    pieces = {
        leaf: blocks.pieces([row for row in leaf.rows if lack[row] <= 0])
        for leaf in blocks.sweep("joining close core points")
    }
    others = {leaf: [row for row in leaf.rows if lack[row] > 0] for leaf in blocks.leaves}
    head = list(range(len(copies)))
    for own in pieces.values():
        for piece in own:
            first = min(piece)
            for row in piece:
                head[row] = first
    parent = head.copy()

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    beside: dict[int, set[int]] = {}
    for leaf in blocks.sweep("joining all core points"):
        if not (own := pieces[leaf]):
            continue
        sieve = Sieve([row for piece in own for row in piece], blocks.levels)
        ends = [0, *accumulate(map(len, own))]
        masks = {head[piece[0]]: sieve.mask(*ends[i : i + 2]) for i, piece in enumerate(own)}
        sizes = [-len(piece) for piece in own]
        for block in blocks.around(leaf, pieces):
            for piece in pieces[block]:
                larger = bisect(sizes, -len(piece))
                mask = sieve.mask(0, ends[larger])
                for other in own[: min(larger, len(piece))]:
                    if root(other[0]) == root(piece[0]):
                        mask ^= masks[head[other[0]]]
                for row in piece:
                    if not mask:
                        break
                    for other in {head[other] for other in sieve.neighbors(row, mask)}:
                        mask ^= masks[other]
                        low, high = sorted((root(row), root(other)))
                        parent[high] = low
        for block in (leaf, *blocks.around(leaf, others)):
            for row in others[block]:
                for other in sieve.neighbors(row, sieve.all):
                    beside.setdefault(row, set()).add(head[other])
    firsts: dict[int, int] = {}
    ids = [
        firsts.setdefault(root(row), len(firsts)) if short <= 0 else NOISE
        for row, short in enumerate(lack)
    ]
    for row, heads in beside.items():
        ids[row] = min([ids[other] for other in heads])
    return [ids[row] for row in same]


# == The command line ===================================================================

HELP = f"""\
usage: dbscan.py FILE EPS [options]   print a cluster id for each row; noise is -1
  --min-pts N       neighbors of a core point, itself included (dimensions + 1)
  --output FORM     ids or summary
{kmeans.SHARED_HELP}examples:
  python dbscan.py data.txt 0.1
  python dbscan.py iris.csv 0.42 --output summary --plot iris.svg
"""


def cluster_file(command: kmeans.Command) -> NoReturn:
    if len(command.words) != 2:
        raise kmeans.UsageError("give a FILE and then EPS, the distance between neighbors")
    path, word = command.words
    try:
        eps = kmeans.java_float(word.encode())
    except (ValueError, OverflowError):
        eps = inf
    if not 0 <= eps < inf:
        raise kmeans.UsageError(f"EPS must be a finite number, 0 or more; it is {word!r}")
    min_pts = command.number("--min-pts", 0)
    table, columns = command.load(path)
    min_pts = min_pts or len(columns) + 1
    method = f"DBSCAN, EPS {eps!r}, MinPts {min_pts}"
    result = cluster(columns, eps, min_pts)
    command.finish(kmeans.Outcome(table, result, method, "--scale" in command.options))


def main() -> None:
    kmeans.Command(HELP, ("ids", "summary")).run(cluster_file)


if __name__ == "__main__":
    main()
