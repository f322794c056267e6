"""DBSCAN that gives exactly the ids of the textbook loops, in memory proportional to the input.

    python dbscan.py data.txt 0.1       one cluster id per row; --help has the rest

    >>> dbscan([[0, 0], [0, 0], [0, 0], [1, 1]], 0.1).ids
    [0, 0, 0, -1]

Two points are neighbors if they are at most eps apart. A core point has at least min_pts
neighbors, itself included. Core points that are neighbors are in the same cluster. Any other
point is a border point if it has a core neighbor, and noise if it has none.

The algorithm is by Ester, Kriegel, Sander and Xu (1996). They leave the order open, and
here it is fixed: clusters are numbered in the row order of their first core points, and
a border point takes the lowest id among its core neighbors.

Each section starts with "# == " and its name, and says which others it uses. In order:

  The algorithm
    DBSCAN              picks a search, and turns what it finds into ids
    Partial clusters    what a search finds, and the union-find that merges it
    Neighbors           the one test of whether two points are neighbors
  The searches
    Isolated sets       small sets of rows with no neighbor outside, searched pair by pair
    The grid            the search for few columns and a small MinPts
    The leaf search     the search for all other input, one leaf of a k-d tree at a time
    Leaves              how the rows are split into those leaves
    The leaf index      a point's neighbors in a leaf, from bounds on all its distances at once
  The command
    Choosing EPS        the table and the picture of --suggest
    The command line    options in, results out

The words n, d, row, column and id mean what they do in kmeans.py. That file also supplies the
reader, the output, and the workers: the processes that share a command's work.
"""

from __future__ import annotations

import sys

if (_python := sys.version_info) < (3, 9):  # This program needs Python 3.9 or later.
    sys.exit("This program needs Python 3.9 or later, not {}.{}.".format(*_python))

import os
from bisect import bisect
from itertools import accumulate, chain, combinations, count, product, repeat, starmap
from math import ceil, dist, floor, hypot, inf, nan, nextafter, sqrt
from operator import add, getitem, mul
from struct import Struct

import kmeans
from kmeans import (
    Dataset,
    DbscanResult,
    InputError,
    Workers,
    members_of,
    relative_error,
    select_rows,
    squared_distance,
    with_progress,
)

__all__ = ["dbscan"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from collections.abc import Iterable, Iterator, Sequence

    from kmeans import Cells, Columns, Floats, Ids, Rows, Text

NOISE = kmeans.NOISE


# == DBSCAN =============================================================================
#
# Each worker searches around its own share of the rows, and notes the partial clusters that it
# finds. Between them the workers find every core row, and ids_of() merges what they found.
# Uses: Partial clusters, Neighbors, Isolated sets, The grid, The leaf search.

# The grid's time for a point grows with MinPts * 2**d. Up to this product it is the fastest search.
MAX_GRID_WORK = 250


def dbscan(points: object, eps: float, min_pts: int | None = None) -> DbscanResult:
    """Cluster the points; noise gets the id -1. Bad input raises ValueError.

    The points are what kmeans.load() returns; or rows of numbers, a flat list of numbers, or an
    array or frame of numbers alone. A core point has at least min_pts neighbors, itself included:
    by default d + 1.
    """
    eps = checked_eps(kmeans.number_or_nan(eps))
    with kmeans.PythonCall():
        data = kmeans.dataset_of(points)
        return cluster(data, eps, checked_min_pts(min_pts, data), kmeans.SERIAL)


def checked_eps(eps: float) -> float:
    if not 0 <= eps < inf:
        raise InputError("EPS must be a finite number, 0 or more")
    return eps


def checked_min_pts(min_pts: int | None, data: Dataset) -> int:
    return data.d + 1 if min_pts is None else kmeans.checked_count("MinPts", min_pts)


def cluster(data: Dataset, eps: float, min_pts: int, workers: Workers) -> DbscanResult:
    """Search in the way that suits the data, and number the clusters that are found."""
    found = PartialClusters()
    if min_pts * 2**data.d <= MAX_GRID_WORK and eps >= MIN_GRID_EPS:
        search_grid(Grid(data.columns, eps), min_pts, workers, found)
    else:
        test = NeighborTest(data.columns, eps)
        small_sets, other_rows = isolated_sets(test)
        needs_index = bool(other_rows) and index_pays(test, other_rows, min_pts)
        for rows in workers.share(small_sets if needs_index else [*small_sets, other_rows]):
            search_pairs(test, rows, min_pts, found)
        if needs_index:
            search_leaves(test, other_rows, min_pts, workers, found)
    return DbscanResult(data, ids_of(found, data.n, workers), eps, min_pts)


def ids_of(found: PartialClusters, n: int, workers: Workers) -> Ids:
    """Merge all the workers' partial clusters, and return the id of each of the n rows.

    Each partial cluster first gets a provisional id: 1 + its first row. That leaves 0 to mean
    none, so the workers can combine their arrays of provisional ids by adding them.
    """
    core_ids = kmeans.unpacked(0, n)
    own_ids = [1 + min(partial) for partial in found.partials]
    for partial, provisional in zip(found.partials, own_ids):
        for row in partial:
            core_ids[row] = provisional
    core_ids = workers.all_sum(core_ids)

    # A cluster's root is its least provisional id, so roots sort as the final ids must.
    merged = UnionFind()
    for a, b in workers.all_gather(list({(core_ids[a], core_ids[b]) for a, b in found.links})):
        merged.union(a, b)
    roots = {provisional: merged.find(provisional) for provisional in workers.all_gather(own_ids)}

    border_ids = kmeans.unpacked(0, n)
    for row, neighbors in found.non_core:
        if adjacent := {core_ids[other] for other in neighbors} - {0}:
            border_ids[row] = min(adjacent, key=roots.__getitem__)

    numbers = dict(zip(sorted(set(roots.values())), count()))
    final_ids = {provisional: numbers[root] for provisional, root in roots.items()} | {0: NOISE}
    return list(map(final_ids.__getitem__, map(add, core_ids, workers.all_sum(border_ids))))


# == Partial clusters ===================================================================
#
# A partial cluster, or "partial", is a list of core rows that are known to be in one cluster.
# A cluster may be found as several partials, by different workers or in different leaves.
# Uses no other section.


class PartialClusters:
    """What one worker has found. Each core row is in exactly one partial, of one worker."""

    def __init__(self) -> None:
        self.partials: list[Rows] = []
        # Pairs of core rows that are in one cluster. Their partials may be any worker's.
        self.links: list[tuple[int, int]] = []
        # Rows that are not core, each with at least one row of every partial that it neighbors.
        self.non_core: list[tuple[int, Iterable[int]]] = []


class UnionFind:
    """Disjoint sets of integers. Each integer starts alone, and a set's root is its least one."""

    def __init__(self) -> None:
        self.parents: dict[int, int] = {}  # A root has no entry.

    def find(self, item: int) -> int:
        """The root of the item's set."""
        parents = self.parents
        root = item
        while root in parents:
            root = parents[root]
        while item != root:  # Compress the path, so that the next search is short.
            parents[item], item = root, parents[item]
        return root

    def union(self, a: int, b: int) -> None:
        """Merge the sets of a and b."""
        low, high = sorted([self.find(a), self.find(b)])
        if low != high:
            self.parents[high] = low


# == Neighbors ==========================================================================
#
# The searches propose candidates, and NeighborTest decides. A search may decide by itself only
# where it can prove that a distance is outside the range that eps_bounds() leaves in doubt.
# Uses no other section.

SHORT_LIST = 12  # A list of up to this many rows is quickest to handle one row at a time.


def eps_bounds(eps: float, d: int) -> tuple[float, float]:
    """Two radii, inner and outer: points nearer than inner are neighbors, and none beyond outer.

    They are eps less and plus a tolerance, which covers a distance's relative rounding error and
    the underflow of its square. A distance under 1.5e-162 has a square of 0, so it is within any
    eps. No distance reaches 1e300, so outer stops there, and sums with it cannot overflow.
    """
    underflow = kmeans.underflow_error(d) / sqrt(2)
    inner = eps * sqrt(1 - (underflow / eps) ** 2) if eps > underflow else 0
    outer = hypot(eps, underflow)
    error = relative_error(d)
    return max(inner, 1.5e-162) * (1 - error), min(outer * (1 + error), 1e300)


class NeighborTest:
    """Tells which rows are neighbors: sqrt(squared_distance()) of their points is at most eps.

    math.dist is faster but rounds differently, so it decides only below inner and above outer.
    """

    def __init__(self, columns: Columns, eps: float):
        self.columns = columns
        self.points = list(zip(*columns))
        self.eps = eps
        self.inner, self.outer = eps_bounds(eps, len(columns))

    def neighbors(self, row: int, candidates: Iterable[int], enough: int = -1) -> Ids:
        """The row's neighbors among the candidates. If enough is given, it stops at that many."""
        points, inner, outer = self.points, self.inner, self.outer
        found = []
        point = points[row]
        for other in candidates:
            distance = dist(point, points[other])
            if distance <= outer and (
                distance < inner or sqrt(squared_distance(point, points[other])) <= self.eps
            ):
                found.append(other)
                enough -= 1
                if enough == 0:
                    break
        return found

    def are_adjacent(self, a: Rows, b: Rows) -> bool:
        """Whether any row of a has a neighbor in b. All must be within a few eps of each other.

        The longer list is halved, until one list is short or the two are provably apart.
        """
        stack = [(a, b)]
        while stack:
            a, b = sorted(stack.pop(), key=len)
            for row in a if len(a) <= SHORT_LIST else a[:1]:
                if self.neighbors(row, b, 1):
                    return True
            if len(a) > SHORT_LIST and not self._are_apart(a, b):
                b = [row for _, row in sorted(zip(self.distances(b, b[-1]), b))]
                stack += (a, b[: len(b) // 2]), (a, b[len(b) // 2 :])
        return False

    def distances(self, rows: Rows, row: int) -> Floats:
        """The distance of each of the rows from the one row, by math.dist."""
        return list(map(dist, map(self.points.__getitem__, rows), repeat(self.points[row])))

    def _are_apart(self, a: Rows, b: Rows) -> bool:
        """Whether a and b are over eps apart when projected on a line from p in a to q in b.

        Projecting never lengthens a distance, so True proves that a has no neighbor in b.
        """
        _, q = min(zip(self.distances(b, a[0]), b))
        length, p = min(zip(self.distances(a, q), a))
        outer = self.outer

        def projections(rows: Rows) -> Floats:
            """Each row's position along the line, times 2 * length / outer."""
            pairs = zip(self.distances(rows, p), self.distances(rows, q))
            return [(to_p - to_q) / outer * (to_p + to_q) for to_p, to_q in pairs]

        tolerance = outer / 1e9  # This amply covers the rounding of the projections.
        return min(projections(b)) - max(projections(a)) > 2 * length + tolerance


# == Isolated sets ======================================================================
#
# By the triangle inequality, the distances of two neighbors from any third point, the pivot,
# differ by at most eps. So where the sorted distances from a pivot jump by more than eps, the
# rows split into isolated sets: no row has a neighbor outside its own set. Clusters in many
# columns usually split like this, and a small set needs no index.
# Uses: Partial clusters, Neighbors.

MAX_PAIRWISE_ROWS = 250  # Up to this many rows, measuring every pair costs less than an index.
PAIRWISE_COLUMNS = 1000  # Past this many columns, MAX_PAIRWISE_ROWS grows with d.
MIN_SPLIT_SHARE = 0.02  # Splits that remove a smaller share of the rows would go on too long.


def isolated_sets(test: NeighborTest) -> tuple[list[Rows], Ids]:
    """The isolated sets that are small enough for search_pairs(), and all the other rows.

    A split fails if it leaves nearly all the rows together. The cause may be a pivot that is far
    from them all, so if the split removed any row, the rest get one more try.
    """
    max_rows = MAX_PAIRWISE_ROWS * max(1, len(test.columns) / PAIRWISE_COLUMNS)
    small_sets = []
    other_rows: Ids = []
    stack: list[tuple[Rows, bool]] = [(range(len(test.points)), False)]
    while stack:
        rows, failed_before = stack.pop()
        if len(rows) <= max_rows:
            small_sets.append(rows)
            continue
        for part in split_by_pivot(test, rows):
            failed = len(part) > max(max_rows, (1 - MIN_SPLIT_SHARE) * len(rows))
            if failed and (failed_before or len(part) == len(rows)):
                other_rows += part
            else:
                stack.append((part, failed))
    return small_sets, sorted(other_rows)


def split_by_pivot(test: NeighborTest, rows: Rows) -> list[Ids]:
    """Sort the rows by distance from the first, and cut where that jumps by more than eps."""
    distances = test.distances(rows, rows[0])
    order = [rows[i] for i in sorted(range(len(rows)), key=distances.__getitem__)]
    distances = sorted(distances)
    # Each distance has its own tolerance, so that a far row hides no jump among the near ones.
    # outer is eps plus its tolerance, and shrink takes the distances' own tolerance off.
    outer, shrink = test.outer, 1 - 2 * relative_error(len(test.columns))
    jumps = [i for i in range(1, len(rows)) if distances[i] * shrink - distances[i - 1] > outer]
    return [order[start:stop] for start, stop in zip([0, *jumps], [*jumps, len(rows)])]


def search_pairs(test: NeighborTest, rows: Rows, min_pts: int, found: PartialClusters) -> None:
    """Search an isolated set as the textbook does: measure every pair, and expand each cluster."""
    neighbors = {row: [row] for row in rows}
    for i, row in enumerate(rows):
        kmeans.progress.show("measuring pairs")
        for other in test.neighbors(row, rows[:i]):
            neighbors[row].append(other)
            neighbors[other].append(row)
    found.non_core += [(row, neighbors[row]) for row in rows if len(neighbors[row]) < min_pts]
    unassigned = {row for row in rows if len(neighbors[row]) >= min_pts}
    while unassigned:
        partial = [unassigned.pop()]
        for row in partial:  # The list grows during the loop.
            partial += unassigned.intersection(neighbors[row])
            unassigned.difference_update(neighbors[row])
        found.partials.append(partial)


# == The grid ===========================================================================
#
# A grid cell is just over eps wide, so a point's neighbors lie in its own grid cell or in adjacent
# ones. Each grid cell is cut into subcells whose diagonal is under eps, so all the points of a
# subcell are neighbors. A dense subcell, one with min_pts points, thus holds only core points of
# one cluster, and its first row can represent them all.
#
# Why no neighbor is missed: a value x is in interval floor(x / width) of its column, and that is
# computed with no rounding. The width is a double, so it equals p / q for a whole p and a power of
# two q. Multiplying by q is exact, and floor(x / width) = floor(x * q) // p is then a division of
# Python's integers. Neighbors differ by at most a grid cell's width in each column, so their
# intervals differ by at most 1, however far from 0 they lie. A far row only makes integers longer.
#
# Each worker owns a region, which is a range of one column. It also reads a halo of two grid cells
# on each side. So it sees all the neighbors of its own rows, and can tell which of those are core.
# Uses: Partial clusters, Neighbors.

REGION_STRIPS = 16  # A region's rows are ordered in this many strips, to make use of the cache.
REGION_SAMPLE = 500  # This many rows set the regions' edges, to within a few percent of the rows.
MIN_GRID_EPS = 1e-140  # From this eps on, q is under 1e158, so x * q is finite for x up to 1e150.


def intervals_of(values: Floats, width: float) -> Ids:
    """floor(x / width) for each value x, with no rounding."""
    p, q = width.as_integer_ratio()
    scale = float(q)
    return [floor(x * scale) // p for x in values]


class Grid:
    """Gives each grid cell, and each subcell, an integer key.

    Methods take the number of divisions of a grid cell's width: 1 for the grid cells themselves,
    and self.divisions for the subcells.
    """

    def __init__(self, columns: Columns, eps: float):
        self.columns = columns
        self.eps = eps
        inner, self.width = eps_bounds(eps, len(columns))
        self.divisions = 2  # A power of 2 divides the width exactly, so subcells nest.
        while self.width / self.divisions * sqrt(len(columns)) >= inner:
            self.divisions *= 2
        self.ranges = [(min(column), max(column)) for column in columns[:-1]]

    def strides(self, divisions: int) -> Ids:
        """What one interval of each column adds to a key, with a spare interval at each end."""
        ends = [intervals_of(extremes, self.width / divisions) for extremes in self.ranges]
        return [1, *accumulate([last - first + 3 for first, last in ends], mul)]

    def keys(self, columns: Columns, divisions: int) -> Ids:
        """The key of each point of these columns, which hold some of the grid's rows."""
        width = self.width / divisions
        keys = intervals_of(columns[0], width)
        for column, stride in zip(columns[1:], self.strides(divisions)[1:]):
            keys = [key + stride * i for key, i in zip(keys, intervals_of(column, width))]
        return keys

    def offsets(self) -> Ids:
        """What to add to a grid cell's key for itself and each adjacent one, the nearest first."""
        strides = self.strides(1)
        steps = sorted(product((0, -1, 1), repeat=len(strides)), key=lambda step: -step.count(0))
        return [sum(map(mul, step, strides)) for step in steps]


def search_grid(grid: Grid, min_pts: int, workers: Workers, found: PartialClusters) -> None:
    """Search this worker's region. Core rows in the halo link its partials to other workers'."""
    rows, own_count = region_of(grid, workers)
    # The search knows each row by its position i in that list.
    search = RegionSearch(grid, NeighborTest(select_rows(grid.columns, rows), grid.eps), min_pts)
    for i, neighbors in search.remove_non_core():
        if i < own_count:
            found.non_core.append((rows[i], map(rows.__getitem__, neighbors)))
    for partial in search.partials():
        if own_rows := [rows[i] for i in partial if i < own_count]:
            found.partials.append(own_rows)
            if len(own_rows) < len(partial):
                found.links += [(own_rows[0], rows[i]) for i in partial if i >= own_count]


def region_of(grid: Grid, workers: Workers) -> tuple[Rows, int]:
    """The rows of this worker's region and then those of its halo, and how many the region has.

    They come strip by strip, so that near rows are near in memory too.
    """
    samples = [sorted(column[:: len(column) // REGION_SAMPLE + 1]) for column in grid.columns]
    # The column that crosses the most grid cells leaves the fewest rows in a halo.
    crossed = [len(set(intervals_of(sample, grid.width))) for sample in samples]
    t = crossed.index(max(crossed))
    column, sample = grid.columns[t], samples[t]

    strip_count = REGION_STRIPS * workers.size
    quantiles = [sample[len(sample) * i // strip_count] for i in range(1, strip_count)]
    first = REGION_STRIPS * workers.rank
    edges = [-inf, *quantiles, inf][first : first + REGION_STRIPS + 1]
    halo = 2 * grid.width
    edges = [nextafter(edges[0] - halo, -inf), *edges, nextafter(edges[-1] + halo, inf)]

    strips: list[Ids] = [[] for _ in range(len(edges) + 1)]
    for row, i in enumerate(map(bisect, repeat(edges), column)):
        strips[i].append(row)
    _, lower_halo, *region, upper_halo, _ = strips
    return list(chain(*region, lower_halo, upper_halo)), sum(map(len, region))


class RegionSearch:
    """DBSCAN on a region and its halo. Call remove_non_core(), and then partials().

    It works on representatives: the first row of each dense subcell, and every row of the others.
    """

    def __init__(self, grid: Grid, test: NeighborTest, min_pts: int):
        self.test = test
        self.min_pts = min_pts
        self.offsets = grid.offsets()
        subcells = members_of(grid.keys(test.columns, grid.divisions)).values()
        self.dense = {rows[0]: rows for rows in subcells if len(rows) >= min_pts}
        # Each grid cell's rows, by its key.
        self.members: dict[int, Ids] = {}
        # Each grid cell's representatives that are in no partial yet, by its key.
        self.unassigned: dict[int, Ids] = {}
        firsts = [rows[0] for rows in subcells]
        for rows, key in zip(subcells, grid.keys(select_rows(test.columns, firsts), 1)):
            representatives = rows if len(rows) < min_pts else rows[:1]
            if key in self.members:
                self.members[key] += rows
                self.unassigned[key] += representatives
            else:
                self.members[key] = rows.copy()
                self.unassigned[key] = representatives
        self.keys = list(self.members)
        # For each core representative, the unassigned lists of its own grid cell and then of the
        # adjacent ones. The lists are shared, so a row that leaves one is gone for everyone.
        self.unassigned_near: list[Sequence[Ids]] = [()] * len(test.points)

    def remove_non_core(self) -> list[tuple[int, Ids]]:
        """Take the rows that are not core out of unassigned, and return each with its neighbors."""
        members, unassigned = self.members, self.unassigned
        dense, min_pts = self.dense, self.min_pts
        non_core = []
        for key in with_progress("counting neighbors", self.keys):
            near_keys = [key + offset for offset in self.offsets if key + offset in members]
            candidates = [members[other] for other in near_keys]
            unassigned_near = [unassigned[other] for other in near_keys]
            for row in unassigned[key].copy():
                if row not in dense:
                    neighbors = self.test.neighbors(row, chain(*candidates), min_pts)
                    if len(neighbors) < min_pts:
                        non_core.append((row, neighbors))
                        unassigned[key].remove(row)
                        continue
                self.unassigned_near[row] = unassigned_near
        return non_core

    def partials(self) -> Iterator[Ids]:
        """The connected sets of core rows."""
        for key in with_progress("joining core points", self.keys):
            while self.unassigned[key]:
                yield self._expanded(self.unassigned[key].pop())

    def _expanded(self, first: int) -> Ids:
        """All the core rows that are connected to the representative first.

        A representative is expanded in up to two steps. The quick one adds the representatives
        that are its neighbors. But a dense subcell can be adjacent through its other rows, so a
        thorough step compares those. It is put off until last, when few candidates are left.
        """
        unassigned_near, dense = self.unassigned_near, self.dense
        needs_quick = [first]
        needs_thorough: Ids = []
        partial: Ids = []
        while needs_quick or needs_thorough:
            is_quick = bool(needs_quick)
            row = needs_quick.pop() if is_quick else needs_thorough.pop()
            represented = dense.get(row, (row,))
            candidates: Ids = []
            for unassigned in filter(None, unassigned_near[row]):
                candidates += unassigned
            if is_quick:
                partial += represented
                if not candidates:
                    continue
                joining = self.test.neighbors(row, candidates)
                if len(joining) < len(candidates) and (
                    row in dense or not dense.keys().isdisjoint(candidates)
                ):
                    needs_thorough.append(row)
            else:
                joining = [
                    other
                    for other in candidates
                    if (row in dense or other in dense)
                    and self.test.are_adjacent(represented, dense.get(other, (other,)))
                ]
            for other in joining:
                unassigned_near[other][0].remove(other)
            needs_quick += joining
        return partial


# == The leaf search ====================================================================
#
# The rows are split into leaves, and each worker owns some of those. A first pass counts each
# row's neighbors, to tell which rows are core. A second pass finds each leaf's partial clusters,
# and links them. Both passes index one leaf at a time, so that memory stays bounded.
# Uses: Partial clusters, Neighbors, Leaves, The leaf index.

# With more rows than this for each column the index is always used, as search_pairs() keeps every
# pair of neighbors, and those could outgrow the input.
MAX_PAIRWISE_ROWS_PER_COLUMN = 10
SAMPLED_ROWS = 40  # All the pairs of this many rows are measured, to judge whether an index pays.
# Ruling a pair out costs less than measuring it if it is eps * (1 + d / this) apart, or more.
BREAK_EVEN_COLUMNS = 1500
# With this many times MinPts neighbors in a leaf, most rows find enough in their own leaf.
DENSE_FACTOR = 15
# With this many times MinPts neighbors in all, a row's count stops after a small share of the rows.
EARLY_STOP_FACTOR = 5
# Stopping early repays the making of the index from this many neighbors for each column on.
NEIGHBORS_PER_COLUMN = 2


def index_pays(test: NeighborTest, rows: Rows, min_pts: int) -> bool:
    """Whether search_leaves() would be quicker on these rows than measuring every pair.

    It is if most pairs are far enough apart for the index to rule them out; if neighbors are so
    many that counting them stops in the first leaf, or soon after; or if most rows are copies,
    which are searched just once. In hundreds of columns, often none of these holds.
    """
    d = len(test.columns)
    if len(rows) > MAX_PAIRWISE_ROWS_PER_COLUMN * d:
        return True
    sample = [test.points[row] for row in kmeans.sample_of(rows, SAMPLED_ROWS)]
    distances = sorted(starmap(dist, combinations(sample, 2)))
    are_far = distances[len(distances) // 2] > test.eps * (1 + d / BREAK_EVEN_COLUMNS)
    near_share = bisect(distances, test.eps) / len(distances)  # Of all the pairs.
    are_dense = near_share * min(len(rows), MAX_LEAF_VALUES / d) > DENSE_FACTOR * min_pts
    are_many = near_share * len(rows) > max(EARLY_STOP_FACTOR * min_pts, NEIGHBORS_PER_COLUMN * d)
    if are_far or are_dense or are_many:
        return True
    return 2 * len({test.points[row] for row in rows}) < len(rows)


def search_leaves(
    test: NeighborTest, rows: Rows, min_pts: int, workers: Workers, found: PartialClusters
) -> None:
    """Search these rows, which have no neighbors among the other rows.

    Of equal points only the first is searched, with the number of its copies as its weight.
    """
    equal = members_of(map(test.points.__getitem__, rows)).values()
    copies = {rows[same[0]]: [rows[i] for i in same] for same in equal if len(same) > 1}
    weights = {first: len(same) for first, same in copies.items()}
    leaves = leaves_of(test, [rows[same[0]] for same in equal])
    own_leaves = workers.share(leaves)
    non_core: dict[int, Ids] = {
        row: [] for row in non_core_rows(leaves, own_leaves, weights, min_pts)
    }
    found.links += connect_core_rows(leaves, non_core, workers).parents.items()
    for partial in chain(*[leaf.partials for leaf in own_leaves]):
        found.partials.append([row for first in partial for row in copies.get(first, (first,))])
    for first, neighbors in non_core.items():
        found.non_core += [(row, neighbors) for row in copies.get(first, (first,))]


def non_core_rows(
    leaves: list[Leaf], own_leaves: Sequence[Leaf], weights: dict[int, int], min_pts: int
) -> Ids:
    """The rows of own_leaves that are not core. A row's count stops once it reaches min_pts.

    A row that has neighbors in a leaf, but too few so far, joins that leaf's border_candidates.
    """
    needed = {row: min_pts for leaf in own_leaves for row in leaf.rows}
    undecided = {leaf: leaf.rows for leaf in own_leaves}
    # Most points of dense data find enough neighbors in their own leaf, so own_leaves come first.
    for leaf in with_progress("counting neighbors", list(dict.fromkeys([*own_leaves, *leaves]))):
        index = LeafIndex(leaf, leaf.rows, weights)
        for own_leaf, rows in undecided.items():
            if near_rows := own_leaf.rows_near(leaf, rows):
                for row in near_rows:
                    weight = index.count_neighbors(row, needed[row])
                    needed[row] -= weight
                    if weight > 0 and needed[row] > 0:
                        leaf.border_candidates.append(row)
                undecided[own_leaf] = [row for row in rows if needed[row] > 0]
    return list(chain(*undecided.values()))


def connect_core_rows(leaves: list[Leaf], non_core: dict[int, Ids], workers: Workers) -> UnionFind:
    """Set the partials of this worker's leaves, and return their links to those of later leaves.

    non_core has a list for each of this worker's rows that is not core. The list gets one row
    from each partial in which that row has a neighbor.
    """

    def link_to(leaf: Leaf, partials: IndexedPartials) -> None:
        """Compare this worker's earlier partials, and its non-core rows, with a leaf's partials."""
        for earlier in workers.share(leaves[: leaves.index(leaf)]):
            for partial in earlier.partials:
                partials.link(partial[0], earlier.rows_near(leaf, partial), links)
        for row in non_core.keys() & leaf.border_candidates:
            non_core[row] += partials.adjacent_to(row, partials.index.all_rows)

    def find_partials(leaf: Leaf) -> list[Ids]:
        """Find the partials of one of this worker's leaves, and link them while it is indexed."""
        index = LeafIndex(leaf, [row for row in leaf.rows if row not in all_non_core], {})
        leaf.partials = connected_sets(index)
        link_to(leaf, IndexedPartials(index, leaf.partials))
        return leaf.partials

    links = UnionFind()
    all_non_core = set(workers.all_gather(list(non_core)))
    own_leaves = set(workers.share(leaves))
    for leaf, partials in zip(leaves, workers.map("joining core points", find_partials, leaves)):
        if partials and leaf not in own_leaves:
            link_to(leaf, IndexedPartials(LeafIndex(leaf, list(chain(*partials)), {}), partials))
    return links


def connected_sets(index: LeafIndex) -> list[Ids]:
    """The index's rows, in sets that grow from neighbor to neighbor."""
    partials = []
    unassigned = index.all_rows
    while unassigned:
        partial = [index.last_in(unassigned)]
        unassigned ^= index.mask_of(partial)
        for row in partial:  # The list grows during the loop.
            sure, maybe = index.candidates(row, unassigned)
            confirmed = index.confirmed(row, maybe)
            unassigned ^= sure | index.mask_of(confirmed)
            partial += chain(index.rows_in(sure), confirmed)
        partials.append(partial)
    return partials


class IndexedPartials:
    """A leaf's partials, as masks of an index of its core rows. A partial's first row names it."""

    def __init__(self, index: LeafIndex, partials: list[Ids]):
        self.index = index
        self.partials = partials
        self.firsts = {row: partial[0] for partial in partials for row in partial}
        self.masks = {partial[0]: index.mask_of(partial) for partial in partials}

    def adjacent_to(self, row: int, mask: int) -> Iterator[int]:
        """The first row of each partial in the mask that has a neighbor of this row."""
        sure, maybe = self.index.candidates(row, mask)
        while remaining := sure | maybe:
            first = self.firsts[self.index.last_in(remaining)]
            partial = self.masks[first]
            if sure & partial or self.index.confirmed(row, maybe & partial, 1):
                yield first
            sure ^= sure & partial
            maybe ^= maybe & partial

    def link(self, first: int, rows: Rows, links: UnionFind) -> None:
        """Link another leaf's partial to each one here that it is adjacent to.

        That partial is given by its first row, and by those of its rows that are near this leaf.
        """
        unlinked = self.index.all_rows
        # Skip what is linked already. Looking up more partials than rows costs more than it saves.
        for partial in self.partials[: len(rows)]:
            if links.find(partial[0]) == links.find(first):
                unlinked ^= self.masks[partial[0]]
        for row in rows:
            if not unlinked:
                break
            for other in self.adjacent_to(row, unlinked):
                links.union(first, other)
                unlinked ^= self.masks[other]


# == Leaves =============================================================================
#
# The leaves of a k-d tree, each with a bounding box. They are large and few, so the tree itself is
# not kept.
# Uses: Neighbors, Isolated sets (only MIN_SPLIT_SHARE).

# A leaf has up to this many rows for each column. Smaller ones prune better, but need more queries.
LEAF_ROWS_PER_COLUMN = 250
MAX_LEAF_VALUES = 300_000  # This keeps a leaf's index under 150 MB, whatever eps is.
SPREAD_SAMPLE = 64  # This many rows are enough to tell the wide columns from the narrow ones.
STAGE_COLUMNS = 24  # A query takes the columns in stages of this many, and may stop after any.


class Leaf:
    """Some rows that are near each other, and their bounding box in the first stage's columns."""

    def __init__(self, test: NeighborTest, rows: Rows, stage_columns: list[Rows]):
        """stage_columns has the numbers of each stage's columns, the widest columns first."""
        self.test = test
        self.rows = rows
        self.stage_columns = stage_columns
        self.columns = [test.columns[t] for t in stage_columns[0]]
        self.ranges = [(min(xs), max(xs)) for xs in select_rows(self.columns, rows)]
        self.ranges_plus_eps = [
            (nextafter(low - test.outer, -inf), nextafter(high + test.outer, inf))
            for low, high in self.ranges
        ]
        # Rows of any leaf that have neighbors in this one, and may prove not to be core.
        self.border_candidates: Ids = []
        # The connected sets of this leaf's core rows. Only the worker that owns it fills this in.
        self.partials: list[Ids] = []

    def rows_near(self, other: Leaf, rows: Rows) -> Rows:
        """Of these rows of this leaf, those within eps of the other leaf's range in each column."""
        for (low, high), (start, stop) in zip(self.ranges, other.ranges_plus_eps):
            if high < start or low > stop:
                return ()
        for xs, (low, high), (start, stop) in zip(self.columns, self.ranges, other.ranges_plus_eps):
            if low < start or high > stop:
                rows = [row for row in rows if start <= xs[row] <= stop]
        return rows


def leaves_of(test: NeighborTest, rows: Ids) -> list[Leaf]:
    """Split the rows into leaves, each time at the widest column's mean, or else at its median."""
    d = len(test.columns)
    max_rows = min(
        LEAF_ROWS_PER_COLUMN * min(d, STAGE_COLUMNS),
        1 + MAX_LEAF_VALUES / d,
        LEAF_ROWS_PER_COLUMN + len(rows) / 1.5,  # All but small inputs are split at least once.
    )
    order = widest_first(test.columns, rows)
    stage_columns: list[Rows] = [order[t : t + STAGE_COLUMNS] for t in range(0, d, STAGE_COLUMNS)]
    columns = [test.columns[t] for t in stage_columns[0]]
    leaves = []
    stack = [rows]
    while stack:
        rows = stack.pop()
        if len(rows) <= max_rows:
            leaves.append(Leaf(test, rows, stage_columns))
            continue
        xs = columns[widest_first(columns, rows)[0]]
        mean = sum(map(xs.__getitem__, rows)) / len(rows)
        halves = [row for row in rows if xs[row] < mean], [row for row in rows if xs[row] >= mean]
        if min(map(len, halves)) < MIN_SPLIT_SHARE * len(rows):  # As in a column of mostly zeros.
            rows.sort(key=xs.__getitem__)
            halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        stack += halves
    return leaves


def widest_first(columns: Columns, rows: Rows) -> Ids:
    """The columns' numbers, in falling order of how far a sample of the rows spreads in them."""
    spreads = Dataset(select_rows(columns, rows[:: len(rows) // SPREAD_SAMPLE + 1])).spreads
    return sorted(range(len(columns)), key=spreads.__getitem__, reverse=True)


# == The leaf index =====================================================================
#
# The index quantizes each column of a leaf into bins of equal width. A value's bin is the number
# of edges that are not above it. Two values whose bins differ by m are at least m - 1 widths
# apart. The square of that, scaled so that eps squared becomes a whole number called the limit,
# is the column's term. The terms of all the columns add up to a lower bound on the scaled squared
# distance, so a row whose sum is over the limit is no neighbor.
#
# The bins reach eps beyond the leaf's values. So two values within eps of each other are also at
# most m + 1 widths apart, and a small enough sum proves a neighbor. That does not hold for the
# outliers that the bins leave out, so those are never taken for neighbors without being measured.
#
# One big integer holds the terms of all the leaf's rows, in a lane of 16 bits for each row, so a
# single addition serves them all. A lane's top bit is its flag. A mask is an integer in which only
# flags are set, and it stands for the set of those rows.
# Uses: Neighbors, Leaves.

BIN_EDGES = 254  # Bins are then 0 to 254, and the byte 255 is free to mark a lane's high half.
BIN_ERROR = 1.01  # Bins give a difference to within this many widths: 1, and 0.01 for rounding.
MAX_TERM = 2**15 // STAGE_COLUMNS - 1  # With no term over this, a stage cannot overflow a lane.
MEASURED_COLUMNS = 25  # Measuring this many columns of one pair costs as much as adding one table.


def inlier_bounds(column: Floats, outer: float) -> tuple[float, float]:
    """The bounds beyond which a value is an outlier, which would make the bins wide."""
    low, high = kmeans.trimmed_range(column)
    room = 2 * (high - low) + outer
    return low - room, high + room


def edge_at(origin: float, offset: float) -> float:
    """origin + offset, rounded up: a value reaches the result just when it reaches the exact sum.

    So bins are right even at a huge fill value, where doubles are many bins apart. The subtraction
    below rounds only if the origin is small beside the offset, and then by far less than a bin.
    """
    edge = origin + offset
    return nextafter(edge, inf) if edge - origin < offset else edge


class TermTables(dict[int, int]):
    """For one column: maps a query point's bin to the terms of all the rows, one in each lane.

    Each such table is made when it is first needed.
    """

    def __init__(self, column: Floats, outer: float, limit: int):
        """A difference of outer has the term limit."""
        max_term = min(limit + 1, MAX_TERM)
        padding = outer * sqrt(max_term / limit)  # The difference whose term is max_term.

        # The edges reach the padding and one more bin beyond the values, on both sides.
        least, greatest = min(column), max(column)
        low, high = inlier_bounds(column, outer)
        low, high = max(least, low), min(greatest, high)
        width = (high - low + 2 * padding) / (BIN_EDGES - 4)
        self.edges = [edge_at(low, width * i - padding) for i in range(-1, BIN_EDGES - 1)]
        self.error = 2 * BIN_ERROR * width  # A difference exceeds its lower bound by at most this.

        # The positions of the outliers, for which that error does not hold.
        self.outliers: Ids = []
        has_outliers = least < low or greatest > high
        if has_outliers:
            self.outliers = [i for i, x in enumerate(column) if not low <= x <= high]

        # The terms for bins that differ by 1, 2, 3..., and then by -BIN_EDGES to BIN_EDGES.
        apart = range(2, 1 + min(BIN_EDGES, floor(padding / width + BIN_ERROR)))
        terms = [0, *[floor(((m - BIN_ERROR) * width / outer) ** 2 * limit) for m in apart]]
        terms += [max_term] * (BIN_EDGES - len(terms))
        signed = Struct(f"<{2 * BIN_EDGES + 1}H").pack(*terms[::-1], 0, *terms)
        self.low_bytes, self.high_bytes = signed[::2], signed[1::2]

        # A lane for each row: its bin, and then a byte that translates to 0.
        self.lanes = bytearray([255, 255]) * len(column)
        self.lanes[::2] = map(bisect, repeat(self.edges), column)

    def __missing__(self, query_bin: int) -> int:
        """Make a bin's table, by translating each row's bin to the two bytes of its term."""
        start, stop = BIN_EDGES - query_bin, 2 * BIN_EDGES + 1 - query_bin
        lanes = self.lanes.translate(self.low_bytes[start:stop] + b"\0")
        if self.high_bytes[0]:  # Otherwise even the largest term fits in one byte.
            lanes[1::2] = self.lanes[::2].translate(self.high_bytes[start:stop] + b"\0")
        table = self[query_bin] = int.from_bytes(lanes, "little")
        return table


class Stage:
    """The term tables of up to STAGE_COLUMNS columns, for the rows of an index."""

    def __init__(self, test: NeighborTest, columns: Rows, rows: Rows, limit: int):
        self.columns = columns
        values = select_rows([test.columns[t] for t in columns], rows)
        self.tables = [TermTables(xs, test.outer, limit) for xs in values]
        self.edges = [table.edges for table in self.tables]
        # A sum under sure_under proves a neighbor, which takes a stage that has all the columns.
        # It allows for each column's error, and for each term being rounded down by less than 1.
        self.sure_under = 0
        radius = (test.inner - hypot(*[table.error for table in self.tables])) / test.outer
        if len(columns) == len(test.columns) and radius > 0:
            self.sure_under = floor(radius * radius * limit) - len(columns)


class LeafIndex:
    """Finds any point's neighbors among some rows of a leaf."""

    def __init__(self, leaf: Leaf, rows: Rows, weights: dict[int, int]):
        """A row that is not in weights has the weight 1."""
        self.test = leaf.test
        self.rows = rows
        self.weights = weights
        self.stage_columns = leaf.stage_columns
        self.stages: list[Stage] = []  # Each is made when a query first reaches it.
        # Each term is rounded down, so more columns need a higher limit to lose as little. It
        # must stay under 2**15, which is a lane's flag.
        self.limit = min(max(BIN_EDGES, 8 * len(self.test.columns)), 30_000)
        self.ones = int.from_bytes(b"\1\0" * len(rows), "little")  # A 1 in each lane.
        self.all_rows = self.ones << 15  # The mask with every flag set.
        # Sums start from this, so that terms that add up to more than the limit set the flag.
        self.start = self.all_rows - self.ones * (self.limit + 1)
        # Adding this to the sums sets the flag of each row that is not proven to be a neighbor.
        # It stays 0 if the stages can prove none.
        self.unproven_bias = 0
        self._flag_bytes: dict[int, int] = {}  # For each row, the byte of a mask that has its flag.
        # Mask i has the rows in whose weight bit i is set. There are none if all weights are 1.
        self.bit_planes: list[int] = []
        if not weights.keys().isdisjoint(rows):
            bits = range(max(map(weights.get, rows, repeat(1))).bit_length())
            self.bit_planes = [
                self.mask_of([row for row in rows if weights.get(row, 1) >> bit & 1])
                for bit in bits
            ]

    def candidates(self, row: int, mask: int) -> tuple[int, int]:
        """Two masks within this one: the row's sure neighbors, and those that must be measured."""
        point = self.test.points[row]
        sums = self.start
        too_far = 0
        for i in range(len(self.stage_columns)):
            if not mask:
                return 0, 0
            # Stop once measuring the rows that are left costs less than the stages so far did.
            if i > 0 and mask_size(mask) * len(point) < MEASURED_COLUMNS * STAGE_COLUMNS * i:
                return 0, mask
            stage = self.stages[i] if i < len(self.stages) else self._next_stage()
            bins = map(bisect, stage.edges, map(point.__getitem__, stage.columns))
            sums ^= too_far  # With the flags cleared, no lane can overflow.
            sums = sum(map(getitem, stage.tables, bins), sums)
            too_far = sums & self.all_rows
            mask ^= mask & too_far
        maybe = (sums + self.unproven_bias) & mask if self.unproven_bias and mask else mask
        return mask ^ maybe, maybe

    def _next_stage(self) -> Stage:
        """Make one more stage, and set unproven_bias if that stage can prove neighbors."""
        stage = Stage(self.test, self.stage_columns[len(self.stages)], self.rows, self.limit)
        self.stages.append(stage)
        if stage.sure_under > 0:
            outliers = {self.rows[i] for table in stage.tables for i in table.outliers}
            # A lane gets limit + 1, which alone sets its flag, less sure_under if it is no outlier.
            inlier_ones = self.ones - (self.mask_of(list(outliers)) >> 15)
            self.unproven_bias = self.ones * (self.limit + 1) - inlier_ones * stage.sure_under
        return stage

    def confirmed(self, row: int, mask: int, enough: int = -1) -> Ids:
        """The row's neighbors in the mask, measured. If enough is given, it stops at that many."""
        return self.test.neighbors(row, self.rows_in(mask), enough) if mask else []

    def count_neighbors(self, row: int, enough: int) -> int:
        """The total weight of the row's neighbors. The count may stop once it reaches enough."""
        sure, maybe = self.candidates(row, self.all_rows)
        weight = self.mask_weight(sure) if sure else 0
        if maybe and weight < enough:
            found = self.confirmed(row, maybe, enough - weight)
            weight += sum(map(self.weights.get, found, repeat(1))) if self.weights else len(found)
        return weight

    def mask_weight(self, mask: int) -> int:
        """The total weight of the rows in a mask."""
        if not self.bit_planes:
            return mask_size(mask)
        return sum([mask_size(mask & plane) << bit for bit, plane in enumerate(self.bit_planes)])

    def rows_in(self, mask: int) -> Iterator[int]:
        """The rows in a mask."""
        find = mask.to_bytes(mask.bit_length() // 8, "little").find
        at = -1
        while (at := find(128, at + 1)) >= 0:  # A flag is the top bit of its byte.
            yield self.rows[at >> 1]

    def last_in(self, mask: int) -> int:
        """The last row in a mask, which must not be empty."""
        return self.rows[mask.bit_length() // 16 - 1]

    def mask_of(self, rows: Rows) -> int:
        """The int that has the flag set in the lane of each of these rows."""
        if not self._flag_bytes:
            self._flag_bytes = dict(zip(self.rows, count(1, 2)))
        if len(rows) <= SHORT_LIST:
            return sum([128 << 8 * self._flag_bytes[row] for row in rows])
        lanes = bytearray(2 * len(self.rows))
        for row in rows:
            lanes[self._flag_bytes[row]] = 128
        return int.from_bytes(lanes, "little")


def mask_size(mask: int) -> int:
    """How many rows a mask has."""
    if sys.version_info >= (3, 10):
        return mask.bit_count()  # This is ten times as fast as counting bytes.
    return mask.to_bytes(mask.bit_length() // 8, "little").count(128)


# == Choosing EPS =======================================================================
#
# The table and the picture of --suggest. A point's core distance is the least EPS at which it
# is a core point.
#
# Where the rows are many, each EPS is tried on a sample. A sample is sparser, so it gets a smaller
# MinPts, and each EPS is multiplied by the factor by which the median core distance has grown.
# Uses: DBSCAN.

EPS_COUNT = 15  # This many values of EPS are tried for each MinPts, less any that round alike.
FIRST_CORE_SHARE = 0.1  # At the first EPS this share of the rows is core, which shows hot spots.
FAR_JUMP = 100  # Core distances past a jump by this factor are those of far rows, such as fills.
MIN_CLUSTER_SHARE = 0.01  # A cluster is large if it has this share of the rows.
# Core distances take about a second when measured rows * all rows * (d + 20) comes to this.
CORE_DISTANCE_WORK = 600_000_000
TRIAL_VALUES = 50_000  # In one or two columns, the sample has this many values.
WIDE_TRIAL_ROWS = 11_000  # In more columns a search is slower, and it has this / sqrt(d) rows.
MIN_TRIAL_ROWS = 500  # In a smaller sample, a large cluster could have under 5 rows.
MIN_MEASURED_ROWS = 50  # Fewer core distances than this would give no usable quantiles.
MIN_SAMPLE_MIN_PTS = 8  # A sample's MinPts shrinks no lower than this, or chance would decide.


class EpsTrial:
    """What one EPS gives on n rows, from the sizes of its clusters."""

    def __init__(self, eps: float, sizes: Rows, n: int):
        large = [size for size in sizes if size >= MIN_CLUSTER_SHARE * n]
        self.eps = eps
        self.clusters = len(sizes)
        self.noise = 1 - sum(sizes) / n  # The share of the rows that are in no cluster.
        self.large_clusters = len(large)
        self.outside = 1 - sum(large) / n  # The share of the rows that are in no large cluster.


class Suggestions:
    """What --suggest shows. Each dictionary has an entry for each MinPts."""

    def __init__(self, data: Dataset, sample_size: int):
        self.data = data
        self.sample_size = sample_size  # The number of rows on which each EPS was tried.
        self.distances: dict[int, Floats] = {}  # Sorted core distances, of all the rows or of some.
        self.trials: dict[int, list[EpsTrial]] = {}


def suggestions_for(data: Dataset, min_pts: int | None, workers: Workers) -> Suggestions:
    """Try a range of EPS with this MinPts, or else with the default and two larger ones."""
    first = kmeans.checked_count("MinPts", checked_min_pts(min_pts, data), data.n)
    larger = [m for m in (3 * first, 9 * first) if min_pts is None and m < data.n / 20]
    choices = [first, *larger]

    size = TRIAL_VALUES // data.d if data.d <= 2 else round(WIDE_TRIAL_ROWS / sqrt(data.d))
    rows = kmeans.random_rows(data.n, min(data.n, max(size, MIN_TRIAL_ROWS)), "sample")
    sample = Dataset(select_rows(data.columns, rows)) if len(rows) < data.n else data
    sample_choices = [
        max(round(m * sample.n / data.n), min(m, MIN_SAMPLE_MIN_PTS)) for m in choices
    ]

    # The measured rows are the first ones of the sample, so their distances can be compared.
    measured = rows[: MIN_MEASURED_ROWS + CORE_DISTANCE_WORK // data.n // (data.d + 20)]
    in_data = in_sample = core_distances(data, measured, choices, workers)
    if sample.n < data.n:
        in_sample = core_distances(sample, range(len(measured)), sample_choices, workers)

    suggestions = Suggestions(data, sample.n)
    per_choice = zip(choices, sample_choices, in_data, in_sample)
    for m, sample_m, distances, sample_distances in per_choice:
        median, sample_median = quantile_of(distances, 0.5), quantile_of(sample_distances, 0.5)
        factor = sample_median / median if median > 0 and sample_median > 0 else 1
        suggestions.distances[m] = distances
        suggestions.trials[m] = trials_of(sample, eps_values(distances), factor, sample_m, workers)
    return suggestions


def core_distances(data: Dataset, rows: Rows, choices: Rows, workers: Workers) -> list[Floats]:
    """For each choice of MinPts, the sorted core distances of these rows."""
    from heapq import nsmallest

    def distances_of(row: int) -> Floats:
        least = nsmallest(max(choices), map(dist, points, repeat(points[row])))
        return [least[m - 1] for m in choices]

    points = list(zip(*data.columns))
    return list(map(sorted, zip(*workers.map("measuring distances", distances_of, rows))))


def quantile_of(distances: Floats, share: float) -> float:
    """The least of the sorted core distances at which this share of the rows is core.

    Copies can make it 0, and then the next larger one stands for it.
    """
    return next(filter(None, distances[ceil(share * len(distances)) - 1 :]), 0.0)


def without_far_rows(distances: Floats) -> Floats:
    """The sorted core distances, up to the first jump by FAR_JUMP above their median."""
    for i in range(len(distances) // 2 + 1, len(distances)):
        if 0 < FAR_JUMP * distances[i - 1] < distances[i]:
            return distances[:i]
    return distances


def eps_values(distances: Floats) -> Floats:
    """Round values that rise by equal factors, from where few rows are core to past nearly all."""
    distances = without_far_rows(distances)
    low = quantile_of(distances, FIRST_CORE_SHARE)
    high = max(3 * quantile_of(distances, 0.5), 1.5 * quantile_of(distances, 0.99))
    values = [
        low ** (1 - i / (EPS_COUNT - 1)) * high ** (i / (EPS_COUNT - 1)) for i in range(EPS_COUNT)
    ]
    return sorted({float(f"{eps:.2g}") for eps in values})


def trials_of(
    data: Dataset, values: Floats, factor: float, min_pts: int, workers: Workers
) -> list[EpsTrial]:
    """Cluster the data with each of these values of EPS, multiplied by the factor."""

    def cluster_sizes(eps: float) -> Rows:
        return list(map(len, cluster(data, eps * factor, min_pts, kmeans.SERIAL).members.values()))

    outcomes = zip(values, workers.map("trying each EPS", cluster_sizes, values))
    return [EpsTrial(eps, sizes, data.n) for eps, sizes in outcomes]


def suggestions_text(suggestions: Suggestions) -> Text:
    """A table for each MinPts, below a note on how to read them."""
    is_sampled = suggestions.sample_size < suggestions.data.n
    yield (
        f"Each line counts the large clusters, with at least {MIN_CLUSTER_SHARE:.0%} of the rows,"
        " and the share\nof the rows outside those. The noise is the share of the rows in no"
        " cluster at\nall. Look for counts that hold for several values of EPS.\n"
    )
    if is_sampled:
        sizes = f"{suggestions.sample_size:,} of the {suggestions.data.n:,} rows"
        yield f"These are estimates, from a sample of {sizes}.\n"
        yield "Where more rows are outside than are noise, a run finds smaller clusters too.\n"
    for min_pts, trials in suggestions.trials.items():
        columns = [
            ("MinPts", [str(min_pts)] * len(trials)),
            ("EPS", kmeans.with_equal_decimals([trial.eps for trial in trials])),
            ("large", [str(trial.large_clusters) for trial in trials]),
            ("outside", [f"{trial.outside:.1%}" for trial in trials]),
            ("all clusters", [] if is_sampled else [str(trial.clusters) for trial in trials]),
            ("noise", [f"{trial.noise:.1%}" for trial in trials]),
        ]
        yield "\n" + kmeans.format_columns(columns)


def suggestions_picture(suggestions: Suggestions) -> kmeans.Picture:
    """The sorted core distances, as one curve for each MinPts, up to the largest EPS tried."""
    data = suggestions.data
    picture = kmeans.Picture()
    measured = len(next(iter(suggestions.distances.values())))
    rows = kmeans.count_phrase(data.n, "row")
    if measured < data.n:
        rows += f", {measured:,} measured"
    highest = max(distances[-1] for distances in suggestions.distances.values())
    top = min(highest, max(trials[-1].eps for trials in suggestions.trials.values()))
    cut_off = f"rows that need over {top:g} are not drawn" if top < highest else ""
    picture.heading(
        f"{kmeans.printable(data.title, 50)}, by DBSCAN: the EPS that each row needs",
        "; ".join(filter(None, [rows, data.scaling_in_words(), cut_off])),
    )
    x = kmeans.Axis([0, 100], ["% of the rows, from the most crowded to the least"])
    y = kmeans.Axis([0, top], ["the EPS at which a row becomes core"])
    panel = kmeans.Panel(picture, kmeans.Box(0, 44, kmeans.PANEL_WIDTH, 360), x, y)
    for i, (min_pts, distances) in enumerate(suggestions.distances.items()):
        drawn = distances[: bisect(distances, top)]
        places = [panel.at(100 * (rank + 1) / measured, eps) for rank, eps in enumerate(drawn)]
        picture.line([panel.at(0, distances[0]), *places], kmeans.COLORS[i], 2)
        legend_y = 60 + 18 * (len(suggestions.distances) - 1 - i)  # In the order of the curves.
        picture.line([(16, legend_y), (40, legend_y)], kmeans.COLORS[i], 2)
        picture.text(48, legend_y, f"MinPts {min_pts}")
    return picture


# == The command line ===================================================================
#
# The options and the entry point. kmeans.py reads the file, writes the output and reports errors.
# Uses: DBSCAN, Choosing EPS.

HELP = f"""\
usage: dbscan.py FILE EPS [options]   print each row's cluster id; noise is -1
       dbscan.py FILE --suggest       print a table of EPS values to choose from
  --output ids|table|summary          table adds the ids to the file's rows
  --min-pts N                a core point's neighbors and itself (columns + 1)
  --suggest                  with --plot, also draw the EPS that each row needs
{kmeans.SHARED_HELP}examples:
  python dbscan.py data/example.txt 0.1
  python dbscan.py data/rings.txt --suggest
  python dbscan.py data/rings.txt 0.12 --output summary --plot rings.svg
"""
RUNS_PER_SEARCH = 5  # A search costs about as much as this many runs of k-means.


def java_number(word: str) -> float:
    """The word's value as Java would read it, or nan."""
    try:
        return kmeans.java_float(word.encode())
    except ValueError:
        return nan


class DbscanOptions(kmeans.Options):
    """The options of dbscan.py."""

    program = "dbscan.py"
    help_text = HELP

    min_pts: int | None = None
    suggest = False

    eps: float  # check() sets this from the argument after FILE.

    def define(self, parser: ArgumentParser) -> None:
        super().define(parser)
        parser.add_argument("--output", choices=["ids", "table", "summary"])
        parser.add_argument("--min-pts", type=kmeans.integer_or_text)
        parser.add_argument("--suggest", action="store_true")

    def check(self) -> None:
        """Refuse a wrong command."""
        super().check()
        if len(self.words) != (1 if self.suggest else 2) or self.suggest and self.output:
            raise kmeans.UsageError(
                "give a FILE and then EPS, the distance between neighbors, or only --suggest"
            )
        if self.min_pts is not None:
            kmeans.checked_count("MinPts", self.min_pts)
        if not self.suggest:
            self.eps = checked_eps(java_number(self.words[1]))


def cluster_file(job: kmeans.Job, options: DbscanOptions) -> Text:
    """Read the file, cluster it or try values of EPS, and return the output."""
    table = job.read(options.words[0])
    job.caution_about(table)
    if options.suggest:
        size = kmeans.worker_count(table.n, table.d, EPS_COUNT * RUNS_PER_SEARCH)
        suggestions = kmeans.run_in_parallel(
            size, lambda workers: suggestions_for(table, options.min_pts, workers)
        )
        if options.plot:
            job.save(suggestions_picture(suggestions))
        return suggestions_text(suggestions)
    min_pts = checked_min_pts(options.min_pts, table)
    size = kmeans.worker_count(table.n, table.d, RUNS_PER_SEARCH)
    result = kmeans.run_in_parallel(
        size, lambda workers: cluster(table, options.eps, min_pts, workers)
    )
    if result.k == 0 and os.isatty(2):
        job.notes.append("every row is noise; --suggest shows EPS values to try")
    return job.finish(table, result)


def main(argv: Cells) -> int:
    return kmeans.run_command(argv, DbscanOptions(), cluster_file)


def launch() -> None:
    """The entry point of the installed command, and of the script."""
    kmeans.run_as_script(main)


if __name__ == "__main__":
    launch()
