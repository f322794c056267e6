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

from itertools import accumulate, chain, islice, product, repeat
from math import dist, floor, inf, sqrt
from operator import attrgetter, getitem, mul, sub

import kmeans
from kmeans import TINY, Block, Clustering, Team, progress, slop, squared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
    from typing import NoReturn, TypeVar

    from kmeans import Columns, Point

    Key = TypeVar("Key")
    Box = list[tuple[float, float]]  # Each column's least and greatest value.

NOISE = -1
FEW = 12  # Against so few rows, trying every pair costs less than finding boxes.


# == DBSCAN =============================================================================


def dbscan(points: Iterable[Iterable[float]], eps: float, min_pts: int | None = None) -> Clustering:
    """Cluster the points; noise gets the id -1. Bad input raises ValueError.

    A core point has at least min_pts neighbors, itself included: by default d + 1.
    """
    columns = kmeans.columns_of(points)
    if not is_eps(eps):
        raise ValueError(f"EPS must be a finite number, 0 or more; it is {eps!r}")
    min_pts = len(columns) + 1 if min_pts is None else kmeans.whole("min_pts", min_pts)
    return cluster(columns, float(eps), min_pts)


def is_eps(value: float) -> bool:
    try:
        return 0 <= value <= sys.float_info.max
    except (TypeError, ArithmeticError):
        return False


def cluster(columns: Columns, eps: float, min_pts: int, team: Team = kmeans.ALONE) -> Clustering:
    points, d = list(zip(*columns)), len(columns)
    grid = Grid(columns, eps) if d <= GRID_DIMENSIONS else None
    if grid and grid.is_safe:
        ids = GridSearch(grid, Ruler(points, eps), min_pts).ids()
    else:
        copies = grouped(points, range(len(points)))  # The sieve takes equal points as one.
        ruler = Ruler(list(copies), eps)
        search = SieveSearch(ruler, list(map(len, copies.values())), min_pts, team)
        ids = list(map(dict(zip(copies, search.ids())).__getitem__, points))
    return Clustering(columns, ids, [(0.0,) * d] * (max(ids) + 1))


def grouped(keys: Iterable[Key], rows: Iterable[int]) -> dict[Key, list[int]]:
    groups: dict[Key, list[int]] = {}
    for key, row in zip(keys, rows):
        groups.setdefault(key, []).append(row)
    return groups


class Ruler:
    """Tells neighbors: points whose sqrt(squared()) is at most eps.

    math.dist is faster but rounds otherwise, so it decides only below inner and above outer.
    """

    def __init__(self, points: list[Point], eps: float):
        self.points, self.eps = points, eps
        margin = eps * slop(len(points[0])) + TINY
        self.inner, self.outer = eps - margin, eps + margin

    def neighbors(self, row: int, candidates: Iterable[int], most: int = 0) -> list[int]:
        """The row's neighbors among the candidates: all, or the first so many."""
        points, outer, found = self.points, self.outer, []
        point = points[row]
        for other in candidates:
            if (gap := dist(point, points[other])) <= outer and (
                gap < self.inner or sqrt(squared(point, points[other])) <= self.eps
            ):
                found.append(other)
                if len(found) == most:
                    break
        return found

    def box(self, rows: list[int]) -> Box:
        return kmeans.ranges_of(zip(*[self.points[row] for row in rows]))

    def apart(self, a: Box, b: Box) -> bool:
        """Whether the boxes are out of range. This needs no margin, as rounding keeps order."""
        gaps = [max(low - top, bottom - high, 0.0) for (low, high), (bottom, top) in zip(a, b)]
        return sqrt(squared(tuple(gaps), (0.0,) * len(gaps))) > self.eps

    def touch(self, a: list[int], b: list[int]) -> bool:
        """Whether any row of a has a neighbor in b. Long lists are halved until they are apart."""
        a, b = sorted([a, b], key=len)
        if any(self.neighbors(row, b, 1) for row in (a if len(a) <= FEW else a[:1])):
            return True
        if len(a) <= FEW or self.apart(self.box(a), box := self.box(b)):
            return False
        widest = max(range(len(box)), key=lambda t: box[t][1] - box[t][0])
        b = sorted(b, key=lambda row: self.points[row][widest])
        return self.touch(a, b[: len(b) // 2]) or self.touch(a, b[len(b) // 2 :])


# == The grid ===========================================================================
#
# A square is just over eps wide, so a point's neighbors lie in its own square or the next
# ones. Squares are cut into cells whose diagonal is under eps. A full cell, one with min_pts
# points, thus holds only core points, and its first row can stand for all of them.

GRID_DIMENSIONS = 5  # Above this, the 3**d squares around a point are too many to look up.
MOST_CELLS = 2**30  # In a column. Then a point is misplaced by under 2**-21 of a cell,
STRETCH = 1 + 2**-18  # and squares that are this much wider than eps still miss no neighbor.


class Grid:
    """Numbers the squares, or with more cuts to a side, the cells."""

    def __init__(self, columns: Columns, eps: float):
        ranges = kmeans.ranges_of(columns)
        self.columns, self.lows = columns, [low for low, _ in ranges]
        self.cuts = 2 if len(columns) < 4 else 4  # Above sqrt(d); a power of 2, so that cells nest.
        self.side = eps * STRETCH + TINY
        self.spans = [(high - low) / self.side for low, high in ranges]
        self.is_safe = 1e6 * TINY < eps < 1e300 and max(self.spans) * self.cuts < MOST_CELLS

    def strides(self, cuts: int) -> list[int]:
        return [1, *accumulate([floor(span * cuts) + 3 for span in self.spans[:-1]], mul)]

    def keys(self, columns: Iterable[Iterable[float]], cuts: int) -> Iterable[int]:
        side = self.side / cuts
        keys: Iterable[int] = repeat(0)
        for column, low, stride in zip(columns, self.lows, self.strides(cuts)):
            keys = [key + stride * floor((x - low) / side) for key, x in zip(keys, column)]
        return keys


class Square:
    __slots__ = ("around", "key", "rows", "waiting")

    def __init__(self, key: int):
        self.key = key
        self.rows: list[int] = []
        self.waiting: list[int] = []  # The leaders that are in no cluster yet.
        self.around: list[Square] = []  # This square and the next ones, once they are needed.


class GridSearch:
    """The textbook's search, over leaders: the first row of a full cell, or any row of another."""

    def __init__(self, grid: Grid, ruler: Ruler, min_pts: int):
        self.ruler, self.min_pts = ruler, min_pts
        n, d = len(ruler.points), len(grid.columns)
        cells = grouped(grid.keys(grid.columns, grid.cuts), range(n)).values()
        self.full = {cell[0]: cell for cell in cells if len(cell) >= min_pts}
        leaders = sorted(chain(self.full, *[cell for cell in cells if len(cell) < min_pts]))
        self.squares: dict[int, Square] = {}
        self.square_of: dict[int, Square] = {}
        keys = grid.keys([map(column.__getitem__, leaders) for column in grid.columns], 1)
        for row, key in zip(leaders, keys):
            square = self.squares.get(key) or self.squares.setdefault(key, Square(key))
            square.waiting.append(row)
            square.rows += self.full.get(row, (row,))
            self.square_of[row] = square
        nearest_first = sorted(product((0, -1, 1), repeat=d), key=lambda step: -step.count(0))
        strides = grid.strides(1)
        self.offsets = [sum(map(mul, step, strides)) for step in nearest_first]
        self.tested, self.done = bytearray(n), 0
        self.found = [NOISE] * n

    def ids(self) -> list[int]:
        ids, j = self.found, 0
        for row in self.square_of:
            if ids[row] == NOISE and self._is_new_core(row):
                self._grow(row, j)
                j += 1
        for row, cell in self.full.items():
            for member in cell:
                ids[member] = ids[row]
        return ids

    def _is_new_core(self, row: int) -> bool:
        """Whether the row is a core point that has not been asked about before."""
        if self.tested[row]:
            return False
        self.tested[row] = True
        self.done += 1
        if self.done % 256 == 1:
            progress.show(f"{100 * self.done // len(self.square_of)}% of points searched")
        square = self.square_of[row]
        if not square.around:
            key, get = square.key, self.squares.get
            square.around = [other for offset in self.offsets if (other := get(key + offset))]
        if row in self.full:
            return True
        candidates = chain.from_iterable(map(attrgetter("rows"), square.around))
        return len(self.ruler.neighbors(row, candidates, self.min_pts)) == self.min_pts

    def _grow(self, first: int, j: int) -> None:
        """Give the id j to a core point, and to every waiting leader that it leads to.

        Leaders that are neighbors join at once. Where a full cell is involved, other rows may
        be neighbors though the leaders are not. That search comes last, when few still wait.
        """
        ids, full, square_of, ruler = self.found, self.full, self.square_of, self.ruler
        ids[first] = j
        square_of[first].waiting.remove(first)
        fresh = [first]
        unfinished: list[int] = []
        while cores := fresh or unfinished:
            row = cores.pop()
            waiting = []
            for square in square_of[row].around:
                waiting += square.waiting
            if not waiting:
                continue
            if cores is fresh:
                joining = ruler.neighbors(row, waiting)
                if row in full or not full.keys().isdisjoint(waiting):
                    unfinished.append(row)
            else:
                cell = full.get(row, [row])
                joining = [
                    other
                    for other in waiting
                    if (row in full or other in full)
                    and ruler.touch(cell, full.get(other, [other]))
                ]
            for other in joining:
                ids[other] = j
                square_of[other].waiting.remove(other)
                if self._is_new_core(other):
                    fresh.append(other)


# == The sieve ==========================================================================
#
# Each coordinate is cut down to a level: a count of small steps, modulo 255 so that no
# outlier can coarsen it. Points whose levels differ by m are at least m - 1 steps apart in
# that column, and the sum of those squares is a lower bound on their squared distance. For
# a block, a table gives one column's terms for all its points at once, in lanes of 2 bytes.

LEVELS = 255  # The last byte value marks the high half of each lane.
SPARSE = 0.6  # If this share of two blocks lacks neighbors, one search had better serve both.
SMALL_BLOCK = 300  # Up to here, measuring every pair costs less than making the tables.


class Levels(dict[int, bytes]):
    """Each row's levels, made on demand, and the term for each difference in level."""

    def __init__(self, ruler: Ruler):
        self.ruler, d = ruler, len(ruler.points[0])
        steps = min(3 * d + 4, 64)  # To eps. More make a finer sieve, but need more tables.
        self.step = min(ruler.outer, 1e300) / steps
        cap = min(255, 2**15 // d)  # No sum of terms may overflow its lane.
        # Each lane starts with this high byte, so that a sum past the limit sets its flag.
        self.high = 128 - max(1, cap * d // 2000)
        limit = 2**15 - 256 * self.high - 1  # What a distance of eps comes to.
        gaps = [max(0, min(m, LEVELS - m) - 1.001) / steps for m in range(LEVELS)]
        self.terms = bytes([min(cap, floor(gap * gap * limit)) for gap in gaps]) * 2

    def __missing__(self, row: int) -> bytes:
        step, period = self.step, LEVELS * self.step  # The remainder is exact for any magnitude.
        self[row] = bytes([floor(x % period / step) % LEVELS for x in self.ruler.points[row]])
        return self[row]


class Tables(dict[int, int]):
    """One column's terms for a block, by the level of the point in question. Made on demand."""

    def __init__(self, levels: bytes, terms: bytes, high: int):
        self.terms, self.high = terms, high
        self.lanes = bytearray([LEVELS, LEVELS]) * len(levels)
        self.lanes[::2] = levels

    def __missing__(self, level: int) -> int:
        terms = self.terms[LEVELS - level : 2 * LEVELS - level] + bytes([self.high])
        table = self[level] = int.from_bytes(self.lanes.translate(terms), "little")
        return table


class Sieve:
    """Finds any point's neighbors among some rows of a leaf. A mask is a set of those rows."""

    def __init__(self, leaf: Block, rows: list[int], levels: Levels):
        self.rows, self.levels = rows, levels
        self.middle, self.reach = leaf.middle, leaf.radius + levels.ruler.outer
        self.tables: list[Tables] = []
        self.lanes = {row: lane for lane, row in enumerate(rows)}
        self.everyone = kmeans.lane_ones(len(rows), 16) << 15

    def mask(self, row: int) -> int:
        return 1 << 16 * self.lanes[row] + 15

    def neighbors(self, row: int, mask: int, most: int = 0) -> list[int]:
        levels = self.levels
        if dist(levels.ruler.points[row], self.middle) > self.reach:
            return []
        if not self.tables:
            block, d = b"".join([levels[member] for member in self.rows]), len(levels[row])
            self.tables = [
                Tables(block[t::d], levels.terms, 0 if t else levels.high) for t in range(d)
            ]
        terms = map(getitem, self.tables, levels[row])
        flags = sum(terms, next(terms)) & mask ^ mask
        if not flags:
            return []
        return levels.ruler.neighbors(row, kmeans.flagged(flags, 16, self.rows), most)


def shown(task: str, leaves: list[Block]) -> Iterator[Block]:
    for done, leaf in enumerate(leaves):
        progress.show(f"{task}, {100 * done // len(leaves)}% done")
        yield leaf


class SieveSearch:
    """Counts neighbors, then joins the core points, with one block's sieve at a time."""

    def __init__(self, ruler: Ruler, copies: list[int], min_pts: int, team: Team):
        self.ruler, self.copies, self.team = ruler, copies, team
        self.levels = Levels(ruler)
        self.leaves = kmeans.leaves_of(list(zip(*ruler.points)))
        self.root = kmeans.tree_of(self.leaves)
        self.boxes: dict[Block, Box] = {}
        self.lack = [min_pts - own for own in copies]  # Neighbors short of being a core point.
        self.parent = list(range(len(copies)))  # Leads to the first core row of each cluster.

    def ids(self) -> list[int]:
        """Each row's id. A row is needy as long as it lacks neighbors."""
        self._count("counting close neighbors", self._count_within)
        self.needy = self._needy()
        self._count("counting all neighbors", self._count_around)
        self.needy = self._needy()
        borders = self._join()
        firsts: dict[int, int] = {}
        ids = [
            NOISE if lack > 0 else firsts.setdefault(self._first(row), len(firsts))
            for row, lack in enumerate(self.lack)
        ]
        for row, core in borders:
            if ids[row] == NOISE or ids[core] < ids[row]:
                ids[row] = ids[core]
        return ids

    def _needy(self) -> dict[Block, list[int]]:
        return {leaf: [row for row in leaf.rows if self.lack[row] > 0] for leaf in self.leaves}

    def _around(self, leaf: Block, work: Mapping[Block, Sized]) -> Iterator[Block]:
        """The other leaves that have work, and may hold a neighbor of a point in this one."""
        stack, reach = [self.root], leaf.radius + self.ruler.outer
        while stack:
            block = stack.pop()
            if dist(block.middle, leaf.middle) <= block.radius + reach:
                stack += block.children
                if block is not leaf and work.get(block) and self._boxes_meet(leaf, block):
                    yield block

    def _boxes_meet(self, a: Block, b: Block) -> bool:
        for leaf in (a, b):
            self.boxes[leaf] = self.boxes.get(leaf) or self.ruler.box(leaf.rows)
        return not self.ruler.apart(self.boxes[a], self.boxes[b])

    def _count(self, task: str, count: Callable[[Block], None]) -> None:
        """Count in this process's share of the leaves, then add in what the others counted."""
        before, n = self.lack.copy(), len(self.lack)
        for leaf in shown(task, self.team.share(self.leaves)):
            count(leaf)
        found = self.team.pool(list(map(sub, before, self.lack)))
        self.lack = [lack - sum(found[row::n]) for row, lack in enumerate(before)]

    def _count_within(self, leaf: Block) -> None:
        """Most points of dense data find enough neighbors in their own block, and stop there."""
        if len(leaf.rows) > SMALL_BLOCK:
            self._count_for(leaf.rows, Sieve(leaf, leaf.rows, self.levels))
        else:
            for place, row in enumerate(leaf.rows):
                self._count_both_ways(row, self.ruler.neighbors(row, leaf.rows[:place]))

    def _count_around(self, leaf: Block) -> None:
        sieve = Sieve(leaf, leaf.rows, self.levels)
        for block in self._around(leaf, self.needy):
            if any(len(self.needy[b]) <= SPARSE * len(b.rows) for b in (leaf, block)):
                self._count_for(self.needy[block], sieve)
            elif block.rows[0] > leaf.rows[0]:  # Otherwise the block's own turn counts for both.
                for row in block.rows:
                    self._count_both_ways(row, sieve.neighbors(row, sieve.everyone))

    def _count_for(self, rows: list[int], sieve: Sieve) -> None:
        lack, copies = self.lack, self.copies
        for row in rows:
            if lack[row] > 0:
                for other in sieve.neighbors(row, sieve.everyone, lack[row] + 1):
                    if other != row:
                        lack[row] -= copies[other]

    def _count_both_ways(self, row: int, neighbors: list[int]) -> None:
        for other in neighbors:
            self.lack[row] -= self.copies[other]
            self.lack[other] -= self.copies[row]

    def _join(self) -> list[tuple[int, int]]:
        """Split each block's core points into pieces, and join those to earlier blocks' pieces.

        Return the border rows, each paired with the first row of every piece that it touches.
        """
        pieces: dict[Block, list[list[int]]] = {}
        borders: list[tuple[int, int]] = []
        mine = set(self.team.share(self.leaves))
        for leaf in shown("joining core points", self.leaves):
            sieve = Sieve(leaf, [row for row in leaf.rows if self.lack[row] <= 0], self.levels)
            if not sieve.rows:
                continue
            own = sorted(self._pieces(sieve), key=lambda pair: -len(pair[0]))
            pieces[leaf] = [piece for piece, _ in own]
            masks = {piece[0]: mask for piece, mask in own}
            head = {row: piece[0] for piece, _ in own for row in piece}
            for block in self._around(leaf, pieces):
                for piece in pieces[block]:
                    self._link(piece, sieve, masks, head)
            for block in (leaf, *self._around(leaf, self.needy)) if leaf in mine else ():
                for row in self.needy[block]:
                    borders += {(row, head[core]) for core in sieve.neighbors(row, sieve.everyone)}
        return self.team.pool(borders)

    def _pieces(self, sieve: Sieve) -> Iterator[tuple[list[int], int]]:
        """The connected sets among the sieve's rows, each with its mask."""
        left = sieve.everyone
        for first in sorted(sieve.rows):
            if left & sieve.mask(first):
                piece, before = [first], left
                left ^= sieve.mask(first)
                for row in piece:
                    for other in sieve.neighbors(row, left) if left else ():
                        left ^= sieve.mask(other)
                        self.parent[other] = first
                        piece.append(other)
                yield piece, before ^ left

    def _link(
        self, piece: list[int], sieve: Sieve, masks: dict[int, int], head: dict[int, int]
    ) -> None:
        """Join a piece to each of the sieve's pieces that it touches."""
        foreign = sieve.everyone
        for other in islice(masks, len(piece)):  # Testing more would cost more than it saves.
            if self._first(other) == self._first(piece[0]):
                foreign ^= masks[other]
        for row in piece:
            while foreign and (cores := sieve.neighbors(row, foreign, 1)):
                foreign ^= masks[head[cores[0]]]
                low, high = sorted([self._first(row), self._first(cores[0])])
                self.parent[high] = low

    def _first(self, row: int) -> int:
        parent = self.parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row


# == The command line ===================================================================

HELP = f"""\
usage: dbscan.py FILE EPS [options]   print each row's cluster id; noise is -1
  --min-pts N       neighbors of a core point, itself included (dimensions + 1)
  --output FORM     ids or summary
{kmeans.SHARED_HELP}examples:
  python dbscan.py data.txt 0.1
  python dbscan.py iris.csv 0.42 --output summary --plot iris.svg
"""
SIEVE_WORK = 50  # A value costs the sieve about as much as so many centers cost k-means.


def cluster_file(command: kmeans.Command) -> NoReturn:
    if len(command.words) != 2:
        raise kmeans.UsageError("give a FILE and then EPS, the distance between neighbors")
    path, word = command.words
    try:
        eps = kmeans.java_float(word.encode())
    except (ValueError, OverflowError):
        eps = inf
    if not is_eps(eps):
        raise kmeans.UsageError(f"EPS must be a finite number, 0 or more; it is {word!r}")
    min_pts = command.number("--min-pts", 0)
    table, columns = command.load(path)
    min_pts = min_pts or len(columns) + 1
    method = f"DBSCAN, EPS {eps!r}, MinPts {min_pts}"
    n, d = len(columns[0]), len(columns)
    if d <= GRID_DIMENSIONS:  # The grid is searched in one piece.
        result = cluster(columns, eps, min_pts)
    else:
        plan = list(map(list, columns)), eps, min_pts  # Lists can be sent to another process.
        result = kmeans.on_all_cores(SIEVE_WORK * n * d, n * (d + 10), cluster, *plan)
    command.finish(kmeans.Outcome(table, result, method, "--scale" in command.options))


def main() -> None:
    kmeans.Command("dbscan.py", HELP, "--min-pts=", ("ids", "summary")).run(cluster_file)


if __name__ == "__main__":
    main()
