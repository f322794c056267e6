"""k-means clustering that gives exactly the ids of the textbook loops, fast.

    python kmeans.py data.txt 2         one cluster id per row; --help has the rest

    >>> kmeans([0.9, 0.01, 0.95, 0.2, 0.11], 2).ids
    [0, 1, 0, 1, 1]

The file has six parts. Each of their sections starts with "# == " and its name, and says which
sections it uses, apart from those of Part 2, which any may use. No sections call each other in a
circle, except that a result's summary(), plot() and silhouettes call on sections built on results.

  1. The methods, which use Parts 2 to 4
    Lloyd's algorithm               the loop of k-means
    The plain loops                 the answer, as plain arithmetic defines it
    Starts and restarts             where the centers begin, and the best of several runs
    Medoids                         clusters around k of the rows
    Ward                            clusters by merging
    Silhouettes                     how well the clusters are parted: exact, or from samples
    Choosing the method and k       the gap statistic, the elbow and the silhouette
    Results                         what the methods return
    Python calls                    load(), kmeans(), medoids(), ward() and sweep()
  2. Tools, which use no other part
    Errors and messages             InputError, and checks of sizes
    Columns of numbers              how points are held; sums and rounding errors
    Random draws                    the same on every Python
    Datasets and scaling            the points with their names and units
    Data from Python                lists, arrays and frames
    Lanes                           big integers as vector registers
    Parallel work and progress      the processes that share a command's work
  3. Fast k-means, which uses Part 2 and the plain loops
    Blocks                          near points, grouped
    Scoring in lanes                the nearest centers of a whole block at once
    Running sums                    means that follow the points that move
    The engine                      Lloyd's two steps on these, and the proof that they are exact
  4. Reading, which uses Part 2
    Tables: cell types              what is a number, and what is missing
    Tables: column names            which names mark a key, a class or a date
    Tables: options and layout      what the user says, and what is found out about the source
    Tables: lines and rows          splitting; comments and notes
    Tables: separator and header    what the first lines show
    Tables: fields and values       from cells to numbers
    Tables: columns                 which are the coordinates, and which is the label
    Tables: totals and averages     rows that are no points
    Tables: the Table               what reading returns
    Reading                         all of these in order, for a file or a frame
  5. Output, which uses Parts 1, 2 and 4
    Principal components            for the picture of many columns
    Cluster statistics              what sets clusters apart; the Rand index
    Ids, table and report           for programs
    The summary                     for people
    SVG canvas                      text, markers and axes
    Plots                           a result as a picture
  6. The commands, which use all the other parts
    The command line                options in, results or one line of error out; for both scripts
    The kmeans command              its own options, and the entry point

The words, in both scripts:

    n, d, k     the numbers of points, of coordinates to a point, and of clusters
    row         a point's position among the points, from 0
    column      one coordinate of every point; t is often its number
    id          the number of a cluster and of its center; j is often one
    WCSS        the within-cluster sum of squares
    source      the user's file or frame, whose rows include any that were skipped
    field       a column of the source, be it a coordinate or not; f is often its number
    cell        the text in one field of one line
    label       a row's name or class, which never affects the clusters
    assignment  besides a pass's ids, one of two course tasks: the first reads "label x y ..." and
                prints ids, and the second reads standard input and prints a report
    form        FILE K is the command's FILE form, for the first; K alone is its K form
    clustered   the data that was clustered, where new rows must be read in the same way

A small run is mostly start-up time, so a module that only an option needs is imported there.
"""

from __future__ import annotations

import sys

if (_python := sys.version_info) < (3, 9):  # This program needs Python 3.9 or later.
    sys.exit("This program needs Python 3.9 or later, not {}.{}.".format(*_python))

import gc
import marshal
import os
from bisect import bisect, bisect_left
from io import BytesIO, TextIOWrapper
from itertools import (
    accumulate,
    chain,
    combinations,
    compress,
    count,
    dropwhile,
    filterfalse,
    groupby,
    islice,
    repeat,
    starmap,
    takewhile,
)
from math import (
    ceil,
    copysign,
    cos,
    dist,
    expm1,
    floor,
    frexp,
    fsum,
    gcd,
    hypot,
    inf,
    isfinite,
    isqrt,
    log,
    log1p,
    log10,
    nan,
    nextafter,
    prod,
    sin,
    sqrt,
    tau,
    ulp,
)
from operator import (
    add,
    attrgetter,
    eq,
    getitem,
    itemgetter,
    le,
    length_hint,
    lt,
    mul,
    neg,
    not_,
    sub,
)
from struct import Struct, pack
from struct import error as StructError
from time import monotonic

__version__ = "6.0.0"
__all__ = ["kmeans", "load", "medoids", "sweep", "ward"]

TYPE_CHECKING = False  # Importing typing would add a third to a small run.
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from array import array
    from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
    from functools import cached_property
    from typing import Any, Literal, NoReturn, TypeVar

    Point = tuple[float, ...]
    Points = list[Point]
    Floats = Sequence[float]
    Columns = Sequence[Floats]
    Rows = Sequence[int]  # Positions of rows, or other whole numbers such as those of fields.
    Ids = list[int]
    Members = dict[int, list[int]]  # The rows of each cluster, by its id.
    Cells = Sequence[str]
    Text = Iterable[str]  # A long text, in pieces.
    Facts = dict[str, str]  # Lines of the summary: the text of each, by its name.
    Place = tuple[float, float]  # An x and a y in a picture.
    Marker = tuple[str, int]  # A color and a shape.
    T = TypeVar("T")
    U = TypeVar("U")
    AnyOptions = TypeVar("AnyOptions", bound="Options")
else:

    class cached_property:
        """Like that of functools, whose import would add a tenth to a small run."""

        def __init__(self, method: Callable[[object], object]):
            self.method, self.__doc__ = method, method.__doc__

        def __get__(self, instance: object, owner: type) -> object:
            """Call the method. Its value becomes an attribute, which hides this from then on."""
            if instance is None:
                return self
            return vars(instance).setdefault(self.method.__name__, self.method(instance))


# == Lloyd's algorithm ==================================================================
#
# This loop is k-means. The next section defines its two steps.
# Uses: The engine.


def lloyd(prepared: PreparedPoints, centers: Points) -> Run:
    """Assign the points and move the centers until a pass changes no id.

    Equivalent to repeating these two lines, which Run does much faster:

        ids = [nearest(point, centers) for point in points]
        centers = means(columns, ids, centers)

    Rounding can make this cycle. The first assignment that comes round again is then the answer.
    """
    run = Run(prepared, centers)
    while run.assign_points() and not run.is_repeating():
        run.move_centers()
    return run


# == The plain loops ====================================================================
#
# The right answer is what these functions give. All the faster code must agree with them.


def nearest(point: Point, centers: Points) -> int:
    """The id of the center at the least squared distance; the lowest id on a tie."""
    distances = [squared_distance(point, center) for center in centers]
    return distances.index(min(distances))


def squared_distance(p: Point, q: Point) -> float:
    """The squared distance, added up from the first dimension to the last."""
    total = 0.0
    for difference in filter(None, map(sub, p, q)):  # Zeros add nothing.
        total += difference * difference
    return total


def means(columns: Columns, ids: Ids, centers: Points) -> Points:
    """Each cluster's mean, added up in row order. An empty cluster keeps its center."""
    sizes = [0] * (len(centers) + 1)  # The extra entry at the end counts DBSCAN's noise, id -1.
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


# == Starts and restarts ================================================================
#
# Where a run begins, and which of several runs wins. Each run has a random generator of its own,
# seeded by a string, so no result depends on which process does the run.
# Uses: Lloyd's algorithm; Results; The engine.

RANDOM_INITS = ("forgy", "kmeans++")
RESTARTS = 10  # The default number of runs for each k, where k is being chosen.
SEEDING_ROWS = 2000  # k-means++ samples this many rows, plus 10 for each center.
WCSS_TIE_FACTOR = 1 + 1e-8  # Two values of Run.wcss() within this factor may be equal.
# The rounding of a mean may move a center by this share of a point's usual distance from the mean.
MAX_ROUNDING_SHARE = 0.01


class Starts:
    """How many runs there are, and how each begins. Bad arguments raise InputError."""

    def __init__(self, init: str | Points, restarts: object, seed: object, chooses_k: bool = False):
        """An init of "" and restarts of None get the defaults. A seed of None is drawn afresh."""
        if restarts is None:
            restarts = RESTARTS if chooses_k else 1
        self.restarts = checked_count("restarts", restarts)
        if init == "":
            init = "kmeans++" if chooses_k or self.restarts > 1 else "first"
        elif init == "k-means++":
            init = "kmeans++"
        self.init = init
        self.is_random = init in RANDOM_INITS
        if isinstance(init, str) and init != "first" and not self.is_random:
            raise InputError("init must be first, forgy, kmeans++ or a list of centers")
        if self.restarts > 1:
            self.require_random("several runs")
        if seed is None:
            seed = int.from_bytes(os.urandom(4), "big")
        if not (is_integer(seed) or isinstance(seed, str)):
            raise InputError(f"the seed must be a whole number or text, not {seed!r:.40}")
        self.seed = str(seed)

    def require_random(self, purpose: str) -> None:
        """Raise InputError unless the start is random, as this purpose needs."""
        if not self.is_random:
            raise InputError(f"this start is not random; for {purpose}, take forgy or kmeans++")

    def run(self, prepared: PreparedPoints, k: int, number: int) -> Run:
        """Do one run. Its number and k seed its random start, together with the user's seed."""
        seed = f"{self.seed} {number} {k}"
        if self.init == "forgy":
            centers = points_at(prepared.columns, random_rows(prepared.n, k, seed))
        elif self.init == "kmeans++":
            centers = points_at(prepared.columns, kmeans_plus_plus(prepared, k, seed))
        elif isinstance(self.init, str):  # It is "first".
            centers = points_at(prepared.columns, range(k))
        elif len(self.init) == k:
            centers = self.init
        else:
            raise InputError(f"init has {len(self.init)} centers, and k is {k}")
        return lloyd(prepared, centers)


def kmeans_plus_plus(prepared: PreparedPoints, k: int, seed: str) -> Rows:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007), on a sample where the rows are many.

    Each new center is the one of a few trials, drawn by cost, that leaves the least total cost.
    """
    random = seeded_random(seed)
    rows, weights = seeding_sample(prepared, k, random)
    points = list(zip(*select_rows(prepared.seeding_columns, rows)))
    [first] = weighted_draws([1 / x for x in weights], 1, random)
    seeding = Seeding(points, weights, points[first])
    chosen = [rows[first]]
    for _ in with_progress("placing centers", range(1, k)):
        trials = weighted_draws(seeding.costs, 2 + int(log(k)), random)
        outcomes = [seeding.costs_with(points[i]) for i in trials]
        best = first_minimum(list(map(seeding.total_of, outcomes)))
        seeding.add_center(points[trials[best]], outcomes[best])
        chosen.append(rows[trials[best]])
    return chosen


class Seeding:
    """The centers that k-means++ has placed so far, and the sampled points nearest to each.

    A point's cost is its squared distance to that center, divided by its sampling weight. By the
    triangle inequality, a new center can win points from an old one only if it is within the old
    one's reach.
    """

    def __init__(self, points: Points, weights: Floats, first: Point):
        self.points = points
        self.weights = weights
        self.costs = [
            x * x / weight for x, weight in zip(map(dist, points, repeat(first)), weights)
        ]
        self.centers = [first]
        # By id: the members' positions; their points, weights and costs; and their total cost.
        self.members: dict[int, Rows] = {}
        self.details: dict[int, tuple[Points, Floats, Floats]] = {}
        self.totals: dict[int, float] = {}
        self.reaches: dict[int, float] = {}  # By id, twice the distance to the farthest member.
        self._set_members(0, range(len(points)))

    def costs_with(self, new: Point) -> dict[int, Floats]:
        """By id, the costs of the members of each center in reach, if new were a center too."""
        distances = map(dist, self.centers, repeat(new))
        outcome: dict[int, Floats] = {}
        for j in compress(count(), map(le, distances, self.reaches.values())):
            points, weights, costs = self.details[j]
            triples = zip(map(dist, points, repeat(new)), weights, costs)
            outcome[j] = [x * x / w if x * x < old * w else old for x, w, old in triples]
        return outcome

    def total_of(self, outcome: dict[int, Floats]) -> float:
        """The total cost of all the points, after an outcome of costs_with()."""
        totals = list(self.totals.values())
        for j, costs in outcome.items():
            totals[j] = sum(costs)
        return sum(totals)

    def add_center(self, new: Point, outcome: dict[int, Floats]) -> None:
        """Make the new point a center, and give it the points whose costs its outcome lowers."""
        won: Ids = []
        for j, costs in outcome.items():
            is_won = list(map(lt, costs, self.details[j][2]))
            if any(is_won):
                for i, cost in compress(zip(self.members[j], costs), is_won):
                    self.costs[i] = cost
                    won.append(i)
                self._set_members(j, list(compress(self.members[j], map(not_, is_won))))
        self._set_members(len(self.centers), won)
        self.centers.append(new)

    def _set_members(self, j: int, members: Rows) -> None:
        """Record which points are nearest to center j."""
        weights, costs = select_rows([self.weights, self.costs], members)
        self.members[j] = members
        self.details[j] = [self.points[i] for i in members], weights, costs
        self.totals[j] = sum(costs)
        self.reaches[j] = 2 * sqrt(max(map(mul, weights, costs), default=0)) * TIE_FACTOR


def seeding_sample(
    prepared: PreparedPoints, k: int, random: Callable[[], float]
) -> tuple[Rows, Floats]:
    """The rows that k-means++ looks at, and the weight with which each was drawn.

    They are all the rows if those are few, or if the sample has fewer than k different points.
    """
    size = SEEDING_ROWS + 10 * k
    if size < prepared.n:
        weights = prepared.sampling_weights
        rows = weighted_draws(weights, size, random)
        different: set[Point] = set()
        for row in rows:
            different.update(points_at(prepared.columns, [row]))
            if len(different) == k:
                return rows, [weights[row] for row in rows]
    return range(prepared.n), [1] * prepared.n


def kmeans_clusterer(
    data: Dataset, starts: Starts, workers: Workers
) -> Callable[[int], KMeansResult]:
    """A function from k to the best of the runs. The points are prepared just once."""

    def single_run(k: int) -> KMeansResult:
        run = starts.run(prepared, k, 0)
        return KMeansResult(data, run.ids(), run.centers, starts, run.passes, reached=1)

    if data.is_table() and (cause := huge_constant_in(data)):
        raise InputError(cause, "leave it out with --exclude")
    # The workers share the rows of a single run. With restarts, each does whole runs of its own.
    prepared = PreparedPoints(data.columns, workers if starts.restarts == 1 else SERIAL)
    if starts.restarts == 1:
        return single_run
    return lambda k: best_restart(data, prepared, k, starts, workers)


def huge_constant_in(data: Dataset) -> str:
    """Words on a constant column, such as a fill of 1e37, whose rounding would sway k-means.

    The mean of its first values is found as means() would, for each size of cluster.
    """
    for t, value in data.constants().items():
        totals = accumulate(data.columns[t])
        error = max(abs(total / size - value) for size, total in enumerate(totals, 1))
        if error and 0 < MAX_ROUNDING_SHARE * hypot(*data.spreads) / sqrt(data.n) < error:
            name = printable(data.name(t), 40)
            return f"{name} is constant, but so large that the rounding of its means spoils k-means"
    return ""


def best_restart(
    data: Dataset, prepared: PreparedPoints, k: int, starts: Starts, workers: Workers
) -> KMeansResult:
    """The run with the lowest WCSS, the earliest among equals."""
    kept: dict[int, Run] = {}  # This worker's best run so far, by its number.
    lowest = inf

    def score(number: int) -> float:
        """The WCSS of one run."""
        nonlocal kept, lowest
        run = starts.run(prepared, k, number)
        wcss = run.wcss()
        if wcss * TIE_FACTOR < lowest:
            kept, lowest = {number: run}, wcss
        return wcss

    numbers = range(starts.restarts)
    scores = workers.map(f"restarts for k = {k}", score, numbers)
    best = first_minimum(scores)
    outcomes = []
    if best in workers.share(numbers):
        # Among nearly equal runs this worker may have kept another. Then the best is run again.
        run = kept.get(best) or starts.run(prepared, k, best)
        outcomes.append((run.ids(), run.centers, run.passes))
    [(ids, centers, passes)] = workers.all_gather(outcomes)
    limit = min(scores) * WCSS_TIE_FACTOR
    return KMeansResult(data, ids, centers, starts, passes, sum(x <= limit for x in scores))


# == Medoids ============================================================================
#
# Kaufman and Rousseeuw's PAM (1990): k of the rows are the centers. As in Schubert and Rousseeuw's
# FasterPAM (2021), a swap that helps is made at once.
# Uses: Results; The engine.

ROWS_PER_ROUND = 12  # Each worker tries this many rows before the workers exchange their results.


def k_medoids(data: Dataset, start: Rows, workers: Workers) -> MedoidsResult:
    """Start from these medoids, swap them while that helps, and give each row to the nearest."""
    chosen = MedoidSet(data)
    for j, row in enumerate(start):
        chosen.place(j, row)
    if len(start) > 1:
        swap_phase(chosen, workers)
    # A tie goes to the earliest medoid, but a medoid is always in its own cluster.
    rows = sorted(chosen.rows)
    medoid_of = [rows[j] for j in nearest_ids(data.columns, points_at(data.columns, rows))]
    for row in rows:
        medoid_of[row] = row
    ids, distance = ids_in_row_order(medoid_of), fsum(chosen.nearest_distances)
    return MedoidsResult(data, ids, list(dict.fromkeys(medoid_of)), distance)


def build_phase(data: Dataset, k: int, workers: Workers) -> Rows:
    """A greedy start: the most central row, and then each time the row that saves most.

    The earliest wins among equals. The start for a smaller k is the first k of these rows.

    A row's saving only shrinks as medoids are added. So the rows wait in a priority queue under
    their old savings, and only those at its front are worked out again.
    """
    from heapq import heappop, heappush

    def rank(row: int) -> tuple[float, int]:
        """The row's key in the queue. The saving has 10 digits, so rounding breaks no tie."""
        return -float(f"{chosen.saving_of(row):.9e}"), row

    chosen = MedoidSet(data)
    points = chosen.points
    totals = workers.map("first medoid", lambda p: sum(map(dist, points, repeat(p))), points)
    chosen.place(0, first_minimum(totals))
    queue = [(-inf, row) for row in range(len(points)) if row != chosen.rows[0]]
    for j in with_progress("more medoids", range(1, k)):
        best = (inf, 0)
        while queue and queue[0] < best:
            size = min(len(queue), ROWS_PER_ROUND * workers.size)
            front = [heappop(queue)[1] for _ in range(size)]
            for entry in workers.map("more medoids", rank, front):
                best = min(best, entry)
                heappush(queue, entry)
        chosen.place(j, heappop(queue)[1])
    return chosen.rows


def swap_phase(chosen: MedoidSet, workers: Workers) -> None:
    """Try each row in turn as a medoid, in a cycle, until n in a row have given no swap."""
    n = len(chosen.points)
    turn = 0  # The row that is tried in this turn is turn % n.
    end = n
    while turn < end:
        progress.show("swapping medoids")
        turns = range(turn, min(end, turn + ROWS_PER_ROUND * workers.size))
        tries = ((t, chosen.best_swap(t % n)) for t in workers.share(turns))
        first_helpful = list(islice(((t, j) for t, j in tries if j is not None), 1))
        if swaps := workers.all_gather(first_helpful):
            turn, j = min(swaps)
            chosen.place(j, turn % n)
            turn += 1
            end = turn + n
        else:
            turn = turns.stop


class MedoidSet:
    """The medoids so far, and for each point the ids of its nearest two and their distances."""

    def __init__(self, data: Dataset):
        self.points = points = list(zip(*data.columns))
        self.rows: list[int] = []  # The medoids' rows, by id.
        self.clusters: dict[int, MedoidCluster] = {}  # By id.
        self.nearest_ids = [-1] * len(points)
        self.nearest_distances = [inf] * len(points)
        self.second_ids = [-1] * len(points)
        self.second_distances = [inf] * len(points)

    def place(self, j: int, row: int) -> None:
        """Make the row the medoid of id j, which may be one past the last."""
        self.rows[j : j + 1] = [row]
        centers = [self.points[row] for row in self.rows]
        changed = {j}
        for i, distance in enumerate(map(dist, self.points, repeat(centers[j]))):
            nearest_id, second_id = self.nearest_ids[i], self.second_ids[i]
            if j in (nearest_id, second_id):
                ranking = sorted(zip(map(dist, centers, repeat(self.points[i])), count()))
            elif distance < self.second_distances[i]:
                ranking = sorted([(distance, j), (self.nearest_distances[i], nearest_id)])
            else:
                continue
            self.nearest_distances[i], self.nearest_ids[i] = ranking[0]
            self.second_distances[i], self.second_ids[i] = ranking[1]
            changed.update((nearest_id, self.nearest_ids[i]))
        members = members_of(self.nearest_ids)
        for own in changed - {-1}:
            self.clusters[own] = MedoidCluster(self, centers[own], members.get(own, []))

    def saving_of(self, row: int) -> float:
        """How much the total distance would fall with this row as one more medoid."""
        new = self.points[row]
        return sum([cluster.saving_with(new) for cluster in self.clusters.values()])

    def best_swap(self, row: int) -> int | None:
        """The id of the medoid that this row best replaces, if that lowers the total distance."""
        new = self.points[row]
        saving = self.saving_of(row)
        losses = [self.clusters[j].loss_with(new, saving) for j in range(len(self.rows))]
        return first_minimum(losses) if min(losses) < saving else None


class MedoidCluster:
    """The points that are nearest to one medoid, in order of their distance from it.

    That order lets the triangle inequality rule out many points without a look at them.
    """

    def __init__(self, chosen: MedoidSet, center: Point, rows: Rows):
        rows = sorted(rows, key=chosen.nearest_distances.__getitem__)
        self.center = center
        self.points = [chosen.points[i] for i in rows]
        self.nearest_distances = [chosen.nearest_distances[i] for i in rows]
        self.second_distances = [chosen.second_distances[i] for i in rows]
        # A new medoid can be among a point's nearest two only within this reach of the center.
        self.reaches = sorted(map(add, self.nearest_distances, self.second_distances))
        self.reach_totals = list(accumulate(reversed(self.reaches), initial=0.0))
        # If the medoid were removed, the total distance would grow by this much.
        self.removal_loss = sum(map(sub, self.second_distances, self.nearest_distances))
        # A swap must gain more than this, so that rounding alone never causes one.
        self.tolerance = (TIE_FACTOR - 1) * sum(self.nearest_distances)

    def saving_with(self, new: Point) -> float:
        """How much nearer these points would be in all, if the new point were a medoid too."""
        start = bisect(self.nearest_distances, dist(new, self.center) / 2)
        if start == len(self.points):
            return 0.0
        pairs = zip(map(dist, self.points[start:], repeat(new)), self.nearest_distances[start:])
        return sum([old - distance for distance, old in pairs if distance < old])

    def loss_with(self, new: Point, limit: float) -> float:
        """How much farther these points would be in all, if the new point replaced their medoid.

        Return inf if that is surely over the limit. The bound: of the removal_loss, the new medoid
        can win back from each point at most that point's reach, less the medoids' distance apart.
        """
        apart = dist(new, self.center)
        reached = len(self.reaches) - bisect(self.reaches, apart)
        reaches = self.reach_totals[reached] * (1 + 1e-9)  # This amply covers their rounding.
        if self.removal_loss - reaches + reached * apart > limit:
            return inf
        distances = map(dist, self.points, repeat(new))
        triples = zip(distances, self.nearest_distances, self.second_distances)
        losses = [(x if x < second else second) - old for x, old, second in triples if x > old]
        return sum(losses) * TIE_FACTOR + self.tolerance


# == Ward ===============================================================================
#
# Ward's method (1963): merge the two clusters whose union adds least to the WCSS, again and again.
# Rounding may decide between merges that cost the same.
# Uses: The plain loops; Results.

INITIAL_NEIGHBORS = 12  # A search for a partner first looks at this many subclusters on each side.


class Merge:
    """Two clusters, named by their first rows, and what their union added to the WCSS."""

    def __init__(self, cost: float, first: int, second: int):
        self.cost = cost
        self.first = first
        self.second = second


class Subcluster:
    """A cluster that is still to be merged. Its height is the cost of the merge that made it."""

    def __init__(self, first: int, size: int, center: Point, height: float):
        self.first = first  # The first of its rows.
        self.size = size
        self.center = center
        self.height = height


def cut_at(data: Dataset, merges: list[Merge], k: int) -> WardResult:
    """The k clusters that are left after the n - k cheapest merges."""
    first_rows = list(range(data.n))
    for merge in reversed(merges[: data.n - k]):
        first_rows[merge.second] = first_rows[merge.first]
    return WardResult(data, ids_in_row_order(first_rows), k, merges)


def all_merges(data: Dataset) -> list[Merge]:
    """All of Ward's merges, the cheapest first, by the nearest-neighbor chain algorithm.

    A chain leads from each subcluster to its cheapest partner, until two are each other's. Those
    two are merged. No merge makes another cheaper, so sorting the merges gives the order of the
    definition. A chain starts from the oldest subcluster, which keeps the subclusters alike in
    size, and so keeps the searches short.
    """
    # Centering keeps a large offset from costing digits.
    columns = list(map(about_median, data.columns))
    copies = members_of(zip(*columns))
    merges = [Merge(0.0, first, row) for first, *rows in copies.values() for row in rows]
    by_age = [Subcluster(rows[0], len(rows), point, 0.0) for point, rows in copies.items()]
    widths = trimmed_widths(columns)
    by_column = SortedClusters(by_age, widths.index(max(widths)))
    # This generator also reaches the subclusters that are appended to by_age later.
    oldest = (subcluster for subcluster in by_age if subcluster in by_column.present)
    chain_links: dict[Subcluster, None] = {}  # The chain, as a set that keeps its order.
    for _ in with_progress("merging", range(len(by_age) - 1)):
        last = chain_links.popitem()[0] if chain_links else next(oldest)
        cost, partner = by_column.cheapest(last)
        while partner not in chain_links:
            chain_links[last] = None
            last = partner
            cost, partner = by_column.cheapest(last)
        while partner in chain_links:  # It is the last link, unless ties have made a longer cycle.
            chain_links.popitem()
        subcluster = union(last, partner, cost)
        by_column.replace([last, partner], subcluster)
        by_age.append(subcluster)
        # A lone link goes to the back of the queue, or an outlier would start every chain.
        if len(chain_links) == 1:
            by_age.append(chain_links.popitem()[0])
        merges.append(Merge(subcluster.height, subcluster.first, max(last.first, partner.first)))
    return sorted(merges, key=attrgetter("cost", "first", "second"))


def about_median(column: Floats) -> Floats:
    median = sorted(column)[len(column) // 2]
    return [x - median for x in column]


def union(a: Subcluster, b: Subcluster, cost: float) -> Subcluster:
    """Two subclusters as one. Whatever the rounding, its height is above both of theirs."""
    if b.first < a.first:
        a, b = b, a
    size = a.size + b.size
    center = tuple([x + (y - x) * b.size / size for x, y in zip(a.center, b.center)])
    return Subcluster(a.first, size, center, max(cost, nextafter(max(a.height, b.height), inf)))


class SortedClusters:
    """The subclusters, sorted by their centers in column t, so that a search can skip far ones."""

    def __init__(self, subclusters: list[Subcluster], t: int):
        self.t = t
        self.present = set(subclusters)
        self.subclusters = sorted(subclusters, key=lambda subcluster: subcluster.center[t])
        self.centers = [subcluster.center for subcluster in self.subclusters]
        self.keys = [center[t] for center in self.centers]

    def replace(self, old: list[Subcluster], new: Subcluster) -> None:
        """Take the old subclusters out, and put the new one in."""
        for subcluster in old:
            i = self._position_of(subcluster)
            del self.subclusters[i], self.centers[i], self.keys[i]
        i = bisect(self.keys, new.center[self.t])
        self.subclusters.insert(i, new)
        self.centers.insert(i, new.center)
        self.keys.insert(i, new.center[self.t])
        self.present.difference_update(old)
        self.present.add(new)

    def cheapest(self, subcluster: Subcluster) -> tuple[float, Subcluster]:
        """The least that a merge with the subcluster adds to the WCSS, and the partner for it.

        Among equal partners, the one with the earliest first row is taken.
        """
        key = subcluster.center[self.t]
        own = self._position_of(subcluster)
        start = max(0, own - INITIAL_NEIGHBORS)
        distances = self._distances(own, start, own + INITIAL_NEIGHBORS)
        reach = self._reach(subcluster, start, distances)
        start = min(own, bisect_left(self.keys, key - reach))
        distances = self._distances(own, start, bisect(self.keys, key + reach))
        reach = min(reach, self._reach(subcluster, start, distances))
        near = [
            self.subclusters[i] for i, distance in enumerate(distances, start) if distance <= reach
        ]
        near.sort(key=attrgetter("first"))
        costs = [
            merge_factor(subcluster, other) * squared_distance(subcluster.center, other.center)
            for other in near
        ]
        return min(costs), near[costs.index(min(costs))]

    def _position_of(self, subcluster: Subcluster) -> int:
        return self.subclusters.index(subcluster, bisect_left(self.keys, subcluster.center[self.t]))

    def _distances(self, own: int, start: int, stop: int) -> list[float]:
        """The distances from position own to each from start to stop. That to itself is inf."""
        distances = list(map(dist, self.centers[start:stop], repeat(self.centers[own])))
        distances[own - start] = inf
        return distances

    def _reach(self, subcluster: Subcluster, start: int, distances: Floats) -> float:
        """The distance beyond which any partner costs more than the nearest of these.

        The distances are to the subclusters from start on. The bound holds even for a single point,
        which is the cheapest partner at any given distance.
        """
        distance = min(distances)
        weight = merge_factor(subcluster, self.subclusters[start + distances.index(distance)])
        reach = distance * sqrt(weight + weight / subcluster.size)
        return reach * (1 + relative_error(len(subcluster.center)))


def merge_factor(a: Subcluster, b: Subcluster) -> float:
    """The factor that turns two centers' squared distance into the cost of their merge."""
    return a.size * b.size / (a.size + b.size)


# == Silhouettes ========================================================================
#
# A row's silhouette (Rousseeuw, 1987) is (b - a) / max(a, b), where a is its mean distance to its
# own cluster, and b that to the nearest other one. A row that is alone in its cluster scores 0.
# With many rows, the mean silhouette is estimated from samples. The sizes below keep the error of
# that estimate near 0.002.
# Uses: Results.

MAX_EXACT_WORK = 320_000_000  # Nothing is sampled if n * n * (d + PAIR_WORK) is at most this.
PAIR_WORK = 30  # Measuring a pair of points costs as much as this many more columns would.
MAX_SCORED_CLUSTERS = 1000  # With more clusters than this there are no silhouettes.
SCORED_ROWS = 6000  # This many rows have their silhouettes estimated.
MANY_CLUSTERS = 200  # Past this many clusters each row takes longer, so fewer rows are scored.
MIN_SCORED_MEMBERS = 4  # Each cluster has this many members scored, on top of its share.
SUBSAMPLE_WORK = 3200  # A mean distance is taken over this / (d + PAIR_WORK) members of a cluster.
MIN_SUBSAMPLE = 20  # It is taken over no fewer members than this, however many the columns are.
OVERSAMPLING = 4  # This many times as many members are drawn as are kept, to stratify the sample.
MIN_CLUSTER_SAMPLE = 100  # This many members of a cluster are kept, however small its share.
NEAREST_CLUSTERS = 4  # A sampled row is measured against this many clusters besides its own.


class Silhouettes:
    """The mean silhouette of each cluster, by id, and of all their rows."""

    def __init__(self, by_cluster: dict[int, float], members: Members, is_sampled: bool):
        self.by_cluster = by_cluster
        total = fsum([by_cluster[j] * len(rows) for j, rows in members.items()])
        self.mean = total / sum(map(len, members.values()))
        self.is_sampled = is_sampled


def silhouettes_of(results: Sequence[Clustering], workers: Workers) -> list[Silhouettes | None]:
    """For each clustering of the same rows, its silhouettes; None if it has too few or too many."""
    scored = [result for result in results if 1 < len(result.members) <= MAX_SCORED_CLUSTERS]
    if not scored:
        return [None] * len(results)
    if needs_sampling(sum(map(len, scored[0].members.values())), scored[0].data.d):
        found = [sampled_silhouettes(result, workers) for result in scored]
    else:
        found = exact_silhouettes(scored, workers)
    return list(map(dict(zip(scored, found)).get, results))


def needs_sampling(n: int, d: int) -> bool:
    return n * n * (d + PAIR_WORK) > MAX_EXACT_WORK


def row_silhouette(
    inside: float, others: Iterable[tuple[float, T]], mean_distance: Callable[[T], float]
) -> float:
    """A row's silhouette, from its mean distance inside its own cluster and that to the others.

    Each other cluster comes after the row's distance from its middle. The mean distance is no less
    than that, so if the nearest clusters come first, most need not be measured.
    """
    outside = inf
    for bound, other in others:
        if bound < outside:
            outside = min(outside, mean_distance(other))
    return (outside - inside) / max(inside, outside) if inside or outside else 0.0


def exact_silhouettes(results: Sequence[Clustering], workers: Workers) -> list[Silhouettes]:
    """The silhouettes of several clusterings, with no row measured twice against another.

    Rows that have the same ids in all the clusterings form a group. So each cluster is a union of
    groups, and a row's total distance to a group serves every clustering.
    """
    columns = results[0].data.columns
    rows_by_ids = members_of(zip(*[result.point_ids for result in results]))
    rows_by_ids.pop((NOISE,), None)
    groups = [points_at(columns, rows) for rows in rows_by_ids.values()]
    clusterings = [GroupedClusters(ids, groups) for ids in zip(*rows_by_ids)]

    def scores_of(member: tuple[int, Point]) -> Floats:
        """A point's silhouette in each clustering. It comes after the number of its group."""
        group, point = member
        totals = GroupTotals(point, groups)
        return [clusters.silhouette(group, totals) for clusters in clusterings]

    members = [(group, point) for group, points in enumerate(groups) for point in points]
    scores = dict(zip(chain(*rows_by_ids.values()), workers.map("silhouettes", scores_of, members)))
    found = []
    for i, result in enumerate(results):
        by_id = {j: mean_of([scores[row][i] for row in rows]) for j, rows in result.members.items()}
        found.append(Silhouettes(by_id, result.members, is_sampled=False))
    return found


class GroupTotals(dict[int, float]):
    """A point's total distance to each group, by the group's number. It is measured on demand."""

    def __init__(self, point: Point, groups: list[Points]):
        self.point = point
        self.groups = groups

    def __missing__(self, group: int) -> float:
        total = self[group] = sum(map(dist, self.groups[group], repeat(self.point)))
        return total


class GroupedClusters:
    """The clusters of one clustering, as unions of groups of points. Each group has an id."""

    def __init__(self, ids: Sequence[int], groups: list[Points]):
        self.ids = ids
        self.groups = members_of(ids)  # By id, the numbers of a cluster's groups.
        self.sizes: dict[int, int] = {}
        self.middles: Points = []
        for j, numbers in self.groups.items():
            points = [point for group in numbers for point in groups[group]]
            self.sizes[j] = len(points)
            self.middles.append(tuple(map(mean_of, zip(*points))))

    def silhouette(self, group: int, totals: GroupTotals) -> float:
        """The silhouette of the point that has these totals, and is in this group."""

        def mean_distance(j: int) -> float:
            """The mean distance to the members of cluster j, other than the point itself."""
            return sum(map(totals.__getitem__, self.groups[j])) / (self.sizes[j] - (j == own))

        own = self.ids[group]
        if self.sizes[own] == 1:
            return 0.0
        bounds = sorted(zip(map(dist, self.middles, repeat(totals.point)), self.groups))
        others = [(bound, j) for bound, j in bounds if j != own]
        return row_silhouette(mean_distance(own), others, mean_distance)


def sampled_silhouettes(result: Clustering, workers: Workers) -> Silhouettes:
    """Estimates of the silhouettes, from some members of each cluster."""
    members, columns = result.members, result.data.columns
    n = sum(map(len, members.values()))
    scored = min(SCORED_ROWS, MANY_CLUSTERS * SCORED_ROWS // len(members))
    samples = {
        j: ClusterSample(columns, rows, max(MIN_CLUSTER_SAMPLE, ceil(scored * len(rows) / n)))
        for j, rows in members.items()
    }

    def estimate(j: int) -> float:
        others = [sample for i, sample in samples.items() if i != j]
        size = MIN_SCORED_MEMBERS + scored * len(members[j]) // n
        return samples[j].mean_silhouette(size, others) if len(members[j]) > 1 else 0.0

    estimates = workers.map("silhouettes", estimate, list(members))
    return Silhouettes(dict(zip(members, estimates)), members, is_sampled=True)


class ClusterSample:
    """A sample of a cluster's members, stratified by their distance from its mean, the middle.

    The sample is dealt into subsamples, each of which spans that whole range of distances. A row
    that is scored is measured against just one subsample, so that between them the rows meet them
    all.
    """

    def __init__(self, columns: Columns, rows: Rows, wanted: int):
        subsample_size = max(MIN_SUBSAMPLE, SUBSAMPLE_WORK // (len(columns) + PAIR_WORK))
        columns = select_rows(columns, sample_of(rows, OVERSAMPLING * wanted))
        points = list(zip(*columns))
        self.middle = tuple(map(mean_of, columns))
        distances = list(map(dist, points, repeat(self.middle)))
        order = sorted(range(len(points)), key=distances.__getitem__)
        self.points = [points[order[i]] for i in evenly_spaced(len(points), wanted)]
        self.radius = mean_of(distances)
        number = max(1, len(self.points) // subsample_size)
        self.subsamples = [self.points[i::number] for i in range(number)]
        self.is_complete = len(self.subsamples[0]) == len(rows)
        self.subsample_lengths = [
            hypot(*map(dist, subsample, repeat(self.middle))) for subsample in self.subsamples
        ]

    def mean_silhouette(self, size: int, others: list[ClusterSample]) -> float:
        """The mean silhouette of at most size members, against the clusters that seem nearest."""
        # With its radius as one more coordinate, a middle is about as far as its members are.
        extended_middles = [(*other.middle, other.radius) for other in others]
        random = seeded_random("panels")

        def score_at(position: int) -> float:
            """The silhouette of the member at this position."""
            point = self.points[position]
            # The subsample is picked at random: a point's own holds none of its near copies.
            pick = int(random() * 2**30)
            guesses = list(map(dist, extended_middles, repeat((*point, 0.0))))
            near = sorted(range(len(others)), key=guesses.__getitem__)[:NEAREST_CLUSTERS]
            return row_silhouette(
                self.mean_distance_within(position, pick),
                [(dist(point, others[i].middle), others[i]) for i in near],
                lambda other: other.mean_distance_from(point, pick),
            )

        return mean_of(list(map(score_at, evenly_spaced(len(self.points), size))))

    def mean_distance_within(self, position: int, pick: int) -> float:
        """The mean distance from the member at this position to the rest of a subsample."""
        number = len(self.subsamples)
        subsample = self.subsamples[pick % number]
        is_in_subsample = position % number == pick % number
        total = sum(map(dist, subsample, repeat(self.points[position])))
        return total / (len(subsample) - is_in_subsample)

    def mean_distance_from(self, point: Point, pick: int) -> float:
        """The mean distance from a point of another cluster to the picked subsample.

        A subsample that happens to lie toward the point seems too near, and taking the nearest of
        several clusters would turn that noise into a bias. So the mean is multiplied by a ratio:
        the root mean square distance if the subsample were centered on the middle, over the actual
        one.
        """
        i = pick % len(self.subsamples)
        distances = list(map(dist, self.subsamples[i], repeat(point)))
        mean = sum(distances) / len(distances)
        if self.is_complete or not mean:
            return mean
        centered = hypot(dist(point, self.middle) * sqrt(len(distances)), self.subsample_lengths[i])
        return mean * (centered / hypot(*distances))


def evenly_spaced(n: int, size: int) -> Rows:
    """At most size of the numbers from 0 to n - 1, evenly spaced."""
    return range(n) if size >= n else [(2 * i + 1) * n // (2 * size) for i in range(size)]


# == Choosing the method and k ==========================================================
#
# cluster() carries out a Plan, with any of the three methods. It can also choose k: by the gap
# statistic (Tibshirani, Walther and Hastie, 2001), the elbow or the silhouette.
# Uses: Starts and restarts; Medoids; Ward; Silhouettes; Results; The engine.

METHODS = ("kmeans", "medoids", "ward")
# Time grows with the square of the rows for medoids, and in many columns for Ward too.
MAX_ROWS = {"kmeans": 20_000_000, "medoids": 10_000, "ward": 20_000}
RULES = ("gap", "elbow", "silhouette")
REFERENCES = 100  # The default number of reference sets for the gap statistic.
SCORED_TOGETHER = 16  # Exact silhouettes are found for this many k at once, which bounds memory.
CLEAR_BEND = 0.2  # An elbow is clear if log WCSS bends by this much. One Gaussian cloud bends less.


class Plan:
    """How to cluster: the method, k-means' starts, and any rule that chooses k.

    Bad arguments raise InputError.
    """

    def __init__(
        self,
        method: str,
        starts: Starts | None,
        rule: str = "",
        references: object = None,
        shows_silhouettes: bool = True,
    ):
        """Only k-means has starts. With shows_silhouettes each k gets them, whatever the rule."""
        if rule not in ("", *RULES) or method not in METHODS:
            raise InputError(f"the rule must be one of {RULES}, and the method one of {METHODS}")
        if rule == "gap" and method != "kmeans":
            raise InputError("the gap statistic is for k-means; take the elbow or the silhouette")
        if rule and starts:
            starts.require_random("choosing k")
        self.method = method
        self.starts = starts
        self.rule = rule
        if references is None:
            references = REFERENCES
        self.references = checked_count("references", references) if rule == "gap" else 0
        self.wants_silhouettes = shows_silhouettes or rule == "silhouette"


def cluster(data: Dataset, k: object, plan: Plan, workers: Workers) -> Partition:
    """The plan's clustering into k clusters or, if it has a rule, into the best number up to k."""
    check_rows(data.n, MAX_ROWS[plan.method])
    k = checked_count("K", k, data.n)
    if plan.rule:
        return choose_k(data, k, plan, workers)
    return clusterer(data, k, plan, workers)(k)


def clusterer(
    data: Dataset, max_k: int, plan: Plan, workers: Workers
) -> Callable[[int], Partition]:
    """A function from k to the plan's clustering. It shares what work it can between calls."""
    if plan.starts:
        return kmeans_clusterer(data, plan.starts, workers)
    if plan.method == "medoids":
        start = build_phase(data, max_k, workers)
        return lambda k: k_medoids(data, start[:k], workers)
    merges = all_merges(data)
    return lambda k: cut_at(data, merges, k)


def choose_k(data: Dataset, max_k: int, plan: Plan, workers: Workers) -> Partition:
    """The clustering for the best k from 1 to max_k, by the plan's rule."""
    choice = Choice(plan.rule, max_k)
    last = max_k + 1 if plan.rule == "elbow" else max_k  # A bend at k needs the WCSS at k + 1.
    last = min(last, max(1, data.n - 1), len(set(zip(*data.columns))))
    ks = range(1, last + 1)
    clustering_for = clusterer(data, last, plan, workers)
    references: list[Floats] = []
    if plan.starts and plan.references:
        references += reference_logs(data, ks, plan.starts, plan.references, workers)
    step = 1 if needs_sampling(data.n, data.d) else SCORED_TOGETHER
    results: dict[int, Partition] = {}
    for start in range(0, last, step):
        latest = {k: clustering_for(k) for k in ks[start : start + step]}
        for k, result in latest.items():
            choice.wcss.append(result.wcss)
            if references:
                choice.add_gap(references[k - 1])
        if plan.wants_silhouettes:
            choice.silhouettes += silhouettes_of(list(latest.values()), workers)
        results |= latest
        # Only the best so far can win, or the latest, whose bend is not known until the next k.
        results = {k: results[k] for k in (choice.best(), max(latest))}
    result = results[choice.best()]
    result.choice = choice
    return result


class Choice:
    """The figures by which k was chosen. Each list has an entry for k = 1, 2..., or is empty."""

    def __init__(self, rule: str, most: int):
        self.rule = rule
        self.most = most  # The largest k that may be chosen.
        self.wcss: list[float] = []
        self.silhouettes: list[Silhouettes | None] = []
        self.gaps: list[float] = []
        self.errors: list[float] = []  # The gaps' standard errors.

    def add_gap(self, logs: Floats) -> None:
        """Add the gap for the latest WCSS, from the reference sets' log WCSS for the same k."""
        self.gaps.append(mean_of(logs) - log(self.wcss[-1]) if self.wcss[-1] else inf)
        self.errors.append(sqrt(sum_of_squares(logs) * (len(logs) + 1)) / len(logs))

    def best(self) -> int:
        """The k that the rule picks: the smallest among equals."""
        if self.rule == "gap":
            return 1 + self.gaps.index(max(self.gaps))
        if self.rule == "elbow":
            bends = self.bends()
            return 1 + bends.index(max(bends)) if max(bends) > -inf else len(bends)
        scores = [round(each.mean, 9) if each else -inf for each in self.silhouettes]
        return 1 + scores.index(max(scores))

    def bends(self) -> list[float]:
        """For each k, how much more log WCSS falls before it than after it.

        That is inf for a WCSS of 0, and -inf at the ends of the curve.
        """
        logs = list(map(log_of, self.wcss))
        bends = []
        for i, own in enumerate(logs[: self.most]):
            if own == -inf:
                bends.append(inf)
            elif 0 < i < len(logs) - 1:
                bends.append((logs[i - 1] - own) - (own - logs[i + 1]))
            else:
                bends.append(-inf)
        return bends

    def tibshirani(self) -> int:
        """Tibshirani's k: the first whose gap is within a standard error of the next one's."""
        for k in range(1, len(self.gaps)):
            if self.gaps[k - 1] >= self.gaps[k] - self.errors[k]:
                return k
        return len(self.gaps)


def reference_logs(
    data: Dataset, ks: Rows, starts: Starts, sets: int, workers: Workers
) -> Iterable[Floats]:
    """For each k, the log WCSS of one run on each reference set.

    A reference set has as many points as the data, uniform over the range of each column.
    """
    widths = [max(xs) - min(xs) for xs in data.columns]

    def logs_of_set(number: int) -> Floats:
        random = seeded_random(f"{starts.seed} reference {number}")
        columns = [[random() * width for _ in range(data.n)] for width in widths]
        uniform = PreparedPoints(columns, SERIAL)
        return [log_of(starts.run(uniform, k, -1 - number).wcss()) for k in ks]

    return zip(*workers.map("reference sets", logs_of_set, range(sets)))


def log_of(wcss: float) -> float:
    """The logarithm, with -inf for a WCSS of 0."""
    return log(wcss) if wcss else -inf


# == Results ============================================================================
#
# What the methods return: plain data that can be pickled. Its summary(), plot() and silhouettes
# call on sections that are built on results. They are the only calls that go in a circle.
# Uses: The plain loops; The engine; Reading. It holds the methods' Starts, Merges and Choice.

NOISE = -1  # DBSCAN's id for a row that is in no cluster.


class Clustering:
    """A result: an id for each row of the source, and k clusters."""

    method = ""

    def __init__(self, data: Dataset, ids: Ids, k: int):
        self.data = data
        self.point_ids = ids
        self.ids = data.by_source_row(ids)  # A row that was skipped has None.
        self.k = k
        # By id, what stands for the mean of an empty cluster. Only k-means can leave one.
        self.fallback_centers: Points = [(0.0,) * data.d] * k
        self.choice: Choice | None = None  # How k was chosen, if it was.

    def __repr__(self) -> str:
        return f"<{self.method}: n {self.data.n}, k {self.k}, wcss {self.wcss:.7g}>"

    def __setstate__(self, state: dict[str, object]) -> None:
        """Open a pickle. Version 3.0.0 wrote the same fields, but fewer, and under other names."""
        if "homes" in state:
            state["fallback_centers"] = state.pop("homes")
            state |= {"point_ids": state["ids"], "medoid_rows": state.get("medoids")}
        vars(self).update(state)

    @cached_property
    def means(self) -> Points:
        """Each cluster's mean, in the units in which the points were clustered.

        A constant column keeps its value: if that is huge, its rounding would outweigh the rest.
        """
        found = means(self.data.columns, self.point_ids, self.fallback_centers)
        constants = self.data.constants()
        if not constants:
            return found
        return [tuple([constants.get(t, x) for t, x in enumerate(mean)]) for mean in found]

    @property
    def scaled_centers(self) -> Points:
        """The centers, in the units in which the points were clustered."""
        return self.means

    @cached_property
    def centers(self) -> Points:
        """The points that distances are measured to, in the source's own units.

        With logarithms, each is a geometric mean: the mean of the logarithms, converted back.
        """
        scaling = self.data.scaling
        if scaling is None:
            return self.means
        if scaling.takes_logs:
            return list(map(scaling.in_source_units, self.means))
        fallbacks = list(map(scaling.in_source_units, self.fallback_centers))
        return means(self.data.values, self.point_ids, fallbacks)

    def point_distances(self) -> list[float]:
        """Each point's distance from its center, as it was clustered. Noise has nan."""
        centers = [*self.scaled_centers, (nan,) * self.data.d]  # The last is for the id -1.
        return list(map(dist, zip(*self.data.columns), map(centers.__getitem__, self.point_ids)))

    @cached_property
    def distances(self) -> Sequence[float | None]:
        """Each row's distance from its center, after any scaling; None for noise or if skipped."""
        pairs = zip(self.point_ids, self.point_distances())
        return self.data.by_source_row([None if j == NOISE else x for j, x in pairs])

    @cached_property
    def wcss(self) -> float:
        """The sum of the squared distances to the clusters' means. Noise is in no cluster."""
        return fsum(wcss_terms(self.data.columns, self.point_ids, self.means))

    @cached_property
    def members(self) -> Members:
        """By id, each cluster's positions among the points, which omit any skipped row."""
        return {j: rows for j, rows in members_of(self.point_ids).items() if j != NOISE}

    @cached_property
    def silhouettes(self) -> Silhouettes | None:
        """Each cluster's mean silhouette and that of all, if there are 2 to 1,000 clusters."""
        if self.choice and self.choice.silhouettes:
            return self.choice.silhouettes[self.k - 1]
        return silhouettes_of([self], SERIAL)[0]

    @property
    def silhouette(self) -> float | None:
        """The mean silhouette, or None without 2 to 1,000 clusters. Many rows are sampled."""
        return self.silhouettes.mean if self.silhouettes else None

    def summary(self) -> str:
        """The text that --output summary prints, with its advice in Python's terms."""
        return summary_of(self, in_keywords)

    def plot(self) -> Picture:
        """The picture that --plot writes. A notebook shows it, and its save(path) writes it."""
        return picture_of(self)


class Partition(Clustering):
    """A result with no noise, whose centers stand for their clusters."""

    def predict(self, points: object) -> Sequence[int | None]:
        """The id of the nearest center for each new row, in the source's own units.

        A frame's columns are matched by name. If the data came from load(), the rows may be
        whatever load() takes, and they get the same columns, skipping and scaling.
        """
        with PythonCall():
            new = new_points(points, self.data)
            return new.by_source_row(nearest_ids(new.columns, self.scaled_centers))


class KMeansResult(Partition):
    """The best of some runs of Lloyd's algorithm."""

    method = "k-means"

    def __init__(
        self, data: Dataset, ids: Ids, centers: Points, starts: Starts, passes: int, reached: int
    ):
        super().__init__(data, ids, len(centers))
        self.fallback_centers = centers
        self.passes = passes
        self.starts = starts
        self.reached = reached  # How many of the runs came within rounding of the best WCSS.

    @cached_property
    def means(self) -> Points:
        """The centers at which the run ended, with all the rounding of the plain loops."""
        return means(self.data.columns, self.point_ids, self.fallback_centers)


class MedoidsResult(Partition):
    """Clusters whose centers are rows of the data."""

    method = "k-medoids"

    def __init__(self, data: Dataset, ids: Ids, rows: Rows, distance: float):
        super().__init__(data, ids, len(rows))
        self.medoid_rows = rows  # By id, each medoid's position among the points.
        # By id, each medoid's position among the source's rows.
        self.medoids = [data.kept[row] for row in rows]
        self.distance = distance  # The total distance from the points to their medoids.

    @cached_property
    def centers(self) -> Points:
        return points_at(self.data.values, self.medoid_rows)

    @property
    def scaled_centers(self) -> Points:
        return points_at(self.data.columns, self.medoid_rows)


class WardResult(Partition):
    """The clusters that are left after all but the last k - 1 merges."""

    method = "Ward"

    def __init__(self, data: Dataset, ids: Ids, k: int, merges: list[Merge]):
        super().__init__(data, ids, k)
        self.merges = merges  # All n - 1 merges, the cheapest first.


class DbscanResult(Clustering):
    """What dbscan.py finds: clusters of any shape, and noise."""

    method = "DBSCAN"

    def __init__(self, data: Dataset, ids: Ids, eps: float, min_pts: int):
        super().__init__(data, ids, max(ids) + 1)
        self.eps = eps
        self.min_pts = min_pts


# == Python calls =======================================================================
#
# What a program imports. Each call does what a command does, in one process, and prints nothing.
# Uses: Starts and restarts; Choosing the method and k; Results; Tables: options and layout;
# Tables: the Table; Reading.


def load(
    source: object,
    *,
    columns: Iterable[object] = (),
    exclude: Iterable[object] = (),
    label: object = None,
    header: bool | None = None,
    skip_missing: bool = False,
    log: bool = False,
    scale: bool = False,
    standardize: bool = False,
) -> Table:
    """Read a table as the commands do, for any of the other calls. Bad input raises ValueError.

    The source is a path, an open file, or a pandas, polars or pyarrow frame with text, keys and
    missing values as they come. Each keyword does what the option of its name does. columns and
    exclude take lists of names; a column that has none is called "column 1", "column 2" and so on.
    A path that cannot be read raises OSError.
    """
    options = ReadingOptions()
    options.columns, options.exclude = names_in(columns), names_in(exclude)
    if label is not None:
        options.label = "none" if label == "none" else [str(label)]
    options.header = None if header is None else checked_flag("header", header)
    options.skip_missing = checked_flag("skip_missing", skip_missing)
    options.log = checked_flag("log", log)
    options.scale = checked_flag("scale", scale)
    options.standardize = checked_flag("standardize", standardize)
    with PythonCall():
        if scale and standardize:
            raise InputError("give only one of scale=True and standardize=True")
        return read_source(source, options)


def checked_flag(keyword: str, value: bool) -> bool:
    """The value of a keyword that is true or false. A list or a name would count as true."""
    if hasattr(value, "__iter__"):
        raise InputError(f"{keyword} is True or False, for the whole table; it is {value!r:.40}")
    return value


def names_in(listing: Any) -> list[str]:
    """A caller's list of names as text. One name may stand for a list, and None for no names."""
    if listing is None:
        return []
    is_list = hasattr(listing, "__iter__") and not isinstance(listing, str)
    return list(map(str, listing)) if is_list else [str(listing)]


def kmeans(
    points: object, k: int, *, init: object = "", restarts: int = 1, seed: int | str | None = None
) -> KMeansResult:
    """Cluster the points into k clusters. Bad input raises ValueError.

    The points are what load() returns; or rows of numbers, a flat list of numbers, or an array or
    frame of numbers alone. init is "first", "forgy", "kmeans++" or a list of k centers. By default
    one run starts from the first k points, and several from kmeans++. The commands' seed is 1.
    """
    with PythonCall():
        data = dataset_of(points)
        start = init if isinstance(init, str) else list(zip(*new_points(init, data).columns))
        result = cluster(data, k, Plan("kmeans", Starts(start, restarts, seed)), SERIAL)
    assert isinstance(result, KMeansResult)
    return result


def medoids(points: object, k: int) -> MedoidsResult:
    """Cluster the points around k of them, whose positions are the result's medoids.

    No swap of a medoid for another row lowers the total distance. Bad input raises ValueError.
    """
    with PythonCall():
        result = cluster(dataset_of(points, MAX_ROWS["medoids"]), k, Plan("medoids", None), SERIAL)
    assert isinstance(result, MedoidsResult)
    return result


def ward(points: object, k: int) -> WardResult:
    """Merge the points until k clusters are left. Bad input raises ValueError."""
    with PythonCall():
        result = cluster(dataset_of(points, MAX_ROWS["ward"]), k, Plan("ward", None), SERIAL)
    assert isinstance(result, WardResult)
    return result


def sweep(
    points: object,
    k: int,
    *,
    rule: str = "",
    method: str = "kmeans",
    init: str = "",
    restarts: int = RESTARTS,
    seed: int | str | None = None,
    references: int = REFERENCES,
) -> Partition:
    """Try 1 to k clusters, and return the best. Bad input raises ValueError.

    The method is "kmeans", "medoids" or "ward". The rule is "gap", "elbow" or "silhouette": by
    default the gap for k-means, and the elbow for the others. The result's k is the one chosen,
    and its choice has the figures for each k.
    """
    if not rule:
        rule = "gap" if method == "kmeans" else "elbow"
    starts = Starts(init, restarts, seed, chooses_k=True) if method == "kmeans" else None
    plan = Plan(method, starts, rule, references)
    with PythonCall():
        return cluster(dataset_of(points, MAX_ROWS[method]), k, plan, SERIAL)


# == Errors and messages ================================================================
#
# The one error for bad input, the checks of sizes, and text that is safe to print.

MAX_VALUES = 20_000_000
MAX_BYTES = 200_000_000
KEYWORDS = {  # Python's form of each option that advice may offer. They are replaced in order.
    "--exclude": "exclude=[...]",
    "--header": "header=True",
    "--no-header": "header=False",
    "--label 1": 'label="column 1"',
    "--label none": 'label="none"',
    "--restarts 10": "restarts=10",
    "--scale": "kmeans.load() scale=True",
    "give --skip-missing": "give kmeans.load() skip_missing=True",
    "--skip-missing": "skip_missing=True",
    "--standardize": "kmeans.load() standardize=True",
}


class InputError(ValueError):
    """Bad input, as opposed to a fault of ours. The message says what to do.

    Advice that names options is given apart from the cause, so that a Python call can reword it.
    """

    def __init__(self, cause: str, advice: str = ""):
        super().__init__(f"{cause}; {advice}" if advice else cause)
        self.cause = cause
        self.advice = advice


def check_size(values: int) -> None:
    """Raise InputError if this number of values is over the limit."""
    if values > MAX_VALUES:
        raise InputError(f"there are over {MAX_VALUES:,} values; cluster a sample of them")


def check_rows(n: int, most: int) -> None:
    if n > most:
        raise InputError(f"this method takes at most {most:,} rows; use k-means or a sample")


def checked_count(name: str, value: Any, most: int = MAX_VALUES) -> int:
    """The value as an int, provided that it is a whole number from 1 to most."""
    if is_integer(value) and 1 <= value <= most:
        return int(value)
    raise InputError(f"{name} must be a whole number from 1 to {most:,}; it is {value!r:.40}")


def is_integer(value: object) -> bool:
    """Whether the value is an int, or one of numpy's. An array has __index__ too."""
    return hasattr(value, "__index__") and not hasattr(value, "__len__")


def in_keywords(advice: str) -> str:
    """Advice about a command's options, as advice to a caller in Python.

    It may hold one list of the user's names, in brackets, which stays as it is.
    """
    before, opening, rest = advice.partition("[")
    names, closing, after = rest.rpartition("]")
    for option, keyword in KEYWORDS.items():
        before, after = before.replace(option, keyword), after.replace(option, keyword)
    return before + opening + names + closing + after


def printable(text: str, length: int = 1000) -> str:
    """The text with its control characters and invalid bytes as escapes, cut if it is long."""
    text = text[: length + 1]
    text = "".join([c if c.isprintable() else ascii(c)[1:-1].replace("udc", "x") for c in text])
    return text if len(text) <= length else text[: length - 3] + "..."


def count_phrase(number: int, noun: str) -> str:
    """Such as "1 row" or "2,500 rows"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


# == Columns of numbers =================================================================
#
# Points are held column by column, as doubles. These are the small tools for that.

MAX_MAGNITUDE = 1e150  # The square of a larger value could overflow.
MIN_LENGTH = 1e-280  # This is added to a length that may be 0, so that dividing by it is safe.
TIE_FACTOR = 1 + 1e-12  # Totals within this factor count as equal, as math.dist's last bit varies.


def in_range(values: Floats) -> bool:
    """Whether every value is a number of at most MAX_MAGNITUDE, and not nan."""
    return hypot(*values) < MAX_MAGNITUDE or all(abs(x) <= MAX_MAGNITUDE for x in values)


def as_doubles(values: Floats) -> memoryview[float]:
    """The values as packed doubles. They take a quarter of a list's room, and so cache better."""
    return memoryview(Struct(f"{len(values)}d").pack(*values)).cast("d")


def select_rows(columns: Columns, rows: Rows) -> Columns:
    """The columns, with only the values of these rows."""
    if isinstance(rows, range):
        return [column[rows.start : rows.stop : rows.step] for column in columns]
    pick = itemgetter(0, 0, *rows)  # The two zeros make it return a tuple even for one row or none.
    return [pick(column)[2:] for column in columns]


def points_at(columns: Columns, rows: Rows) -> Points:
    return [tuple(map(getitem, columns, repeat(row))) for row in rows]


def members_of(keys: Iterable[T]) -> dict[T, list[int]]:
    """Group the rows by key, such as an id. The keys are in the order of their first rows."""
    members: dict[T, list[int]] = {}
    for row, key in enumerate(keys):
        members.setdefault(key, []).append(row)
    return members


def ids_in_row_order(keys: Rows) -> Ids:
    """An id for each row's key, counted from 0 in the order of the keys' first rows."""
    ids = dict(zip(dict.fromkeys(keys), count()))
    return [ids[key] for key in keys]


def first_minimum(values: Floats) -> int:
    """The position of the first value that equals the least, but for rounding."""
    limit = min(values) * TIE_FACTOR
    return [value <= limit for value in values].index(True)


def trimmed_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, without the outermost sixteenth at each end."""
    ordered = sorted(values)
    return ordered[len(ordered) // 16], ordered[-1 - len(ordered) // 16]


def trimmed_widths(columns: Columns) -> Floats:
    """The length of each column's trimmed_range()."""
    return [high - low for low, high in map(trimmed_range, columns)]


def has_fraction(values: Floats) -> bool:
    return not all(map(float.is_integer, values))


def mean_of(values: Floats) -> float:
    """The mean, the same on every Python. The built-in sum changed its rounding in 3.12."""
    if values[0] == values[-1] and min(values) == max(values):
        return values[0]  # Adding and dividing could change its last digit.
    return fsum(values) / len(values)


def sum_of_squares(values: Floats) -> float:
    """The sum of the squared differences from the mean."""
    mean = mean_of(values)
    return fsum([(x - mean) * (x - mean) for x in values])


def wcss_terms(columns: Columns, ids: Ids, centers: Points) -> Iterator[float]:
    """The squared difference between each value and its center's, without DBSCAN's noise."""

    def terms_in(column: Floats, by_id: Floats) -> Iterator[float]:
        offsets = [x - by_id[j] for j, x in zip(ids, column) if j >= 0]
        return map(mul, offsets, offsets)

    return chain.from_iterable(map(terms_in, columns, zip(*centers)))


def relative_error(d: int) -> float:
    """A generous bound on the relative rounding error of a distance in d dimensions."""
    return (d + 8) * 2.0**-49


def underflow_error(d: int) -> float:
    """A length whose square is over twice what underflow can add to a squared distance.

    Underflow changes the square in each of the d columns by at most 2**-1075.
    """
    return sqrt(d) * 1.001 * 2.0**-537


# == Random draws =======================================================================
#
# Draws that are the same for a seed on every version of Python.


def seeded_random(seed: str) -> Callable[[], float]:
    """A function that draws from [0, 1). Only this method of Random is stable across versions."""
    from random import Random

    return Random(seed).random


def random_rows(n: int, size: int, seed: str) -> Rows:
    """Draw size different rows of n, uniformly. With a size of k, this is Forgy's start."""
    random = seeded_random(seed)
    rows: dict[int, None] = {}  # A set that keeps its order.
    while len(rows) < size:
        rows[int(random() * n)] = None
    return list(rows)


def weighted_draws(weights: Floats, size: int, random: Callable[[], float]) -> Rows:
    """Draw size positions, each with a probability in proportion to its weight. Some may repeat."""
    *totals, last = accumulate(weights)
    return [bisect(totals, random() * last) for _ in range(size)]


def sample_of(rows: Rows, size: int) -> Rows:
    """At most size of the rows. The choice is random, to match no pattern, but always the same."""
    if size >= len(rows):
        return rows
    return [rows[i] for i in random_rows(len(rows), size, "sample")]


# == Datasets and scaling ===============================================================
#
# The points with their names, and the scaling between the user's units and ours.
# Uses: Errors and messages; Columns of numbers.

DISTINCT_SHARE = 0.9  # Labels name rows, and not classes, if over this share of them differ.


class Dataset:
    """The points to cluster, and what is known about them."""

    units: Cells = ()  # Each column's unit or currency, or "". Only a Table has any.

    def __init__(
        self,
        values: Columns,
        names: Cells = (),
        index: Sequence[object] = (),
        kept: Rows = (),
        scaling: Scaling | None = None,
        title: str = "",
    ):
        self.values = values  # The columns in the source's own units.
        self.scaling = scaling
        self.columns = scaling.applied(values) if scaling else values  # As they are clustered.
        self.n = len(values[0])
        self.d = len(values)
        self.title = title  # The file's name, if there is one.
        self.names = names  # The columns' names, if they have any.
        # What the user calls each of the source's rows: its number, or its key in a frame's index.
        self.index = index or range(self.n)
        # Each point's position among the source's rows. Rows that were skipped are absent.
        self.kept = kept or range(self.n)

    def __getstate__(self) -> dict[str, object]:
        """The state for pickle and copy, which can take an array but not a memoryview."""
        from array import array

        values = [array("d", column) for column in self.values]
        columns = [array("d", column) for column in self.columns] if self.scaling else values
        return vars(self) | {"values": values, "columns": columns}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if "index" not in state:  # Version 3.0.0 had only the labels, as names or as classes.
            self.index = vars(self)["_row_names"] or vars(self)["_classes"] or self.kept

    def by_source_row(self, items: Sequence[T]) -> Sequence[T | None]:
        """Spread one item for each point over the source's rows, with None for a skipped row."""
        if self.n == len(self.index):
            return items
        return list(map(dict(zip(self.kept, items)).get, range(len(self.index))))

    def facts(self) -> Facts:
        """What was read, in words. A fact that is empty is not shown."""
        names = ", ".join(map(self.name, range(self.d)))
        return {
            "Read": f"{self.n} rows",
            "Coordinates": names,
            "Distances": self.scaling_in_words() and f"in {self.scaling_in_words()}",
        }

    def scaling_in_words(self) -> str:
        """The scaling in words, if there is any."""
        if self.scaling is None:
            return ""
        values = "log(1 + x)" if self.scaling.takes_logs else "each column"
        words = {"scale": f"{values} scaled to [0, 1]", "standardize": f"z-scores of {values}"}
        return words.get(self.scaling.kind, values)

    def name(self, t: int) -> str:
        return self.names[t] if self.names else f"column {t + 1}"

    def is_table(self) -> bool:
        """Whether these are a user's columns, and not bare points or an assignment's input."""
        return bool(self.names)

    def constants(self) -> dict[int, float]:
        """The value of each column that has only one, by the column's number."""
        return {t: xs[0] for t, xs in enumerate(self.columns) if all(map(eq, xs, repeat(xs[0])))}

    @cached_property
    def labels(self) -> Cells:
        """Each point's key in the source's index, if the keys are text."""
        return [str(self.index[row]) for row in self.kept] if isinstance(self.index[0], str) else ()

    @cached_property
    def row_names(self) -> Cells:
        """The labels, if they name the rows."""
        return self.labels if are_distinct(self.labels) else ()

    @cached_property
    def classes(self) -> Cells:
        """The labels, if they name two or more classes."""
        return self.labels if are_classes(self.labels) else ()

    @cached_property
    def mean(self) -> Point:
        return tuple(map(mean_of, self.columns))

    @cached_property
    def spreads(self) -> Floats:
        """For each column, the root of its sum of squares about its mean, apart from rounding."""
        return [dist(xs, (x,) * self.n) for xs, x in zip(self.columns, self.mean)]


def are_distinct(labels: Cells) -> bool:
    """Whether the labels name rows: there are some, and hardly any repeat."""
    return len(set(labels)) > DISTINCT_SHARE * len(labels)


def are_classes(labels: Cells) -> bool:
    """Whether the labels name classes: there are two or more, and many repeat."""
    return 1 < len(set(labels)) <= DISTINCT_SHARE * len(labels)


class Scaling:
    """A change of units: perhaps x becomes log(1 + x), and then (x - origin) / length.

    Each column has its own origin and length. A negative x has the logarithm -log(1 - x).
    """

    def __init__(self, columns: Columns, kind: str, takes_logs: bool):
        """The kind is "scale" for [0, 1], "standardize" for z-scores, or "" for neither."""
        self.kind = kind
        self.takes_logs = takes_logs
        self.origins = [0.0] * len(columns)
        self.lengths = [1.0] * len(columns)
        for t, xs in enumerate(map(self._logged, columns if kind else ())):
            low, high = min(xs), max(xs)
            if differ_only_by_rounding(low, high):
                self.origins[t], self.lengths[t] = low, inf  # Every value then becomes 0.
            elif kind == "scale":
                self.origins[t], self.lengths[t] = low, high - low
            else:
                deviation = sqrt(sum_of_squares(xs) / (len(xs) - 1))
                self.origins[t], self.lengths[t] = mean_of(xs), deviation or high - low

    def _logged(self, column: Floats) -> Floats:
        if not self.takes_logs:
            return column
        return list(map(copysign, map(log1p, map(abs, column)), column))

    def applied(self, columns: Columns) -> Columns:
        """The columns, converted from the source's units to the scaled ones."""
        scaled = [
            as_doubles([(x - origin) / length for x in self._logged(xs)])
            for xs, origin, length in zip(columns, self.origins, self.lengths)
        ]
        if not all(map(in_range, scaled)):
            raise InputError("some values are too far outside those that set the scale")
        return scaled

    def unscaled(self, point: Point) -> Point:
        """A scaled point in the units that it had before the last step: logarithms, if taken."""
        triples = zip(point, self.origins, self.lengths)
        return tuple([origin + x * length if x else origin for x, origin, length in triples])

    def in_source_units(self, point: Point) -> Point:
        """A scaled point in the source's own units."""
        point = self.unscaled(point)
        return tuple([copysign(expm1(abs(x)), x) for x in point]) if self.takes_logs else point


def differ_only_by_rounding(low: float, high: float) -> bool:
    """Whether two values are as close as 0.3 and 0.1 + 0.2 are.

    Long sums err by more units in the last place, so up to 64 are allowed. But in values such as
    1e15 + 0.5 those digits are meant, so the difference must then be small too.
    """
    steps = (high - low) / ulp(max(-low, high))
    return steps <= 2 or steps <= 64 and high - low < 0.001


def positions_of(wanted: Cells, names: Cells) -> Rows:
    """The position of each wanted name among the names. Each must match exactly one.

    A name that matches none as it is may match one in another letter case.
    """
    if wanted == names:
        return range(len(names))
    exact, folded = members_of(names), members_of(map(str.casefold, names))
    positions = []
    for name in wanted:
        matches = exact.get(name) or folded.get(name.casefold(), [])
        if len(matches) != 1:
            raise InputError(f"no single column is {name!r}; they are: {', '.join(names):.200}")
        positions += matches
    return positions


# == Data from Python ===================================================================
#
# What surrounds a Python call, and the way from its lists, arrays and frames to a Dataset.
# Uses: Errors and messages; Columns of numbers; Datasets and scaling.

# What a frame's column can hold.
NUMBERS, STRINGS, CATEGORIES, OTHER = "numbers", "strings", "categories", "other"
TIME_KINDS = ("M", "m")  # numpy's letters for dates and for durations.


class PausedCollector:
    """A context in which Python does not look for reference cycles.

    We make hardly any, and the collector would spend its time on millions of tuples.
    """

    def __enter__(self) -> None:
        self.was_on = gc.isenabled()
        if sys.implementation.name == "cpython":  # Other Pythons free nothing without it.
            gc.disable()

    def __exit__(self, *_: object) -> None:
        if self.was_on:
            gc.enable()


class PythonCall(PausedCollector):
    """The context of every Python call. Its errors' advice names keywords, and not options."""

    def __exit__(self, *details: object) -> None:
        super().__exit__()
        if isinstance(error := details[1], InputError):
            error.args = InputError(error.cause, in_keywords(error.advice)).args


def dataset_of(
    points: object, max_rows: int = MAX_VALUES, clustered: Dataset | None = None
) -> Dataset:
    """A caller's points, checked and copied. New rows get the clustered columns and scaling."""
    if isinstance(points, Dataset) and not clustered:
        return points
    frame = Frame(points, max_rows)
    wanted: Rows = range(len(frame.columns))
    if clustered and are_comparable(clustered.names, frame.names):
        wanted = positions_of(clustered.names, frame.names)
    units: Cells = ()
    if isinstance(points, Dataset) and points.units:
        units = [points.units[t] for t in wanted]
    scaling = inherited_scaling(clustered, len(wanted), units) if clustered else None
    names = [frame.names[t] for t in wanted] if frame.names else ()
    values = list(map(frame.numbers_in, wanted))
    if isinstance(points, Dataset):
        return Dataset(values, names, points.index, points.kept, scaling)
    return Dataset(values, names, frame.index, scaling=scaling)


def inherited_scaling(clustered: Dataset, d: int, units: Cells) -> Scaling | None:
    """The scaling for new rows of d coordinates in these units, which must fit the clustered ones.

    A bare number fits any unit.
    """
    if d != clustered.d:
        raise InputError(
            f"each row needs {clustered.d} coordinates, as the clustered ones have, not {d}"
        )
    for t, (old, new) in enumerate(zip(clustered.units, units)):
        if old and new and old != new:
            cause = f"{clustered.name(t)} is in {new} here, but was clustered in {old}"
            raise InputError(f"{cause}; write both in the same unit")
    return clustered.scaling


class Frame:
    """A caller's table of any kind, as columns of plain Python objects. No library is imported."""

    def __init__(self, source: Any, max_rows: int = MAX_VALUES):
        """Too large a source is refused before it is copied."""
        if hasattr(type(source), "collect"):
            raise InputError("this frame is lazy; call its collect() first")
        if shape := getattr(source, "shape", ()):
            check_size(prod(shape))
            check_rows(shape[0], max_rows)
        pairs, index = columns_and_index(source)
        self.names: Cells = ()
        self.columns: Sequence[Sequence[object]]
        self.arrays: Sequence[object] = ()  # The columns as a library holds them, with their types.
        self.declared: dict[int, str] = {}  # By column, a type that its items would not show.
        if isinstance(source, Dataset):
            self.names, self.columns = source.names, source.values
        elif pairs:
            self.names = [str(name) for name, _ in pairs]
            self.arrays = [array for _, array in pairs]
            self.declared = declared_types(source, pairs)
            self.columns = list(map(items_of, self.arrays))
        else:
            rows = rows_of(source, max_rows)
            self.names = names_in_rows(rows)
            self.columns = list(zip(*rows))
        if not self.columns[0]:
            raise InputError("the points must be rows of numbers, but there are none")
        self.index = index or range(len(self.columns[0]))

    def numbers_in(self, t: int) -> Floats:
        """Column t's values. Each must be a number within range."""
        cells = self.columns[t]
        if self.declared.get(t) == OTHER:
            cause = f"column {self.names[t]!r}: a date, a period or a duration is not a number"
            raise InputError(f"{cause}; kmeans.load() leaves such columns out")
        values = doubles_if_numbers(cells)
        if values and in_range(values):
            return values
        row = next(i for i, cell in enumerate(cells) if not in_range([number_or_nan(cell)]))
        where = f"row {self.index[row]}, column {repr(self.names[t]) if self.names else t}"
        if abs(number_or_nan(cells[row])) > MAX_MAGNITUDE or is_integer(cells[row]):
            fault = f"is not a finite number within {MAX_MAGNITUDE:g} of 0"
        else:
            fault = "is not a number; kmeans.load() leaves out text, and can skip incomplete rows"
        raise InputError(f"{where}: {cells[row]!r:.40} {fault}")

    def type_of(self, t: int) -> str:
        """Whether column t holds NUMBERS, STRINGS, CATEGORIES or OTHER things, such as dates."""
        if t in self.declared:
            return self.declared[t]
        column = self.columns[t]
        if any(issubclass(kind, str) for kind in set(map(type, column))):
            return STRINGS
        first = next(filterfalse(is_gap, column), None)
        if type(first).__name__ in ("bool", "bool_"):
            return CATEGORIES
        return NUMBERS if doubles_if_numbers([first]) else OTHER

    def amounts_in(self, t: int) -> Sequence[object]:
        """Column t, with any dates and durations in seconds, and periods by their count."""
        from datetime import date, datetime, timedelta, timezone

        def amount_of(value: object) -> object:
            """Dates and periods count from 1970, in UTC unless they name a time zone."""
            if type(value) is date:
                value = datetime(value.year, value.month, value.day)
            if isinstance(value, datetime) and not is_gap(value):
                return (value if value.tzinfo else value.replace(tzinfo=timezone.utc)).timestamp()
            if isinstance(value, timedelta):
                return value.total_seconds()
            return getattr(value, "ordinal", value)  # That is pandas' count of a period.

        array = self.arrays[t] if self.arrays else self.columns[t]
        return list(map(amount_of, items_of(array, times_as_text=False)))


def columns_and_index(source: Any) -> tuple[list[tuple[object, object]], Sequence[object]]:
    """A frame's columns, each after its name, and the keys of its index. Other sources have none.

    Arrow stores a pandas index among its columns, and polars may have them from there.
    """
    kind = type(source)  # A pandas frame's own attributes include its columns.
    pairs, index_names = [], []
    if hasattr(kind, "iloc"):  # From pandas. A Series has an index, but no columns.
        pairs, index = list(source.items()) if hasattr(kind, "columns") else [], source.index
        is_range = hasattr(index, "step")
        return pairs, range(index.start, index.stop, index.step) if is_range else keys_in([index])
    if hasattr(kind, "get_columns"):  # From polars.
        pairs = list(zip(source.columns, source.get_columns()))
    elif hasattr(kind, "column_names"):  # From pyarrow.
        pairs = list(zip(source.column_names, source.columns))
        index_names = (source.schema.pandas_metadata or {}).get("index_columns", [])
    are_index = [name in index_names or name.startswith("__index_level_") for name, _ in pairs]
    levels = [array for _, array in compress(pairs, are_index)]
    return list(compress(pairs, map(not_, are_index))), keys_in(levels)


def declared_types(source: Any, pairs: list[tuple[object, Any]]) -> dict[int, str]:
    """CATEGORIES or OTHER, for each of a frame's columns that is declared so, by its number.

    Arrow stores pandas' periods as whole numbers. Until pandas is imported, only the schema's
    metadata tells of them.
    """
    schema = source.schema if hasattr(type(source), "column_names") else ()
    periods = {field.name for field in schema if "pandas.period" in str(field.metadata)}
    types = {}
    for t, (name, column) in enumerate(pairs):
        declared = str(column.dtype if hasattr(column, "dtype") else column.type).lower()
        if declared.startswith(("categor", "enum", "dictionary")):
            types[t] = CATEGORIES
        elif numpy_kind(column) in TIME_KINDS or "period" in declared or name in periods:
            types[t] = OTHER
    return types


def keys_in(levels: Sequence[object]) -> Sequence[object]:
    """Each row's key in an index of these columns, as a whole number or else as text."""
    keys = items_of(levels[0]) if len(levels) == 1 else list(zip(*map(items_of, levels)))
    return keys if set(map(type, keys)) == {int} else as_cells(keys)


def is_one_row(source: Any, names: Cells, width: int) -> bool:
    """Whether the source is a pandas Series that is a row of a table with such names and width.

    A column's index of numbers may hold a name such as 0 by chance, so then the length must fit.
    """
    if not hasattr(type(source), "iloc") or source.ndim > 1:
        return False
    has_names = any(isinstance(key, str) for key in source.index[:1]) or len(source) == width
    return has_names and not set(names).isdisjoint(map(str, source.index))


def names_in_rows(rows: Sequence[Any]) -> Cells:
    """The columns' names, if each row carries them, as a named tuple or a pandas Series does."""
    if hasattr(rows[0], "_fields"):
        orders = {getattr(row, "_fields", ()) for row in rows}
    elif hasattr(type(rows[0]), "iloc"):
        orders = {tuple(row.index) if hasattr(type(row), "iloc") else () for row in rows}
    else:
        return ()
    if len(orders) > 1:
        raise InputError("the rows do not all name the same columns in the same order")
    return list(map(str, orders.pop()))


def items_of(array: Any, times_as_text: bool = True) -> Any:
    """A library's array or column as a list. Anything else stays as it is."""
    if times_as_text and numpy_kind(array) in TIME_KINDS:
        # Text is made three times as fast as the library's objects for dates are.
        array = array.astype(str)
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(array, method):
            return getattr(array, method)()
    return array


def is_gap(value: object) -> bool:
    """Whether a caller's value stands for none: None, nan, or pandas' NA or NaT."""
    if isinstance(value, float):
        return value != value
    return type(value).__name__ in ("NoneType", "NAType", "NaTType")


def as_cells(values: Iterable[object]) -> Cells:
    return [x if type(x) is str else cell_of(x) for x in values]


def as_plain(values: Sequence[object]) -> Sequence[object]:
    """The values, or their text if a pickle of them could need a library."""
    is_plain = set(map(type, values)) <= {str, int, float, bool, type(None)}
    return values if is_plain else as_cells(values)


def cell_of(value: object) -> str:
    """A value as text. A number such as 1.125 gets one more 0, so that it cannot mean 1125."""
    cell = str(value)
    return cell + "0" if cell[-4:-3] == "." and doubles_if_numbers([value]) else cell


def rows_of(points: Any, max_rows: int) -> list[Sequence[object]]:
    """A caller's points as rows of one length, if they are no frame."""
    if isinstance(points, (str, os.PathLike)) or hasattr(type(points), "read"):
        raise InputError("the points must be rows of numbers; to read a file, call kmeans.load()")
    if hasattr(points, "nnz") or "sparse" in str(getattr(points, "layout", "")):
        raise InputError("the points are a sparse matrix; make it dense first, as toarray() does")
    if not may_be_number(points):
        raise InputError(f"the points must be real numbers, not {points.dtype}")
    points = items_of(points)
    try:
        if hasattr(points, "keys") or isinstance(points, bytes):
            raise TypeError(f"they are a {type(points).__name__}")
        n = length_hint(points)
        rest = iter(points)
        first = next(rest, ())
        if not is_sequence(first):  # A flat list is one column.
            first, rest = (first,), zip(rest)
        if len(first) == 0:
            raise TypeError("there are none")
    except TypeError as error:
        raise InputError(f"the points must be rows of numbers, but {error}") from None
    d = len(first)
    check_size(n * d)
    check_rows(n, max_rows)
    rows = [first, *islice(rest, min(max_rows, MAX_VALUES // d))]  # An iterator may never end.
    check_size(len(rows) * d)
    check_rows(len(rows), max_rows)
    if not (all(map(is_sequence, one_of_each_type(rows))) and set(map(len, rows)) == {d}):
        odd = next(i for i, row in enumerate(rows) if not is_sequence(row) or len(row) != d)
        raise InputError(f"row {odd} is not a sequence of {d} numbers")
    return rows


def is_sequence(item: object) -> bool:
    return hasattr(item, "__len__") and not isinstance(item, (str, bytes, dict, set))


def one_of_each_type(items: Sequence[T]) -> list[T]:
    return [next(x for x in items if type(x) is kind) for kind in set(map(type, items))]


def may_be_number(value: object) -> bool:
    """Whether a value's numpy type, if it has one, allows it to be a real number.

    float() would take numpy's dates, text and complex numbers too.
    """
    return numpy_kind(value) in ("", "b", "i", "u", "f", "O")


def numpy_kind(value: object) -> str:
    """numpy's letter for the value's type, if it has one: O stands for any Python object."""
    return getattr(getattr(value, "dtype", None), "kind", "")


def doubles_if_numbers(cells: Sequence[Any]) -> Floats:
    """A caller's values as floats, or none unless all are numbers of some kind. Text is not."""
    try:
        return as_doubles(cells) if all(map(may_be_number, one_of_each_type(cells))) else ()
    except StructError:
        return ()


def number_or_nan(value: object) -> float:
    """The value as a float if it is a number of any kind, or else nan."""
    return (doubles_if_numbers([value]) or [nan])[0]


def are_comparable(names: Cells, others: Cells) -> bool:
    """Whether the columns of two frames can be matched by name.

    Both must have names. pandas' default 0, 1, 2... count as names only if both frames have them.
    """
    counts = [str(t) for t in range(len(names))]
    if counts in (names, others):
        return set(counts) <= set(names) & set(others) and bool(names)
    return bool(names and others)


# == Lanes ==============================================================================
#
# A Python int can serve as a vector register: it holds many numbers side by side, in "lanes" of 32
# bits. Adding two such ints, or multiplying one by a number, works on every lane at once, about
# thirty times as fast as a loop. A lane may borrow from the next one on the way: only the values
# that are finally read must fit. The top bit of a lane is its flag, the result of a comparison.

FLAG = 2**31
ROUNDING_SHIFT = 1.5 * 2**52  # Adding this to a float leaves its nearest integer in the low bits.
IS_BIG_ENDIAN = sys.byteorder == "big"


def packed(values: bytes | memoryview | array[int]) -> int:
    """The int whose lanes hold these 32-bit values."""
    return int.from_bytes(values, sys.byteorder)


def unpacked(lanes: int, n: int) -> memoryview:
    """The values in an int's first n lanes, as an array that may be changed."""
    return memoryview(bytearray(lanes.to_bytes(4 * n, sys.byteorder))).cast("I")


def ones_in(n: int) -> int:
    """The int with a 1 in each of n lanes."""
    return packed(pack("I", 1) * n)


def flagged_lanes(marks: memoryview) -> Rows:
    """The number of each lane whose flag is set. No lane may have another bit in its top byte."""
    find = marks.tobytes()[0 if IS_BIG_ENDIAN else 3 :: 4].find
    lanes = []
    lane = find(128)
    while lane >= 0:
        lanes.append(lane)
        lane = find(128, lane + 1)
    return lanes


# == Parallel work and progress =========================================================
#
# Long work is shared among workers, which are processes. Only a command starts them: in a Python
# call there is one worker, SERIAL, and progress is silent.
#
# As in MPI, all the workers run the same code, and meet at each Workers.all_gather(). The parent
# forks the others, its helpers, in start_helpers(). Each helper works in serve(), and
# stop_helpers() kills them whatever has happened.
#   - If a helper fails, it sends the cause, and the parent raises that at its next all_gather().
#   - If a helper dies, its pipes close, and the parent raises HelperLost at its next all_gather().
#   - If the parent dies, a helper ends at its next all_gather() or its next report of progress.
#
# Uses: Errors and messages; Lanes.

WORK_PER_PROCESS = 200_000  # This much work, in values times runs, repays one more process.
MAX_PROCESSES = 4  # A container may show far more cores than it may use.
MAX_TOTAL_BYTES = 700_000_000  # No helper is started that would take all of them over this.
PROCESS_BYTES = 30_000_000  # An interpreter needs this much memory for itself.
VALUE_BYTES = 40  # A process needs this much more for each value.
ROW_VALUES = 5  # A row costs as much time and memory as this many more values would.


class Progress:
    """Passes reports of progress to a listener, at most ten times a second."""

    def __init__(self) -> None:
        self.listener: Callable[[str], None] | None = None
        self.due = inf  # The time from which the next report is passed on.

    def start(self, listener: Callable[[str], None], delay: float) -> None:
        self.listener = listener
        self.due = monotonic() + delay

    def show(self, step: str) -> None:
        if self.listener and monotonic() > self.due:
            self.due = monotonic() + 0.1
            self.listener(step)

    def stop(self) -> None:
        if self.listener:
            self.listener("")
        self.listener = None
        self.due = inf


progress = Progress()


def with_progress(task: str, items: Sequence[T]) -> Iterator[T]:
    """Yield the items, and report what share of them is done."""
    for done, item in enumerate(items):
        if monotonic() > progress.due:  # The text is made only if it will be shown.
            progress.show(f"{task}, {done / len(items):.0%} done")
        yield item


class HelperLost(Exception):
    """The process at the other end of a Connection has ended."""


class Connection:
    """One end of a pair of pipes. A message is a list of built-in values, or a helper's failure."""

    def __init__(self, reader: int, writer: int):
        self.reader = os.fdopen(reader, "rb")
        self.writer = writer

    def send(self, items: list[T], failure: str = "") -> None:
        """Write the message's length, and then the message."""
        message = marshal.dumps((failure, items))
        rest = memoryview(len(message).to_bytes(8, "little") + message)
        try:
            while rest:
                rest = rest[os.write(self.writer, rest) :]
        except BrokenPipeError:
            raise HelperLost from None

    def receive(self) -> list[T]:
        """The next message's items. If it tells of a failure, raise that here."""
        items: list[T]
        failure, items = marshal.loads(self._read(int.from_bytes(self._read(8), "little")))
        if failure == "input":
            raise InputError(str(items[0]))
        if failure == "memory":
            raise MemoryError
        if failure:
            raise RuntimeError(f"in a helper: {items[0]}")
        return items

    def close(self) -> None:
        self.reader.close()
        os.close(self.writer)

    def _read(self, size: int) -> bytes:
        data = self.reader.read(size)
        if len(data) < size:
            raise HelperLost
        return data


class Workers:
    """One worker's view of them all.

    The parent has rank 0, and a connection to each helper. A helper has one, to the parent.
    """

    def __init__(self, rank: int = 0, connections: Sequence[Connection] = ()):
        self.rank = rank
        self.connections = connections
        self.size = 1

    def count_workers(self) -> Workers:
        """Set size to the number of workers, as the system may have started fewer than wanted."""
        self.size = len(self.all_gather([self.rank]))
        return self

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This worker's part of the items, which all the workers have."""
        return items[self.rank :: self.size]

    def all_gather(self, items: list[T]) -> list[T]:
        """Give every worker the items of all, in order of rank. They must be built-in values."""
        if self.rank > 0:
            self.connections[0].send(items)
            return self.connections[0].receive()
        for connection in self.connections:
            items = items + connection.receive()
        for connection in self.connections:
            connection.send(items)
        return items

    def all_sum(self, counts: memoryview) -> memoryview:
        """Give every worker the elementwise sum of all their counts, which are from unpacked()."""
        if self.size == 1:
            return counts
        return unpacked(sum(self.all_gather([packed(counts)])), len(counts))

    def map(self, task: str, function: Callable[[T], U], jobs: Sequence[T]) -> list[U]:
        """Equivalent to: list(map(function, jobs))"""
        own = with_progress(task, self.share(range(len(jobs))))
        results = self.all_gather([(i, function(jobs[i])) for i in own])
        return [result for _, result in sorted(results)]


SERIAL = Workers()


def worker_count(n: int, d: int, runs: float) -> int:
    """How many processes to use for work that takes as long as runs of k-means on n x d values.

    It is limited by the cores, by the memory, and by whether the work repays starting them.
    """
    threading = sys.modules.get("threading")
    if not hasattr(os, "fork") or threading and threading.active_count() > 1:
        return 1  # Windows cannot fork, and a fork is not safe beside threads, such as Jupyter's.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    values = n * (d + ROW_VALUES)
    room = MAX_TOTAL_BYTES // (PROCESS_BYTES + VALUE_BYTES * values)
    return min(cores or 1, MAX_PROCESSES, room, 1 + int(values * runs / WORK_PER_PROCESS))


def run_in_parallel(size: int, work: Callable[[Workers], T]) -> T:
    """Call work(workers) in each of at most size processes, and return the parent's result."""
    if size <= 1:
        return work(SERIAL)
    helpers: dict[int, Connection] = {}  # By process id.
    try:
        start_helpers(size - 1, work, helpers)
        return work(Workers(0, list(helpers.values())).count_workers())
    finally:
        stop_helpers(helpers)


def start_helpers(
    wanted: int, work: Callable[[Workers], object], helpers: dict[int, Connection]
) -> None:
    """Fork the wanted number of helpers, or as many as the system allows, and add each to helpers.

    Ctrl-C is blocked meanwhile, so that it cannot come between a fork and its record. A helper
    keeps it blocked, and leaves it to the parent.
    """
    import signal

    parent = os.getpid()
    held = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        for rank in range(1, wanted + 1):
            down_reader, down_writer = os.pipe()
            up_reader, up_writer = os.pipe()
            parents_end = Connection(up_reader, down_writer)
            helpers_end = Connection(down_reader, up_writer)
            pid = os.fork()
            # Each process keeps only its own ends, so that a pipe closes when its owner dies.
            if pid == 0:
                for connection in (parents_end, *helpers.values()):
                    connection.close()
                serve(work, Workers(rank, [helpers_end]), parent)
            helpers_end.close()
            helpers[pid] = parents_end
    except OSError:
        pass  # The system gives no more pipes or processes, so there are fewer workers.
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held)


def serve(work: Callable[[Workers], object], workers: Workers, parent: int) -> NoReturn:
    """All that a helper does: its share of the work, a report of any failure, and its exit."""

    def end_if_orphaned(_: str) -> None:
        if os.getppid() != parent:
            os._exit(1)

    [connection] = workers.connections
    try:
        progress.start(end_if_orphaned, delay=0)
        work(workers.count_workers())
    except InputError as error:
        connection.send([str(error)], failure="input")
    except MemoryError:
        connection.send([], failure="memory")
    except Exception as error:
        connection.send([repr(error)], failure="bug")
    finally:
        os._exit(0)


def stop_helpers(helpers: dict[int, Connection]) -> None:
    """Kill the helpers, and wait until they are gone."""
    from signal import SIGKILL

    for pid, connection in helpers.items():
        connection.close()
        try:
            os.kill(pid, SIGKILL)
            os.waitpid(pid, 0)
        except (ProcessLookupError, ChildProcessError):
            pass  # Where SIGCHLD is ignored, the system has cleared the helper away already.


# == Blocks =============================================================================
#
# Near points are grouped into blocks, so that few centers compete for each. The grouping affects
# only speed, never the result.

# A block has about this many rows, plus sqrt(n). Smaller ones prune better, but need more calls.
BLOCK_ROWS = 400
MAX_SPLIT_DIRECTIONS = 4  # If points spread in more directions, splitting would prune nothing.
MAX_PART_SHARE = 0.97  # A split has failed if equal values put a larger share in one part.
UNSPLIT_FACTOR = 20  # Points that splitting does not help go into blocks this many times as large.
SAMPLE_SIZE = 32  # About this many points are looked at, to judge a block or the whole data.
# A block is split if its radius is OUTLIER_FACTOR times the distance from a sampled point to its
# NEIGHBOR_RANK-th nearest in the sample.
OUTLIER_FACTOR = 16
NEIGHBOR_RANK = 5
MIN_SAMPLED_COPIES = 4  # Fewer copies of a point in a block's sample could be there by chance.


class Block:
    """Some rows and their columns, with a ball that holds them: its middle and its radius.

    distances has each point's distance from the middle.
    """

    def __init__(self, columns: Columns, rows: Rows):
        self.columns = columns
        self.rows = rows
        step = len(columns[0]) // (8 * SAMPLE_SIZE) + 1  # Any point near the mean will do.
        self.middle = tuple([mean_of(column[::step]) for column in columns])
        self.distances = as_doubles(list(map(dist, zip(*columns), repeat(self.middle))))
        farthest = max(self.distances)
        self.radius = farthest * (1 + relative_error(len(columns))) + MIN_LENGTH
        self.is_one_point = farthest == 0  # Whether the rows are all copies of the middle.


def blocks_of(columns: Columns, workers: Workers) -> Iterator[Block]:
    """This worker's share of the rows, in blocks. Outliers get blocks of their own."""
    stack = list(workers.share(split_rows(columns, range(len(columns[0])), workers.size)))
    while stack:
        progress.show("grouping the points")
        rows = stack.pop()
        parts = split_rows(columns, rows)
        if len(parts) > 1:
            stack += parts
            continue
        own = select_rows(columns, rows)
        block = Block(own if isinstance(rows, range) else list(map(as_doubles, own)), rows)
        if is_inside := dense_part_of(block, block_size(columns)):
            stack.append(list(compress(rows, is_inside)))
            stack.append(list(compress(rows, map(not_, is_inside))))
        else:
            yield block


def block_size(columns: Columns) -> int:
    """About how many of these points a block should have."""
    return BLOCK_ROWS + isqrt(len(columns[0]))


def dense_part_of(block: Block, usual_size: int) -> list[bool]:
    """For each point, whether it is in a part far smaller than the block; or [] if there is none.

    Fixed-point scores are rounded to a share of the block's radius. So one outlier, or a fill value
    such as -9999, would put all the points that are near each other in doubt.

    Copies of one point are such a part too, if they would fill a block of the usual size, as in
    amounts that are mostly 0. Several centers often start on them, and then tie in every pass.
    Alone in a block, the copies are all settled at once.
    """
    if block.is_one_point:
        return []
    step = len(block.rows) // SAMPLE_SIZE + 1
    sample = points_at(block.columns, range(0, len(block.rows), step))
    usual, copies = max(members_of(sample).items(), key=lambda item: len(item[1]))
    if len(copies) >= MIN_SAMPLED_COPIES and len(copies) * step >= usual_size:
        return list(map(eq, zip(*block.columns), repeat(usual)))
    for point in sample[:3]:
        distances = sorted(filter(None, map(dist, sample, repeat(point))))
        spacing = distances[NEIGHBOR_RANK - 1] if len(distances) >= NEIGHBOR_RANK else inf
        if block.radius > OUTLIER_FACTOR * spacing + 2 * MIN_LENGTH:
            limit = sqrt(block.radius) * sqrt(spacing)
            is_inside = [x < limit for x in map(dist, zip(*block.columns), repeat(point))]
            return [] if all(is_inside) else is_inside
    return []


def split_rows(columns: Columns, rows: Rows, shares: int = 1) -> Sequence[Rows]:
    """Split the rows at quantiles of their widest column, as a step toward blocks like cubes.

    Where that would not help, they are split into runs of consecutive rows. The number of parts is
    a multiple of shares where it can be, so that workers get equal loads.
    """
    n = len(rows)
    size = block_size(columns)
    wanted = max(shares, round(n / size))
    if wanted < 3 and shares == 1:
        return [rows]
    sample = select_rows(columns, rows[:: n // SAMPLE_SIZE + 1])
    widths = [width + MIN_LENGTH for width in trimmed_widths(sample)]
    directions = round(sum(widths) / max(widths))  # About how many columns the points spread in.
    if directions <= MAX_SPLIT_DIRECTIONS:
        column = columns[widths.index(max(widths))]
        xs = sorted([column[row] for row in rows[:: size // SAMPLE_SIZE + 1]])
        step = ceil(len(xs) / shares / ceil(wanted ** (1 / directions) / shares))
        cuts = xs[step::step]
        parts: list[list[int]] = [[] for _ in xs[::step]]
        [values] = select_rows([column], rows)
        for row, part in zip(rows, map(bisect, repeat(cuts), values)):
            parts[part].append(row)
        if max(map(len, parts)) < MAX_PART_SHARE * n:
            return list(filter(None, parts))
    step = ceil(n / shares / ceil(wanted / UNSPLIT_FACTOR / shares))
    return [rows[i : i + step] for i in range(0, n, step)]


# == Scoring in lanes ===================================================================
#
# The nearest centers of all of a block's points at once, in fixed-point arithmetic with a lane for
# each point. Only this section and the next shift bits. "The engine" bounds their errors.
# Uses: Blocks, and the Candidates that the engine hands to it.

STEPS_PER_RADIUS = 2**15  # Coordinates are rounded to steps. A step times a weight must fit a lane.
MAX_SCORE = 2**30 * 4 // 5  # This leaves room in a lane for errors, and for differences of scores.
LANE_ERROR = 2 * STEPS_PER_RADIUS  # This times sqrt(d) bounds the error of a difference of scores.


class BlockLanes:
    """A block's points with a lane for each, to find all their nearest centers at once."""

    def __init__(self, block: Block, codes: Ids):
        self.block = block
        self.codes = codes  # Each point as RunningSums codes it.
        self.n = len(codes)
        self.ones = ones_in(self.n)
        self.flags = self.ones << 31  # The top bit of each lane.
        self.low_bits = self.flags - self.ones  # All the other bits of each lane.
        self._records: list[bytes] = []  # They are made when first needed, which is mostly never.

    @cached_property
    def quantized(self) -> list[int]:
        """For each column, lanes with the points' offsets from the middle, in whole steps."""
        scale = STEPS_PER_RADIUS / self.block.radius
        shift = ROUNDING_SHIFT + STEPS_PER_RADIUS  # No lane may be negative until it is packed.
        quantized = []
        for column, middle in zip(self.block.columns, self.block.middle):
            doubles = as_doubles([(x - middle) * scale + shift for x in column])
            low_halves = doubles.cast("B").cast("I")[IS_BIG_ENDIAN::2].tobytes()
            quantized.append(packed(low_halves) - self.ones * STEPS_PER_RADIUS)
        return quantized

    def same_id(self, j: int) -> int:
        """Lanes that give every point the id j."""
        return self.ones * j

    def nearest(self, candidates: Candidates, centers: Points) -> tuple[int, Rows]:
        """Lanes with the id of each point's nearest candidate, and the lanes that are in doubt."""
        ones = self.ones
        ids = self.same_id(candidates.reference)
        if not candidates.rival_scores:
            return ids, ()
        quantized, flags = self.quantized, self.flags
        origin = centers[candidates.reference]
        score_scale = MAX_SCORE / (candidates.max_score + candidates.square_error)
        radius = self.block.radius / candidates.distance_scale
        scale = 2 * score_scale * radius / STEPS_PER_RADIUS / candidates.distance_scale
        error = LANE_ERROR * sqrt(len(origin)) + candidates.square_error * score_scale
        tolerance = ones * ceil(error)
        doubts = 0
        best = flags  # The flag plus the least score so far, at first the reference center's 0.
        for j, middle_score in candidates.rival_scores.items():
            weights = [floor((a - b) * scale + 0.5) for a, b in zip(centers[j], origin)]
            start = best - ones * floor(middle_score * score_scale)
            # Each lane gets best less j's score, so its flag stays set where j is no farther.
            ahead = sum(map(mul, quantized, weights), start)
            wins = ahead & flags
            if not wins:
                doubts |= ahead + tolerance
                continue
            mask = wins - (wins >> 31)  # The low bits of the lanes that j wins.
            best -= ahead & mask
            ids ^= (ids ^ (ones * j)) & mask  # Those lanes get the id j.
            # This is the flag - |difference| + tolerance, so the flag is set for a close call.
            close = ((ahead & self.low_bits) ^ mask) + tolerance
            doubts = ((doubts | wins) ^ wins) | close  # A clear win ends any earlier doubt.
        doubts &= flags
        return ids, flagged_lanes(unpacked(doubts, self.n)) if doubts else ()

    def block_ids(self, ids: int, before: BlockIds | None) -> BlockIds:
        """These ids, with a flag on each that differs from the one before."""
        changes = ((ids ^ before.ids) + self.low_bits) & self.flags if before else 0
        return BlockIds(ids, changes, self.n)

    def ranking(self, lanes: Rows, centers: dict[int, Point]) -> Ranking:
        """For the points in these lanes, the nearest of these centers, and the two least scores."""
        middle, radius = self.block.middle, self.block.radius
        distances = [dist(center, middle) / radius for center in centers.values()]
        farthest = max(distances)
        # This is the score for one squared radius. The 0.001 keeps it finite if farthest is 0.
        score_scale = MAX_SCORE / (farthest * (farthest + 2) + 0.001)
        scale = 2 * score_scale / radius / STEPS_PER_RADIUS
        ones = ones_in(len(lanes))
        flags = ones << 31
        quantized = self._quantized_at(lanes)
        ids = 0
        best = second = flags - ones  # Scores have Ranking.zero added, so none is negative.
        for (j, center), distance in zip(centers.items(), distances):
            weights = [floor((b - a) * scale + 0.5) for a, b in zip(center, middle)]
            middle_score = floor(distance * distance * score_scale)
            start = Ranking.zero + middle_score - STEPS_PER_RADIUS * sum(weights)
            score = sum(map(mul, quantized, weights), ones * start)
            wins = ((best | flags) - score) & flags  # The flag stays where j is no farther.
            mask = wins - (wins >> 31)  # The low bits of the lanes that j wins.
            swap = (best ^ score) & mask  # XOR with this exchanges best and score there.
            best ^= swap
            ids ^= (ids ^ (ones * j)) & mask
            loser = score ^ swap  # The greater of the old best and j's score may be the new second.
            ahead = (second | flags) - loser
            wins = ahead & flags
            second -= ahead & (wins - (wins >> 31))
        n = len(lanes)
        return Ranking(unpacked(ids, n), unpacked(best, n), unpacked(second, n), score_scale)

    def _quantized_at(self, lanes: Rows) -> list[int]:
        """Like quantized, for only some points, and with STEPS_PER_RADIUS added to each value.

        Each point's values are kept together as a record of bytes, so that picking points is quick.
        """
        from array import array

        d = len(self.block.columns)
        if not self._records:
            table = array("I", bytes(4 * self.n * d))
            for t, column in enumerate(self.quantized):
                shifted = unpacked(column + self.ones * STEPS_PER_RADIUS, self.n)
                table[t::d] = array("I", shifted.tobytes())
            self._records = [table[i : i + d].tobytes() for i in range(0, len(table), d)]
        table = array("I", b"".join(map(self._records.__getitem__, lanes)))
        return [packed(table[t::d]) for t in range(d)]


class Ranking:
    """Some points' nearest centers, and the scores of their nearest two.

    In units of the block's radius, a point's squared distance from a center is its squared distance
    from the block's middle, plus (score - zero) / score_scale.
    """

    zero = 2**30

    def __init__(self, ids: Rows, best_scores: Rows, second_scores: Rows, score_scale: float):
        self.ids = ids
        self.best_scores = best_scores
        self.second_scores = second_scores
        self.score_scale = score_scale


class BlockIds:
    """The ids of a block's points, as lanes, and which of them the last pass changed."""

    def __init__(self, ids: int, changes: int, n: int):
        self.ids = ids
        self._marked = unpacked(ids | changes, n)  # Unpacking is slow, so it is done just once.

    def add_moves(self, before: BlockIds, codes: Ids, losses: list[int], gains: list[int]) -> None:
        """For each point that moved, add its code to its old id's losses and its new id's gains."""
        old, new = before._marked, self._marked
        for lane in flagged_lanes(new):
            losses[old[lane] % FLAG] += codes[lane]
            gains[new[lane] - FLAG] += codes[lane]


# == Running sums =======================================================================
#
# A cluster's mean is kept up to date by adding and subtracting the points that come and go. The
# sums are in fixed point, so their error does not grow from pass to pass.
# Uses: Blocks.


class RunningSums:
    """Codes each point as one int, so that the sum of a cluster's codes gives its mean.

    A code has a 1 that counts the point, a 1 if it has a huge value (which is left out), a lane of
    64 bits for each coordinate, and its row. A coordinate is rounded just once, to whole steps, so
    adding and subtracting codes is exact. The rows serve only to make it rare for two different
    clusters to have the same total.
    """

    def __init__(self, error_bounds: list[MeanErrorBound], huge: float):
        self.error_bounds = error_bounds
        self.huge = huge
        self.steps = [error_bound.step for error_bound in error_bounds]
        self.shifts = [ROUNDING_SHIFT * step for step in self.steps]
        d = len(error_bounds)
        self.coding = Struct(f"<II{d}dQ")
        self.decoding = Struct(f"<8x{d}q8x")
        # zero is what the shifts add to each code, and signs has the top bit of each coordinate.
        self.zero = int.from_bytes(self.coding.pack(0, 0, *self.shifts, 0), "little")
        self.signs = int.from_bytes(self.coding.pack(0, 0, *[-0.0] * d, 0), "little")
        self._errors: dict[int, float] = {}  # mean_error(), by the bit length of a cluster's size.

    def codes(self, block: Block) -> Ids:
        """Each point's code."""
        columns = block.columns
        are_huge: Iterable[int] = repeat(0)
        if hypot(*block.middle) + block.radius > self.huge / 2:
            are_huge = [max(map(abs, point)) > self.huge for point in zip(*columns)]
            columns = [[x if abs(x) <= self.huge else 0.0 for x in xs] for xs in columns]
        shifted = [map(add, xs, repeat(shift)) for xs, shift in zip(columns, self.shifts)]
        codes = map(self.coding.pack, repeat(1), are_huge, *shifted, block.rows)
        order: Iterator[Literal["little"]] = repeat("little")
        return list(map(int.from_bytes, codes, order))

    @staticmethod
    def size(total: int) -> int:
        """The number of points whose codes add up to total."""
        return total & 0xFFFFFFFF

    def mean(self, total: int) -> Point:
        """The mean of the points whose codes add up to total."""
        size = self.size(total)
        # Adding and then flipping the sign bits gives each lane its own two's complement.
        lanes = (total - size * self.zero + self.signs) ^ self.signs
        sums = self.decoding.unpack(lanes.to_bytes(self.decoding.size, "little"))
        return tuple([x * step / size for x, step in zip(sums, self.steps)])

    def mean_error(self, total: int) -> float:
        """How far mean(total) may be from what means() gives; inf if a huge value is left out."""
        counts = total & 0xFFFFFFFF_FFFFFFFF
        bits = counts.bit_length()
        if bits not in self._errors:
            errors = [error_bound.error(2**bits) for error_bound in self.error_bounds]
            self._errors[bits] = hypot(*errors) if bits <= 32 else inf
        return self._errors[bits]


class MeanErrorBound:
    """A bound on the error of one column's means. See "The error of a center" in The engine."""

    def __init__(self, largest: float, granularity: float, n: int):
        """The granularity is a power of two that divides all the values, or 0 if none is known."""
        self.largest = largest + MIN_LENGTH
        # The fixed-point step is as fine as it can be, with the sum of all n values in 64 bits.
        self.step = 2.0 ** (frexp(self.largest * max(n, 2**12))[1] - 62)
        # Up to this size of cluster, sums are not rounded at all.
        self.exact_size = granularity * 2**53 / self.largest if granularity >= self.step else 0

    def error(self, size: int) -> float:
        """How far the two ways of working out a mean of size values can differ."""
        if size <= self.exact_size:
            return 0
        return self.step + (size + 8) * 2**-53 * self.largest * 1.01


def largest_and_granularity(column: Floats, huge: float) -> tuple[float, float]:
    """A column's largest magnitude, and the largest power of two that divides all its values.

    Huge values are left out of both. The second is 0 unless all the values are whole numbers.
    """
    values: Collection[float] = column
    if all(map(float.is_integer, column[:SAMPLE_SIZE])):
        values = set(column)  # Whole numbers mostly repeat, so this saves time.
    largest = max(map(abs, values))
    if largest > huge:
        values = [0.0, *(x for x in values if abs(x) <= huge)]
        largest = max(map(abs, values))
    if not all(map(float.is_integer, values)):
        return largest, 0
    divisor = gcd(*map(int, values)) or 1
    return largest, float(divisor & -divisor)


# == The engine =========================================================================
#
# Lloyd's two steps. A shortcut is taken only where it is proven to agree with nearest() and
# means(). The "exact" center of a cluster is the one that means() gives, and u = 2**-53 is the unit
# roundoff. The proof follows, a paragraph for each shortcut.
#
# The error of a center. Centers come from RunningSums, and not from means(). Let a column's values
# be at most v in magnitude. For a cluster of N points, means() errs by under N * u * v, and
# RunningSums by under one fixed-point step plus 3 * u * v. But if all the values are multiples of a
# power of two g, no smaller than that step, and N * v <= g / u, then both add without rounding, and
# agree. A center's center_error is the length of the vector of these bounds, one for each column.
# One huge value would make v useless, so it is left out of the sums, and its cluster's center_error
# is infinite. A center whose error would put many points in doubt is made exact at once.
#
# The error of a distance. Let s, the distance_scale, bound the distances from a block's points to
# the centers that compete for them. Then both sqrt(squared_distance()) and math.dist err by less
# than (d + 4) * u * s, and relative_error() is at least 16 times (d + 4) * u. So a center that
# seems nearer than another by
#
#     distance_error = 2 * center_error + relative_error * s
#
# is nearer by the plain loops too, unless squares underflow. Underflow changes the difference of
# two squares by less than underflow_error**2. So between squared distances it is enough to lead by
#
#     square_error = 2 * s * distance_error + underflow_error**2
#
# All of these are worked out in units of s, so that they cannot underflow themselves.
#
# Pruning centers. Take a block with middle m and radius r, and the center f that is nearest to m:
# the reference center. The score of a center c at a point x is linear in x:
#
#     |x - c|**2 - |x - f|**2  =  middle_score - 2 * (c - f) . (x - m)
#
# where middle_score = |m - c|**2 - |m - f|**2. By the Cauchy-Schwarz inequality, the last term is
# at most max_change = 2 * r * |c - f|. If middle_score exceeds that by square_error, c wins no
# point of the block. The centers that remain are the block's candidates. Those other than f are its
# rivals.
#
# Skipping blocks. A block's ids were right after the last pass, and only candidates can win its
# points. Suppose that the candidates are the same as then, and that there is just one, or none has
# gained or lost a member. Then the same exact centers compete as before, and the ids are still
# right. Further, suppose that every other center is farther from m than f by 2 * r + distance_error
# and some slack. Then the block is not even looked at until that slack is used up, by twice the
# longest move of a center in each pass, and by twice the center_error.
#
# Fixed-point scores. Let R be STEPS_PER_RADIUS. Scores are scaled so that none exceeds MAX_SCORE,
# which is 0.8 * R**2. They are computed from x - m and c - f, scaled and rounded to integer vectors
# whose lengths are at most R and 0.8 * R. Rounding moves each vector by at most sqrt(d) / 2, so a
# score errs by under R * sqrt(d), and the difference of two scores by under LANE_ERROR * sqrt(d). A
# point is "in doubt" if its best center leads by less than that plus square_error.
#
# Margins (Hamerly, 2010). In a block with many candidates, the score is |x - c|**2 - |x - m|**2
# instead. As |x - m| is known, that gives each point's two least distances a and b, with the same
# errors as above. The point's margin b - a is at least (b**2 - a**2) / (2 * b). In a pass, a margin
# shrinks by no more than the move of the point's own center plus the longest move of the others.
# For each cluster, these are added up as its movement. A point keeps its id while what is left of
# its margin exceeds distance_error plus underflow_error. It is scored again when that fails, or
# when other centers come near the block.
#
# Points in doubt. Such a point is measured with math.dist. If two centers are still within
# distance_error of each other, and both are exact, nearest() decides. Otherwise interval arithmetic
# is tried. Each exact center lies in a box, whose sides are its columns' errors. Rounding is
# monotonic, so squared_distance() lies between its values for the box's nearest and farthest
# points. If the centers' intervals overlap, the block waits until those centers have been made
# exact. The center of a cluster that empties is made exact too, since it then stays where it is.
#
# Uses: The plain loops; Blocks; Scoring in lanes; Running sums.

WCSS_CHECK_PASSES = 500  # After this many passes, a run checks that its WCSS is still falling.
HUGE_FACTOR = 2**16  # A value is huge if it is this many times the median length of a point.
MAX_DOUBTS = 30  # A center whose error would put more points than this in doubt is made exact.
SEEDING_COLUMNS = 128  # k-means++ looks at this many of the widest columns.
MIN_WCSS = 1e-140  # Under this, the quick formula for the WCSS may have lost digits to underflow.
MARGIN_PASSES = 5  # Margins start at this pass. Before it, nearly all points would be scored again.
MARGIN_WORK = 150  # Margins repay their upkeep if rivals * (d + 5) is at least this.
MARGIN_ROWS = 300  # Margins repay their upkeep only in a block of at least this many rows.


class PreparedPoints:
    """The points in blocks and lanes, ready for any number of runs. Each worker has its share."""

    def __init__(self, columns: Columns, workers: Workers):
        self.columns = columns
        self.workers = workers
        self.n = n = len(columns[0])
        self.relative_error = relative_error(len(columns))
        self.underflow_error = underflow_error(len(columns))
        sample = points_at(columns, range(0, n, n // SAMPLE_SIZE + 1))
        huge = HUGE_FACTOR * percentile_above_zero(starmap(hypot, sample), 50)
        # A center_error puts about n * center_error / usual_distance points in doubt.
        self.max_center_error = MAX_DOUBTS * usual_distance(sample) / n
        if self.underflow_error > self.max_center_error:
            # Underflow already puts points in doubt, so always using exact centers is quicker.
            self.max_center_error = MIN_LENGTH
        sizes = workers.map(
            "measuring the columns", lambda xs: largest_and_granularity(xs, huge), columns
        )
        bounds = [MeanErrorBound(largest, granularity, n) for largest, granularity in sizes]
        self.running_sums = sums = RunningSums(bounds, huge)
        self.blocks = [
            BlockLanes(block, sums.codes(block)) for block in blocks_of(columns, workers)
        ]

    @cached_property
    def all_points(self) -> Block:
        """One block of all the points."""
        return Block(self.columns, range(self.n))

    @cached_property
    def seeding_columns(self) -> Columns:
        """The columns that k-means++ looks at: all, or else those with the most variance."""
        if len(self.columns) <= SEEDING_COLUMNS:
            return self.columns
        return sorted(self.columns, key=sum_of_squares)[-SEEDING_COLUMNS:]

    @cached_property
    def sampling_weights(self) -> Floats:
        """Each row's weight for importance sampling (Bachem, Lucic and Krause, 2018).

        Far points are drawn more often and then count for less, so a small far cluster is not
        missed.
        """
        distances = self.all_points.distances
        usual = hypot(*distances) / sqrt(self.n) + MIN_LENGTH
        return [1 + (distance / usual) ** 2 for distance in distances]


def usual_distance(points: Points) -> float:
    """The median distance between different points, without distances that are huge.

    Where many rows hold a fill value such as 1e20, most distances are huge. So the short ones, at
    the 2nd percentile, set what counts as huge.
    """
    distances = list(starmap(dist, combinations(points, 2)))
    huge = HUGE_FACTOR * percentile_above_zero(distances, 2)
    return percentile_above_zero([x for x in distances if x <= huge], 50)


def percentile_above_zero(lengths: Iterable[float], percent: int) -> float:
    """A percentile of the lengths that are not 0, or inf if there are none."""
    ordered = sorted(filter(None, lengths))
    return ordered[len(ordered) * percent // 100] if ordered else inf


class Run:
    """The state of one run of Lloyd's algorithm."""

    def __init__(self, prepared: PreparedPoints, centers: Points):
        self.prepared = prepared
        self.start = centers
        self.passes = 0
        self.centers = centers.copy()
        self.center_errors = [0.0] * len(centers)  # How far each center may be from the exact one.
        self.totals = [0] * len(centers)  # For each cluster, the sum of its members' codes.
        self.moved: set[int] = set()  # The clusters whose members the last pass changed.
        # For each block: its points' ids, its candidates in the last pass, and any margins.
        self.block_ids_of: dict[BlockLanes, BlockIds] = {}
        self.candidate_ids: dict[BlockLanes, Ids] = {}
        self.margins: dict[BlockLanes, Margins] = {}
        self.total_movement = 0.0  # Twice the longest move of a center, added up over the passes.
        # A block that one center holds whole is skipped until total_movement reaches this.
        self.skip_until: dict[BlockLanes, float] = {}
        self._last_centers = centers
        self.history: dict[int, list[int]] = {}  # The passes so far, by a hash of their totals.
        self._checked_ids: Ids = []  # The ids at the last check that the WCSS still falls.

    def assign_points(self) -> bool:
        """Give each point to its nearest center. Return whether any id changed."""
        self.passes += 1
        progress.show(f"pass {self.passes}")
        this_pass = Pass(self)
        waiting = self.prepared.blocks
        while True:
            longest_move = max(map(dist, self._last_centers, self.centers))
            # The sum is rounded up, so that it stays an upper bound.
            self.total_movement = nextafter(self.total_movement + 2 * longest_move, inf)
            self._last_centers = self.centers.copy()
            waiting = this_pass.assign(waiting)
            reports = self.prepared.workers.all_gather([(this_pass.changes(), this_pass.wanted)])
            if not any(wanted for _, wanted in reports):
                break
            self._make_exact({j for _, wanted in reports for j in wanted})
        totals = self.totals.copy()
        self.moved = set()
        for changes, _ in reports:
            self.moved.update(changes)
            for j, change in changes.items():
                totals[j] += change
        if 0 in totals:  # A cluster that has just emptied keeps its center, so that must be exact.
            self._make_exact({j for j in self.moved if self.center_errors[j] and not totals[j]})
        self.totals = totals
        self.block_ids_of.update(this_pass.block_ids_of)
        self.candidate_ids.update(this_pass.candidate_ids)
        return bool(self.moved)

    def move_centers(self) -> None:
        """Move each center to its members' mean, to within its center_error."""
        running_sums = self.prepared.running_sums
        for j in self.moved:
            if total := self.totals[j]:
                self.centers[j] = running_sums.mean(total)
                self.center_errors[j] = running_sums.mean_error(total)
        limit = self.prepared.max_center_error
        if max(self.center_errors) >= limit:
            self._make_exact({j for j in self.moved if self.center_errors[j] >= limit})

    def _make_exact(self, clusters: set[int]) -> None:
        """Put these centers exactly where means() would. Every worker must call this."""
        if not clusters:
            return
        own: dict[int, list[int]] = {j: [] for j in clusters}
        for lanes, block_ids in self.block_ids_of.items():
            candidate_ids = self.candidate_ids[lanes]
            if len(candidate_ids) == 1 and candidate_ids[0] in own:
                own[candidate_ids[0]] += lanes.block.rows
            elif not clusters.isdisjoint(candidate_ids):
                for row, j in zip(lanes.block.rows, unpacked(block_ids.ids, lanes.n)):
                    if j in own:
                        own[j].append(row)
        shares = self.prepared.workers.all_gather([own])
        for j in clusters:
            rows: Rows = sorted(chain(*[share[j] for share in shares]))
            if rows[-1] - rows[0] < len(rows):  # Consecutive rows, as in a time series, slice fast.
                rows = range(rows[0], rows[-1] + 1)
            # These are the additions of means(), in its order, at a quarter of its cost.
            totals = [
                list(accumulate(xs, initial=0.0))[-1]
                for xs in select_rows(self.prepared.columns, rows)
            ]
            self.centers[j] = tuple([total / len(rows) for total in totals])
            self.center_errors[j] = 0.0

    def is_repeating(self) -> bool:
        """Whether an earlier pass gave the same ids. Raise InputError if the run cannot settle."""
        same_hash = self.history.setdefault(hash(tuple(self.totals)), [])
        # Equal hashes are confirmed by replaying the run, which costs less than keeping all ids.
        for passes in same_hash:
            replay = Run(self.prepared, self.start)
            while replay.assign_points() and replay.passes < passes:
                replay.move_centers()
            if replay.ids() == self.ids():
                return True
        same_hash.append(self.passes)
        if self.passes % WCSS_CHECK_PASSES == 0:
            self._check_that_wcss_falls()
        return False

    def _check_that_wcss_falls(self) -> None:
        """Raise InputError unless the WCSS is lower than at the last check.

        The change is added up exactly from its terms. In the difference of two rounded totals, one
        cluster with a huge WCSS would hide the fall in all the others.
        """
        before, now = self._checked_ids, self.ids()
        self._checked_ids = now
        if before and fsum(chain(self._wcss_terms(now), map(neg, self._wcss_terms(before)))) >= 0:
            raise InputError(
                "the points differ only in their last digits, and rounding keeps k-means "
                "from settling",
                "give --scale",
            )

    def _wcss_terms(self, ids: Ids) -> Iterator[float]:
        columns = self.prepared.columns
        return wcss_terms(columns, ids, means(columns, ids, self.centers))

    def ids(self) -> Ids:
        """Each row's id. Every worker must call this."""
        ids = unpacked(0, self.prepared.n)
        for lanes, block_ids in self.block_ids_of.items():
            for row, j in zip(lanes.block.rows, unpacked(block_ids.ids, lanes.n)):
                ids[row] = j
        return self.prepared.workers.all_sum(ids).tolist()

    def wcss(self) -> float:
        """The WCSS to 8 digits, for comparing runs.

        It is the total sum of squares less that between the clusters, which needs no look at the
        ids. If cancellation or the centers' errors could spoil that, it is added up point by point.
        """
        running_sums = self.prepared.running_sums
        all_points = self.prepared.all_points
        totals = list(filter(None, self.totals))
        root = hypot(*all_points.distances)
        parts = [
            running_sums.size(t) * squared_distance(running_sums.mean(t), all_points.middle)
            for t in totals
        ]
        wcss = root * root - fsum(parts)
        center_error = max(map(running_sums.mean_error, totals))
        # Cancelling may cost 3 digits, and the centers' errors may change the WCSS by 1e-8 of it.
        error = 2 * root * sqrt(self.prepared.n) * center_error
        if wcss > root * root / 1e3 + error / 1e-8 + MIN_WCSS:
            return wcss
        return fsum(self._wcss_terms(self.ids()))


class Pass:
    """One pass of a run, over this worker's blocks. Its ids reach the run only once it is done."""

    def __init__(self, run: Run):
        self.run = run
        self.block_ids_of: dict[BlockLanes, BlockIds] = {}  # Only where an id has changed.
        self.candidate_ids: dict[BlockLanes, Ids] = {}
        self.gains = [0] * len(run.centers)  # By id, the sum of the codes of the points that came.
        self.losses = self.gains.copy()  # By id, the sum of the codes of the points that left.
        self.wanted: set[int] = set()  # The centers that must be made exact before it can finish.

    def changes(self) -> dict[int, int]:
        """By id, the change in the total of each cluster that has gained or lost a member."""
        moves = zip(count(), self.gains, self.losses)
        return {j: gain - loss for j, gain, loss in moves if gain or loss}

    def assign(self, blocks: list[BlockLanes]) -> list[BlockLanes]:
        """Find the ids in these blocks. Return those that must wait for the wanted centers."""
        run = self.run
        self.wanted = set()
        center_error = max(run.center_errors)
        duplicate_centers = []
        if 0 in run.totals:  # Of exact centers that coincide, only the first can win.
            keys = [j if run.center_errors[j] else center for j, center in enumerate(run.centers)]
            duplicate_centers = [j for _, *later in members_of(keys).values() for j in later]
        waiting = []
        for lanes in blocks:
            if run.total_movement + 2 * center_error < run.skip_until.get(lanes, 0):
                continue
            candidates = Candidates(
                lanes.block, run.centers, duplicate_centers, center_error, run.prepared
            )
            if candidates.slack and not duplicate_centers:
                run.skip_until[lanes] = run.total_movement + candidates.slack
            is_still = not candidates.rival_scores or run.moved.isdisjoint(candidates.ids)
            if is_still and candidates.ids == run.candidate_ids.get(lanes):
                continue
            ids = self._ids_in(lanes, candidates)
            if ids is None:
                waiting.append(lanes)
            else:
                self.candidate_ids[lanes] = candidates.ids
                self._record(lanes, ids)
        return waiting

    def _ids_in(self, lanes: BlockLanes, candidates: Candidates) -> int | None:
        """A block's ids as lanes, or None if some centers must be made exact first."""
        run = self.run
        if lanes.block.is_one_point:
            j = self._settle(lanes.block.middle, candidates)
            return None if j is None else lanes.same_id(j)
        if run.passes >= MARGIN_PASSES and candidates.repays_margins(lanes):
            if lanes not in run.margins:
                run.margins[lanes] = Margins(lanes)
            ids, doubts = run.margins[lanes].nearest(candidates, run.centers)
        else:
            ids, doubts = lanes.nearest(candidates, run.centers)
        if not doubts:
            return ids
        settled = unpacked(ids, lanes.n)
        must_wait = False
        pairs = zip(points_at(lanes.block.columns, doubts), doubts)
        for point, copies in groupby(pairs, itemgetter(0)):  # A run of copies is settled once.
            j = self._settle(point, candidates)
            if j is None:
                must_wait = True  # The loop goes on, to want all the needed centers at once.
                continue
            for _, lane in copies:
                settled[lane] = j
        return None if must_wait else packed(settled)

    def _record(self, lanes: BlockLanes, ids: int) -> None:
        """Note a block's ids, and how they change each cluster's total."""
        before = self.run.block_ids_of.get(lanes)
        if before and before.ids == ids:
            return
        block_ids = self.block_ids_of[lanes] = lanes.block_ids(ids, before)
        gains = self.gains
        if before:
            block_ids.add_moves(before, lanes.codes, self.losses, gains)
        else:
            for j, code in zip(unpacked(ids, lanes.n), lanes.codes):
                gains[j] += code

    def _settle(self, point: Point, candidates: Candidates) -> int | None:
        """The id of a point in doubt. If that needs exact centers, want them and return None."""
        run, prepared = self.run, self.run.prepared
        distances = [dist(point, run.centers[j]) for j in candidates.ids]
        limit = (min(distances) + 2 * candidates.center_error) * (1 + prepared.relative_error)
        limit = hypot(limit, prepared.underflow_error)
        close = [j for j, distance in zip(candidates.ids, distances) if distance <= limit]
        if len(close) == 1:
            return close[0]
        inexact = [j for j in close if run.center_errors[j]]
        if not inexact:
            return close[nearest(point, [run.centers[j] for j in close])]
        if not self.wanted.issuperset(inexact):
            ranges = {j: self._range_of_squared(point, j) for j in close}
            best_high, best = min([(high, j) for j, (_, high) in ranges.items()])
            if all((best_high, best) < (low, j) for j, (low, _) in ranges.items() if j != best):
                return best
        self.wanted.update(inexact)
        return None

    def _range_of_squared(self, point: Point, j: int) -> tuple[float, float]:
        """The least and the most that the point's squared distance to exact center j can be."""
        run, running_sums = self.run, self.run.prepared.running_sums
        size = running_sums.size(run.totals[j])
        nearest_end, farthest_end = [], []
        for x, coordinate, error_bound in zip(point, run.centers[j], running_sums.error_bounds):
            error = error_bound.error(size) if run.center_errors[j] else 0
            low, high = coordinate - error, coordinate + error
            nearest_end.append(min(max(x, low), high))
            farthest_end.append(low if x - low > high - x else high)
        least = squared_distance(point, tuple(nearest_end))
        return least, squared_distance(point, tuple(farthest_end))


class Candidates:
    """The centers that could win a point of a block. See "Pruning centers" above.

    Scores and square_error are in units of distance_scale**2.
    """

    def __init__(
        self,
        block: Block,
        centers: Points,
        duplicate_centers: Ids,
        center_error: float,
        prepared: PreparedPoints,
    ):
        distances = list(map(dist, centers, repeat(block.middle)))
        for j in duplicate_centers:
            distances[j] = inf
        least = min(distances)
        width = 2 * block.radius
        scale = least + 2 * (width + center_error + prepared.underflow_error)
        error = 2 * center_error / scale + prepared.relative_error
        square_error = 2 * (1 + error) * error + (prepared.underflow_error / scale) ** 2
        self.center_error = center_error
        self.distance_scale = scale
        self.square_error = square_error
        self.distance_error = error * scale + prepared.underflow_error  # This one is not scaled.
        # By the triangle inequality, no center beyond this distance from the middle can win.
        limit = least + width + self.distance_error
        self.is_near = limit < 2 * width
        self.near_ids = near_ids = [j for j, distance in enumerate(distances) if distance <= limit]
        self.reference = reference = distances.index(least)
        self.ids = near_ids  # The candidates' ids, in rising order.
        self.rival_scores: dict[int, float] = {}  # Each rival's middle_score, by its id.
        self.max_score = 0.0  # The most that a rival's score can be in the block.
        if len(near_ids) == 1:
            distances[reference] = inf
            self.slack = (min(distances) - limit) / 2  # The other half is a tolerance for rounding.
            return
        self.slack = 0.0
        origin = centers[reference]
        for j in near_ids:
            distance = distances[j]
            middle_score = (distance - least) / scale * (distance + least) / scale
            max_change = width / scale * dist(centers[j], origin) / scale
            if middle_score <= max_change + square_error:
                self.rival_scores[j] = middle_score
                if middle_score + max_change > self.max_score:
                    self.max_score = middle_score + max_change
        self.ids = list(self.rival_scores)
        del self.rival_scores[reference]

    def repays_margins(self, lanes: BlockLanes) -> bool:
        """Whether margins would repay their upkeep. They need the centers to be near the block."""
        work = len(self.rival_scores) * (len(lanes.block.columns) + 5)
        return work >= MARGIN_WORK and lanes.n >= MARGIN_ROWS and self.is_near


class Margins:
    """Hamerly's bounds for one block: how far centers may move before each point is scored again.

    Distances are in units of the block's radius. See "Margins" at the top of this section.
    """

    def __init__(self, lanes: BlockLanes):
        self.lanes = lanes
        self.squares = [(distance / lanes.block.radius) ** 2 for distance in lanes.block.distances]
        self.centers: dict[int, Point] = {}  # By id, where the centers near the block last were.
        # By id, how much the margins of its points may have shrunk.
        self.movements: dict[int, float] = {}
        self.ids = unpacked(0, lanes.n)
        # For each point, the movement of its cluster at which its margin is used up.
        self.limits = [0.0] * lanes.n

    def nearest(self, candidates: Candidates, centers: Points) -> tuple[int, Rows]:
        """Like BlockLanes.nearest(), but only the points whose margins are used up are scored."""
        # The 1e-9 amply covers the rounding of the movements.
        distance_error = candidates.distance_error / self.lanes.block.radius + 1e-9
        due = self._advance(candidates, centers, distance_error)
        if not due:
            return packed(self.ids), ()
        ranking = self.lanes.ranking(due, self.centers)
        movements, limits, ids, squares = self.movements, self.limits, self.ids, self.squares
        error = LANE_ERROR * sqrt(len(centers[0]))
        score_scale = ranking.score_scale
        offset = error - ranking.zero
        half_unit = 0.5 / sqrt(score_scale)
        doubts = []
        ranked = zip(due, ranking.ids, ranking.best_scores, ranking.second_scores)
        for lane, j, first, second in ranked:
            # The proof's (b**2 - a**2) / (2 * b), with the lanes' error against it in both parts.
            lead = second - first - error
            margin = lead * half_unit / sqrt(squares[lane] * score_scale + second + offset)
            ids[lane] = j
            limits[lane] = movements[j] + margin
            if margin <= distance_error:
                doubts.append(lane)
        return packed(ids), doubts

    def _advance(self, candidates: Candidates, centers: Points, distance_error: float) -> Rows:
        """Add the centers' moves to the movements, and return the lanes that need scoring again."""
        before = self.centers
        if not set(candidates.ids) <= before.keys() <= set(candidates.near_ids):
            self.centers = {j: centers[j] for j in candidates.near_ids}
            self.movements = dict.fromkeys(self.centers, 0.0)
            return range(self.lanes.n)
        self.centers = {j: centers[j] for j in before}
        moves = {j: dist(before[j], centers[j]) / self.lanes.block.radius for j in before}
        second_longest, longest = sorted(moves.values())[-2:]
        for j, move in moves.items():
            self.movements[j] += move + (second_longest if move == longest else longest)
        thresholds = {j: movement + distance_error for j, movement in self.movements.items()}
        are_due = map(le, self.limits, map(thresholds.__getitem__, self.ids))
        return list(compress(range(self.lanes.n), are_due))


def nearest_ids(columns: Columns, centers: Points) -> Ids:
    """Equivalent to: [nearest(point, centers) for point in zip(*columns)]"""
    if not columns[0]:
        return []
    run = Run(PreparedPoints(columns, SERIAL), centers)
    run.assign_points()
    return run.ids()


# == Tables: cell types =================================================================
#
# What one piece of text is: missing, a number, a number with a unit, or else text.

# fmt: off
MISSING = {  # Every spelling of "no value". None of them may be a number.
    "", "NA", "na", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "NAN", "Nan", "-nan", "+nan", "-NaN",
    "NULL", "Null", "null", "NONE", "None", "none", "?", "-", "--", ".", "..", ":",
    "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!",
    "#NV", "#WERT!", "$null$", "NaT", "...", "\u2026", "no data", "No data", "No Data", "NO DATA",
}
UNITS = {  # In the singular. Letter case counts only in a unit of one letter.
    "nm", "\u03bcm", "mm", "cm", "m", "km", "in", "ft", "yd", "mi", "inch", "foot", "yard", "mile",
    "meter", "metre", "millimeter", "millimetre", "centimeter", "centimetre", "kilometer",
    "kilometre", "ha", "sqm", "sqft", "acre", "hectare", "ml", "cl", "dl", "l", "L", "cc", "gal",
    "liter", "litre", "milliliter", "millilitre", "gallon", "pint", "\u03bcg", "mg", "g", "kg", "t",
    "oz", "lb", "milligram", "gram", "kilogram", "kilo", "ton", "tonne", "ounce", "pound", "ns",
    "\u03bcs", "ms", "s", "sec", "min", "h", "hr", "wk", "mo", "yr", "millisecond", "second",
    "minute", "hour", "day", "week", "month", "year", "mph", "kph", "kmh", "knot", "rpm", "K",
    "\xb0", "\xb0c", "\xb0f", "\udcb0c", "\udcb0f", "degree", "celsius", "fahrenheit", "kelvin",
    "J", "kj", "mj", "cal", "kcal", "wh", "kwh", "mwh", "gwh", "joule", "calorie", "W", "kw", "mw",
    "hp", "watt", "kb", "mb", "gb", "tb", "kib", "mib", "gib", "kbps", "mbps", "bit", "byte",
    "kilobyte", "megabyte", "gigabyte", "terabyte",
}
# fmt: on
IRREGULAR_PLURALS = {"inches": "inch", "feet": "foot"}
MULTIPLIERS = "kKMB"  # As in 1.2M. Such a cell is not read as a number, but is no text either.
YEARS = range(1700, 2301)

# \udc80, \udca3 and \udca0 are not UTF-8, but Windows' euro, pound and no-break space.
CURRENCIES = "$\xa3\xa5\u20ac\u20b9\udc80\udca3"
UNIT_SIGNS = "%" + CURRENCIES
GROUPING_SIGNS = " '\u2019\xa0\u202f\udca0"  # These may stand between thousands, or beside a sign.
DECORATIONS = set(UNIT_SIGNS + GROUPING_SIGNS + ".,)")  # All that a number may have besides digits.
MINUS = "\u2212"


def decoded(text: bytes) -> str:
    """UTF-8 as text. An invalid byte becomes a lone surrogate, which encoded() turns back."""
    return text.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def java_float(cell: bytes) -> float:
    """Like float(), with the suffixes and hexadecimal form of Java's Double.parseDouble."""
    text = cell.decode("ascii").strip().lower()
    if text.endswith(("f", "d")) and not text.endswith("inf"):
        text = text[:-1]
    try:
        return float.fromhex(text) if "x" in text and "p" in text else float(text)
    except OverflowError:
        return inf


def parse_all(cells: Iterable[bytes], parse: Callable[[bytes], float] = float) -> Floats:
    """The cells' values, or an empty list unless every one is a number within range."""
    try:
        values = list(map(parse, cells))
    except ValueError:
        return []
    return values if in_range(values) else []


def number_pattern(mark: str) -> str:
    """The regular expression for a number with this decimal mark, "." or ",".

    The other mark may group the thousands.
    """
    grouper = f"[{',' if mark == '.' else '.'}{GROUPING_SIGNS}]"
    before = f"[{UNIT_SIGNS}] *"
    after = f"[{GROUPING_SIGNS}]*[{UNIT_SIGNS}]"
    thousands = f"[1-9][0-9]?[0-9]?({grouper}[0-9][0-9][0-9])+"
    # India groups by hundreds above the first thousand, as in 12,34,567.
    lakhs = f"[1-9][0-9]?({grouper}[0-9][0-9])+{grouper}[0-9][0-9][0-9]" if mark == "." else "0"
    digits = f"[0-9]+|{thousands}|{lakhs}"
    decimal = f"(({digits})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    signed = f"([-+{MINUS}]?({before})?|{before}[-{MINUS}]){decimal}({after})?"
    # Accounts write -30 as (30).
    loss = f"({before})?[(]({before})?{decimal}({after})?[)]({after})?"
    zero = f"[{CURRENCIES}] *-|-[{GROUPING_SIGNS}]*[{CURRENCIES}]"  # Accounts write 0 as $-.
    java = r"([0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)[fFdD]"
    hexadecimal = r"0[xX]([0-9a-fA-F]+\.?|[0-9a-fA-F]*\.[0-9a-fA-F]+)[pP][-+]?[0-9]+[fFdD]?"
    return f"{signed}|{loss}|{zero}|[-+]?({java}|{hexadecimal}|(?i:inf|infinity))"


NUMBER_PATTERNS = {mark: number_pattern(mark) for mark in ".,"}


def number_in(cell: str, mark: str) -> float | None:
    """The cell's value, if it is a number with this decimal mark."""
    import re

    cell = cell.strip()
    if cell.endswith(",") or not re.fullmatch(NUMBER_PATTERNS[mark], cell):
        return None
    bare = undecorated(encoded(cell), mark, cell)
    return 0.0 if bare == b"-" else java_float(bare)


def undecorated(text: bytes, mark: str, used: str) -> bytes:
    """One or more numbers in the form that float() takes: no signs, no grouping, a decimal point.

    To save time, only those DECORATIONS are removed that occur in the text used.
    """
    # Sorting puts the bytes that are not UTF-8 last, as they may be parts of other signs.
    for sign in sorted(DECORATIONS.intersection(used) - {mark}):
        text = text.replace(encoded(sign), b"")
    return text.replace(b",", b".").replace(MINUS.encode(), b"-").replace(b"(", b"-")


def value_of(cell: str) -> float | None:
    """The cell's value with a decimal point, or else with a decimal comma."""
    value = number_in(cell, ".")
    return number_in(cell, ",") if value is None else value


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal mark of the first cell that can be read with only one, or "" if there is none."""
    for cell in cells:
        marks = [mark for mark in ".," if number_in(cell, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return ""


def is_number(cell: str) -> bool:
    """Equivalent to: value_of(cell) is not None"""
    if cell[:1].isalpha() and cell[0] not in "iI":
        return False
    digits = cell.replace(",", ".").replace(".", "", 1)
    if digits.isdigit() and cell.isascii() and cell[-1] != ",":
        return True
    return value_of(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.strip() in MISSING


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def is_fraction(cell: str) -> bool:
    """Whether the cell is a number that is not whole. Such a number has one of . , and -."""
    return ("." in cell or "," in cell or "-" in cell) and (value_of(cell) or 0) % 1 != 0


def is_count(word: str) -> bool:
    """Whether the word is a whole number from 1 on, of a size that a table can have."""
    return word.isascii() and word.isdigit() and len(word) < 9 and int(word) > 0


def whole_numbers(cells: Cells) -> Rows:
    """The cells' values if all are written as plain whole numbers; or else an empty list."""
    cells = [cell.strip() for cell in cells]
    if all(len(cell) == 6 and cell.endswith(".0") for cell in cells):  # pandas may write 2019.0.
        cells = [cell[:4] for cell in cells]
    digits = [cell.removeprefix("-") for cell in cells]
    if all(cell.isascii() and cell.isdigit() and len(cell) < 20 for cell in digits):
        return list(map(int, cells))
    return []


def are_years(values: Floats) -> bool:
    return len(values) > 0 and all(x % 1 == 0 and int(x) in YEARS for x in values)


def are_dates(values: Floats) -> bool:
    """Whether all are months such as 202301, or days such as 20230131, perhaps with a time."""

    def is_date(digits: str) -> bool:
        if len(digits) not in (6, 8, 12, 14) or int(digits[:4]) not in YEARS:
            return False
        return 1 <= int(digits[4:6]) <= 12 and 1 <= int(digits[6:8] or 1) <= 31

    return len(values) > 0 and all(x % 1 == 0 and is_date(f"{x:.0f}") for x in values)


def is_mistyped_number(text: str) -> bool:
    """Whether the text starts much like a number, as 0.9x and O.9 do, and is no date."""
    is_date = text.replace("/", "-").partition("-")[0].isdigit() and not text.isdigit()
    return text.lstrip("+-OolI.,")[:1].isdigit() and not is_date


def is_unit(word: str) -> bool:
    """Whether the word is one of the UNITS, or is made of them as km/h and m2 are."""
    parts = [part.rstrip("23\xb2\xb3") for part in word.split("/")]
    return all((part.casefold() if len(part) > 1 else part) in UNITS for part in parts)


def unit_in(cell: str) -> str:
    """The unit after a number and a space, in the singular: "year" in "3 years". Or else ""."""
    words = cell.rsplit(None, 1)
    if len(words) < 2:
        return ""
    number, word = words[0], words[1].removesuffix(".")
    if len(word) > 2 and not is_unit(word):
        word = IRREGULAR_PLURALS.get(word.lower(), word.removesuffix("s"))
    return word if is_unit(word) and is_number(number) else ""


def common_unit(cells: Cells) -> str:
    """The unit that most of a column's cells have, provided that none has another; or else ""."""
    units = list(map(unit_in, filterfalse(is_missing, cells)))
    kinds = set(units) - {""}
    return kinds.pop() if len(kinds) == 1 and 2 * units.count("") < len(units) else ""


def without_unit(cell: str, unit: str) -> str:
    return cell.rsplit(None, 1)[0] if unit_in(cell) == unit else cell


def are_amounts(cells: Cells) -> bool:
    """Whether most of the cells have units, or most are like 3M and some like 1.2M."""
    multiplied = [cell.rstrip(MULTIPLIERS) for cell in cells if cell[-1] in MULTIPLIERS]
    if 2 * sum(map(is_number, multiplied)) > len(cells) and any(map(is_fraction, multiplied)):
        return True
    return 2 * sum(map(bool, map(unit_in, cells))) > len(cells)


# == Tables: column names ===============================================================
#
# What a column's name says about its whole numbers: that they are keys, classes or dates.

# fmt: off
CLASS_WORDS = {  # Each counts as the last word.
    "class", "classes", "label", "labels", "cluster", "clusters",
}
KEY_WORDS = {  # Each counts as the last word.
    "id", "uid", "key", "zip", "zipcode", "postcode", "code", "plz", "phone", "ssn", "sku",
}
KEY_NAMES = {  # Each counts only as the whole name, unlike in "Price Index".
    "index", "idx", "row", "rows", "rowname", "rownames", "no", "nr", "unnamed", "#",
}
ENTITY_WORDS = {  # With an ending such as id or no, these name a key: customerid, Order No.
    "customer", "cust", "client", "user", "member", "student", "patient", "employee", "emp", "row",
    "order", "invoice", "account", "product", "item", "record", "serial", "sample", "case", "store",
    "instance", "s", "sl", "sr", *KEY_WORDS,
}
DATE_WORDS = {  # Each counts anywhere in the name.
    "date", "day", "week", "month", "period", "time", "dt", "dob", "datum", "fecha", "timestamp",
    "yyyymm", "yyyymmdd", "yearmonth",
}
# fmt: on
SERIAL_NAMES = {
    word + end for word in ENTITY_WORDS for end in ("id", "no", "nr", "num", "number", "#")
}


def words_in(name: str) -> list[str]:
    """The words of a column's name, in lower case: IDNumber_2 has "id" and "number"."""
    letters = name.rstrip("0123456789")
    if letters.isalpha() and (letters.islower() or letters.isupper()):
        return [letters.lower()]  # A shortcut for names like v123, of which there may be thousands.
    spaced = ""
    for before, letter, after in zip(" " + name, name, name[1:] + " "):
        if letter.isupper() and (before.islower() or after.islower()):
            spaced += " "
        spaced += letter if letter.isalpha() else " # " if letter == "#" else " "
    return spaced.lower().split()


def names_a_class(name: str) -> bool:
    """Whether whole numbers under this name are classes, as under "true_label" or "target"."""
    words = words_in(name)
    return words == ["target"] or bool(words) and words[-1] in CLASS_WORDS and "of" not in words


def names_a_date(name: str) -> bool:
    return any(word in DATE_WORDS or word.endswith("date") for word in words_in(name))


def names_a_key(name: str) -> bool:
    """Whether whole numbers under this name tell rows apart, and measure nothing."""
    words = words_in(name.replace("Id", "ID"))
    if not words or "of" in words:  # "lines of code" is a measurement.
        return False
    if words[-1] == "no" and any(map(str.isdigit, name.lower().rpartition("no")[2])):
        return False  # NO2 is a gas.
    if "".join(words) in KEY_NAMES or words[0] == "id" or words[-1] in KEY_WORDS:
        return True
    return words[-1] in SERIAL_NAMES or "".join(words[-2:]) in SERIAL_NAMES


# == Tables: options and layout =========================================================
#
# What the user says about a table, and what is found out about its lines.
# Uses: Tables: cell types.

# The forms that a file can have. Labeled rows and counted points are those of the two assignments.
LABELED = "labeled rows"
COUNTED = "counted points"
ARFF = "ARFF"
TABLE = "a table"
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class ReadingOptions:
    """What the user says about a table, with the defaults. None or "" means "not given"."""

    # These three are text from a command, such as "x,3-5", or a list of names from load().
    columns: str | Cells = ""
    exclude: str | Cells = ""
    label: str | Cells = ""
    header: bool | None = None
    skip_missing = False
    log = False
    scale = False
    standardize = False

    def says_table(self) -> bool:
        """Whether an option shows that the file is a table, and not labeled rows."""
        return bool(self.columns or self.label or self.header)

    def scaling_for(self, values: Columns) -> Scaling | None:
        kind = "scale" if self.scale else "standardize" if self.standardize else ""
        return Scaling(values, kind, self.log) if kind or self.log else None


class Layout:
    """How a file's lines become rows of cells. A field is one cell of every row, counted from 0."""

    def __init__(
        self,
        form: str,
        separator: str,
        width: int,
        numeric: Rows,
        start: int = 1,
        names: Cells = (),
        has_header: bool = False,
        declared_rows: str = "",
    ):
        self.form = form
        self.separator = separator  # A space stands for any run of whitespace.
        self.width = width  # How many fields there are.
        self.numeric = numeric  # The fields that hold numbers, by declaration or in the head.
        self.start = start  # The line at which the rows may begin.
        self.names = names  # The fields' names, if they have any.
        # Whether the names are a header's. Those of a remark have no say in what is clustered.
        self.has_header = has_header
        self.declared_rows = declared_rows  # How many rows there are, if the file says.

    def header_name(self, field: int) -> str:
        return self.names[field] if self.has_header else ""

    def name(self, field: int) -> str:
        return self.names[field] if self.names and self.names[field] else f"column {field + 1}"

    def all_names(self) -> Cells:
        return [self.name(field) for field in range(self.width)]

    def fits(self, cells: Cells) -> bool:
        """Whether the cells reach the last numeric field, and any beyond the width are empty."""
        return len(cells) > self.numeric[-1] and not any(cells[self.width :])


class File:
    """A file's name, and its text without any byte order mark."""

    def __init__(self, title: str, content: bytes):
        self.title = title
        self.text = content.removeprefix(BYTE_ORDER_MARK)
        self.has_byte_order_mark = len(self.text) < len(content)


class Source:
    """A file or a frame, and how it is read."""

    def __init__(
        self,
        content: File | Sequence[Sequence[object]],
        options: ReadingOptions,
        layout: Layout,
        index: Sequence[object],
        left_out: Rows = (),
    ):
        self.content = content  # A frame's is its columns, with those of coordinates emptied.
        self.options = options
        self.layout = layout
        self.index = index  # What the user calls each row.
        self.left_out = left_out  # The lines that are neither rows, nor empty, nor the header.


def fields_listed(listing: str | Cells, layout: Layout) -> Rows:
    """The fields in a text of names, numbers and ranges, such as "x,3,5-7", or in a list of names.

    A number wins over a name, unless the list is right only as names, as pandas' "0,1" is.
    """
    if not listing:
        return []
    names = layout.all_names()
    if not isinstance(listing, str):
        return positions_of(listing, names)
    words = [word.strip() for word in listing.split(",")]
    spans = [span_of(word, len(names)) for word in words]
    if not all(spans) and listing in names:
        words, spans = [listing], [range(0)]  # It is a single name that holds a comma.
    has_odd_number = any(word.isdigit() and not span for word, span in zip(words, spans))
    if has_odd_number and set(words) <= set(names):
        return positions_of(words, names)
    named = iter(positions_of([word for word, span in zip(words, spans) if not span], names))
    return [field for span in spans for field in span or [next(named)]]


def span_of(word: str, width: int) -> range:
    """The fields that a word such as "3" or "5-7" stands for. It is empty for any other word."""
    low, dash, high = word.partition("-")
    high = high if dash else low
    if is_count(low) and is_count(high) and int(high) <= width:
        return range(int(low) - 1, int(high))
    return range(0)


def listing_of(fields: Rows) -> str:
    """The fields as numbers and ranges for fields_listed(), such as "3,5-7"."""
    runs = members_of([field - place for place, field in enumerate(sorted(set(fields)))])
    spans = [(shift + places[0] + 1, shift + places[-1] + 1) for shift, places in runs.items()]
    return ",".join([f"{low}-{high}" if low < high else str(low) for low, high in spans])


# == Tables: lines and rows =============================================================
#
# Splits text into cells, and tells rows from comments and notes. No line is lost: one that is none
# of these, and is not empty, is an error.
# Uses: Tables: cell types; Tables: options and layout.

CHUNK_BYTES = 1 << 16  # Labeled rows are split this many bytes at a time, to stay in the cache.
BATCH_ROWS = 100  # Other tables are split this many rows at a time, for the same reason.
COMMENT_MARKS = "#%"
NOTE_STARTS = ("source:", "sources:", "source :", "quelle:", "note:", "notes:", "* ", "\xa9")
BAD_QUOTES = "(unmatched quotes)"  # This is the only cell of a line that could not be split.
ARFF_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""


class RowReader:
    """Reads the lines below the header, and notes what each one is as batches() reaches it."""

    def __init__(self, text: bytes, layout: Layout, keeps_empty_rows: bool):
        self.text = text
        self.layout = layout
        self.keeps_empty_rows = keeps_empty_rows  # Whether a line of separators alone is a row.
        self.rows: list[int] = []  # The line number of each row.
        self.left_out: list[int] = []  # The line numbers of comments, notes and bare separators.

    def batches(self) -> Iterator[Sequence[Cells]]:
        """Some rows at a time, as the cells of each field."""
        rows = self._rows()
        while batch := list(islice(rows, BATCH_ROWS)):
            progress.show("reading")
            yield list(zip(*batch))[: self.layout.width]

    def _rows(self) -> Iterator[Cells]:
        """Yield each row's cells.

        An empty line or a possible note must wait, as it is left out only if no row follows it.
        """
        layout = self.layout
        width, last = layout.width, layout.numeric[-1]
        if layout.form == ARFF:
            lines = arff_lines(self.text, layout)
        else:
            lines = lines_of(self.text, layout.separator, layout.start)
        waiting: list[tuple[int, list[str]]] = []
        is_apart = False  # Whether an empty line has come since the last row.
        for number, cells in lines:
            is_usual = len(cells) == width and cells[last] and cells[0][:1] not in COMMENT_MARKS
            if is_usual and not waiting:
                self.rows.append(number)
                yield cells
            elif not any(cells):
                waiting.append((number, cells))
                is_apart = True
            elif is_comment(cells, layout):
                self.left_out.append(number)
            else:
                waiting.append((number, cells))
                if not could_be_note(cells, layout, is_apart):
                    yield from self._as_rows(waiting)
                    waiting, is_apart = [], False
        self.left_out += [number for number, cells in waiting if any(cells)]

    def _as_rows(self, lines: list[tuple[int, list[str]]]) -> Iterator[Cells]:
        """The rows that these lines make, at full width. One that does not fit is an error."""
        layout = self.layout
        for number, cells in lines:
            if any(cells):
                if not layout.fits(cells) or cells == [BAD_QUOTES]:
                    raise ragged_error(number, cells, layout)
            elif not cells or len(cells) == 1 and layout.separator != " ":
                continue  # The line is blank. Between spaces, one empty cell is a bare "".
            elif not self.keeps_empty_rows:
                self.left_out.append(number)
                continue
            self.rows.append(number)
            yield cells + [""] * (layout.width - len(cells))


def chunks_of(text: bytes) -> Iterator[bytes]:
    """The text, some whole lines at a time, without whitespace at either end."""
    file = BytesIO(text)
    while chunk := file.read(CHUNK_BYTES) + file.readline():
        progress.show("reading")
        if chunk := chunk.strip():
            yield chunk


def text_lines(text: bytes) -> Iterator[str]:
    return TextIOWrapper(BytesIO(text), "utf-8", "surrogateescape")


def lines_of(text: bytes, separator: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line from start on. A quoted cell may span lines."""
    lines: Iterable[str] = islice(text_lines(text), start - 1, None)
    has_quotes = b'"' in text  # Without quotes, str.split is right too, and four times as fast.
    if separator != " " and not has_quotes:
        return enumerate((line.strip(" \n").split(separator) for line in lines), start)
    if separator == " " and not has_quotes and text.isascii():  # A no-break space must not split.
        return enumerate(map(str.split, lines), start)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return quoted_lines(lines, separator, start)


def quoted_lines(
    lines: Iterable[str], separator: str, start: int
) -> Iterator[tuple[int, list[str]]]:
    """Like lines_of(), by the rules of CSV. But a quote in a comment opens no quoted cell."""
    import csv

    quoted_start = 0  # The last line that started a row with a quoted comment mark.

    def source() -> Iterator[str]:
        """The lines for csv, which shows neither which cells were quoted nor what a comment is."""
        nonlocal quoted_start
        for here, line in enumerate(lines, start):
            if ("#" in line or "%" in line) and here == number:
                if line.startswith(("# ", "% ")):
                    line = line.replace('"', "")
                elif line.lstrip(" ").startswith(('"#', '"%')):
                    quoted_start = here
            yield line

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True)
    number = start
    while True:
        # csv refuses a cell of over 128 KB. Its limit is global, so it is put back after each row.
        usual_limit = csv.field_size_limit(MAX_BYTES)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = [BAD_QUOTES]
        finally:
            csv.field_size_limit(usual_limit)
        if number == quoted_start and cells != [BAD_QUOTES]:
            cells[0] = QuotedCell(cells[0])
        yield number, cells
        number = start + reader.line_num


class QuotedCell(str):
    """A line's first cell, which starts with # or % inside quotes, and so starts no comment."""


def has_comment_mark(cells: Cells) -> bool:
    """Whether a line starts with # or %, outside quotes."""
    return cells[0].startswith(tuple(COMMENT_MARKS)) and not isinstance(cells[0], QuotedCell)


def is_plain_comment(cells: Cells, separator: str) -> bool:
    """Whether a line is # or %, and then a space or nothing. "#,x,y" is not."""
    rest = separator.join(cells[:2]).lstrip(COMMENT_MARKS)
    return has_comment_mark(cells) and rest[:1] in ("", " ")


def is_comment(cells: Cells, layout: Layout) -> bool:
    """Whether a line is a comment. With no space after its mark, it must lack the rows' shape.

    So "#f00,1,2" is a row, and so is one of a spreadsheet's errors, which end in ! or ?.
    """
    if layout.form == ARFF:
        return cells == ["%"]
    if not has_comment_mark(cells):
        return False
    if is_plain_comment(cells, layout.separator) or not layout.fits(cells):
        return True
    return all(is_text(cells[f]) and not cells[f].endswith(("!", "?")) for f in layout.numeric)


def could_be_note(cells: Cells, layout: Layout, is_apart: bool) -> bool:
    """Whether a line below the last row would be a note, and not a damaged row.

    A note has no number except years. It starts with one of the NOTE_STARTS, or else it is a
    sentence below an empty line. is_apart says whether there is such an empty line above it.
    """
    if layout.form != TABLE or cells == [BAD_QUOTES] or has_amount(cells):
        return False
    if layout.fits(cells) and any(is_number(cells[field]) for field in layout.numeric):
        return False
    words = " ".join(cells).lower().split()
    if " ".join(words).startswith(NOTE_STARTS):
        return True
    if any(cell and (is_missing(cell) or is_mistyped_number(cell)) for cell in cells[1:]):
        return False
    if layout.fits(cells):
        return is_apart and len(cells[0].split()) > 3
    return is_apart and len(words) > 1


def has_amount(cells: Cells) -> bool:
    """Whether any cell is a number other than a year, which titles and notes often have."""
    return any(is_number(cell) and not are_years(whole_numbers([cell])) for cell in cells)


def ragged_error(number: int, cells: Cells, layout: Layout) -> InputError:
    """The error for a line that does not fit."""
    if cells == [BAD_QUOTES]:
        return InputError(f"line {number}: a quote is not closed, or text follows it; correct it")
    if is_quoted_whole(cells, layout.separator):
        return quoted_line_error(number)
    return InputError(
        f"line {number}: {len(cells)} fields, where the rows have {layout.width}; correct it, "
        'or put "# " before it if it is no row'
    )


def is_quoted_whole(cells: Cells, separator: str) -> bool:
    """Whether quotes make one cell of a line, as when a spreadsheet had it all in one column."""
    return len(cells) == 1 and separator in cells[0]


def quoted_line_error(number: int) -> InputError:
    return InputError(
        f"line {number}: the whole line is in quotes, and so is one cell; remove those quotes, or "
        "split the text into columns in a spreadsheet and save it again"
    )


def arff_lines(text: bytes, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line below @data. A comment is a line of one cell, "%"."""
    separator = layout.separator.strip() or None
    for number, line in islice(enumerate(text_lines(text), 1), layout.start - 1, None):
        line = line.strip()
        if line.startswith("{"):
            raise InputError(f"line {number}: this ARFF is sparse; save it with dense rows")
        if "'" in line or '"' in line or "%" in line:
            cells = arff_cells(line, layout.separator) or ["%"]
        else:
            cells = line.split(separator)
        if len(cells) > layout.width and cells[-1].lstrip().startswith("{"):
            raise InputError(f"line {number}: this row has an instance weight; save it without")
        yield number, cells


def arff_cells(line: str, separator: str) -> list[str]:
    """A line's cells, up to any comment. Quotes may be single, and a backslash escapes one."""
    import re

    bare = r"[^\s,%][^,%]*" if separator == "," else r"[^\s,%]+"
    cells = []
    for token in re.findall(f"{ARFF_QUOTED}|%.*|{bare}", line):
        if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
            cells.append(re.sub(r"\\(.)", r"\1", token[1:-1]))
        elif not token.startswith("%"):
            cells.append(token.strip())
    return cells


# == Tables: separator and header =======================================================
#
# From the first lines of a file, its head, to its Layout:
#
#   1. The separator is the one that splits most lines into the same number of cells: best_split().
#   2. The numeric fields are those in which those lines mostly hold numbers: layout_from_head().
#   3. The first row is the first line that has numbers in them, and no text: is_row().
#   4. The header is a line above that, or else that line itself: header_of() has the rules.
#   5. Whatever stands above the header is a title. With no header, the rows start at the first line
#      that could_be_row(), so that a damaged first row is an error and not a title.
#
# Uses: Tables: cell types; Tables: column names; Tables: options and layout;
# Tables: lines and rows.

SEPARATORS = "\t;|, "  # Among separators that do equally well, the earliest here wins.
HEAD_LINES = 200  # The head has at most this many lines, not counting comments.
HEAD_LETTERS = 20_000  # The head ends sooner if it has this many characters.
HEAD_EXTRA_LINES = 5  # This many lines are added, so that a head of very long lines still has rows.
MAX_YEAR_STEP = 10  # Years that name columns are this close. Others could well be amounts.
NAMES, POINT, IN_DOUBT = "names", "a point", "in doubt"  # What a first row of numbers can be.


class Line:
    """A line of the head. Empty lines are not kept, but each one starts a new paragraph."""

    def __init__(self, number: int, cells: list[str], paragraph: int):
        self.number = number
        self.cells = cells
        self.paragraph = paragraph

    def numeric_cells(self, layout: Layout) -> Cells:
        """The cells in the numeric fields, or none if the line does not fit."""
        return [self.cells[field] for field in layout.numeric] if layout.fits(self.cells) else []

    def whole_numbers(self, layout: Layout) -> Rows:
        """The numbers in the numeric fields if all are whole, or else none."""
        return whole_numbers(list(filter(is_number, self.numeric_cells(layout))))


def layout_of(text: bytes, options: ReadingOptions, known_names: Cells) -> tuple[Layout, Rows]:
    """The layout of ARFF, of counted points or of a table; and the numbers of any titles' lines."""
    if layout := arff_layout(text):
        return layout, ()
    d, declared_rows, start = counts_above(text)
    separator, head = best_split(text, start)
    if d:
        return Layout(COUNTED, separator, d, range(d), start, declared_rows=declared_rows), ()
    bare = layout_from_head(separator, head)  # It knows of no header yet.
    for line in head:
        if line.cells == [BAD_QUOTES]:  # An open quote may have taken in rows, so this is no title.
            raise ragged_error(line.number, line.cells, bare)
    header = None
    if options.header is not False:
        header = header_of(text, head, bare, bool(options.header), known_names)
    if not (header or options.says_table()) and may_be_decimal_commas(head, bare):
        raise InputError(
            "the commas could be decimal commas",
            "write points in their place, or give --label none if they separate cells",
        )
    top = header or next(line for line in head if could_be_row(line, bare))
    lines = lines_of(text, separator, start)
    *above, (_, top_cells) = takewhile(lambda line: line[0] <= top.number, lines)
    names: Cells = ()
    start = top.number
    if header:
        names = ([cell.strip() for cell in header.cells] + [""] * bare.width)[: bare.width]
        start += 1 + "".join(header.cells).count("\n")
    # Between spaces, any remark may have a word for each column.
    is_remark = separator == " " and has_comment_mark(top_cells) and not options.header
    has_header = bool(header) and not is_remark
    width, numeric = bare.width, bare.numeric
    layout = Layout(TABLE, separator, width, numeric, start, names, has_header, declared_rows)
    return layout, [number for number, cells in above if any(cells)]


def counts_above(text: bytes) -> tuple[int, str, int]:
    """The number of dimensions and of points that the first lines declare, and the line after them.

    The second assignment has "% 2 dimensions" and "% 100 points". Some other files start with a
    bare count of points. What is not declared is 0 or "".
    """
    lines = ((number, line) for number, line in enumerate(text_lines(text), 1) if line.strip())
    (_, first), (number, second) = next(lines, (0, "")), next(lines, (0, ""))
    words = f"{first} {second}".lower().replace("%", " % ").split()
    outline = [word.removesuffix("s") for word in words[::3] + words[2::3]]
    if outline == ["%", "%", "dimension", "point"] and is_count(words[1]):
        return int(words[1]), words[4], number + 1
    cells = second.replace(",", " ").replace(";", " ").split()[:2]
    if is_count(first.strip()) and len(cells) == 2 and all(map(is_number, cells)):
        return 0, first.strip(), number
    return 0, "", 1


def arff_layout(text: bytes) -> Layout | None:
    """The layout that an ARFF file declares, or None if the file is not one."""
    lines = (
        (number, line.split(None, 1) + [""])
        for number, line in enumerate(text_lines(text), 1)
        if line.strip() and not line.lstrip().startswith("%")
    )
    if next(lines, (0, [""]))[1][0].lower() != "@relation":
        return None
    names: list[str] = []
    numeric = []
    start = 0
    for number, (keyword, rest, *_) in lines:
        if keyword.lower().startswith("@data"):
            start = number + 1
            break
        if keyword.lower() == "@attribute":
            name, kind, *_ = *arff_cells(rest.replace("{", " {"), " "), "", ""
            if kind.lower().startswith(("numeric", "real", "integer")):
                numeric.append(len(names))
            names.append(name)
    if not (start and numeric):
        raise InputError("ARFF needs a numeric @attribute, and then a line @data")
    first_row = " ".join(next(lines, (0, [""]))[1])
    is_by_commas = len(arff_cells(first_row, ",")) > 1 or len(names) == 1
    separator = "," if is_by_commas else " "
    return Layout(ARFF, separator, len(names), numeric, start, names, has_header=True)


def head_of(text: bytes, separator: str, start: int) -> list[Line]:
    """The first lines that are neither empty nor plain comments, with any units taken off."""
    head: list[Line] = []
    paragraph = letters = extra = 0
    for number, cells in lines_of(text, separator, start):
        if not any(cells):
            paragraph += 1
        elif not is_plain_comment(cells, separator):
            head.append(Line(number, cells, paragraph))
            letters += sum(map(len, cells))
            if len(head) > HEAD_LINES or letters > HEAD_LETTERS:
                extra += 1
                if extra > HEAD_EXTRA_LINES:
                    break
    for field in {f for line in head for f, cell in enumerate(line.cells) if " " in cell}:
        lines = [line for line in head if field < len(line.cells)]
        cells = [line.cells[field] for line in lines]
        if unit := common_unit(cells) or common_unit(cells[1:]):  # A name may be "100 m".
            for line in lines:
                line.cells[field] = without_unit(line.cells[field], unit)
    return head


def best_split(text: bytes, start: int) -> tuple[str, list[Line]]:
    """The separator with the highest separator_score(), and the head as that splits it."""
    heads = {
        separator: head_of(text, separator, start)
        for separator in SEPARATORS
        if separator == " " or separator.encode() in text
    }
    best = max(heads, key=lambda separator: separator_score(separator, heads[separator]))
    return best, heads[best]


def separator_score(separator: str, head: list[Line]) -> float:
    """The share of the lines that have the usual count of cells, apart from titles.

    A line counts half if a cell of it looks as if it needed splitting further.
    """
    usual = usual_lines(head)
    width = len(usual[0].cells) if usual else 0
    if width == 0 or width == 1 and separator != " ":
        return 0
    alike = [line for line in head if len(line.cells) == width]
    above = head[: head.index(alike[0])][:-1]  # The last line above them may be the header.
    titles = sum(not any(map(is_unsplit, line.cells)) for line in above)
    score = sum(0.5 if any(map(is_unsplit, line.cells)) else 1 for line in alike)
    return score / (len(head) - titles)


def is_unsplit(cell: str) -> bool:
    """Whether the cell is like "a;1", or like "0.5 0.6", or holds a tab."""
    words = cell.split()
    if len(words) > 1:
        return "\t" in cell or all(map(is_number, words)) and not is_number(cell)
    return ("," in cell or ";" in cell) and not is_number(cell)


def usual_lines(head: list[Line]) -> list[Line]:
    """Of the lines that have a number, those with the commonest count of cells.

    If two counts are equally common, that of the later line wins.
    """
    with_numbers = [line for line in reversed(head) if any(map(is_number, line.cells))]
    groups = members_of([len(line.cells) for line in with_numbers]).values()
    return [with_numbers[i] for i in reversed(max(groups, key=len, default=[]))]


def layout_from_head(separator: str, head: list[Line]) -> Layout:
    """A layout as wide as the usual lines. A field is numeric if it has more numbers than text."""
    usual = usual_lines(head)
    if not usual:
        for line in head:
            if is_quoted_whole(line.cells, separator) and any(map(str.isdigit, line.cells[0])):
                raise quoted_line_error(line.number)
        number = head[0].number if head else 1
        raise InputError(f"line {number}: no row has a number; each point needs a row of numbers")
    numeric = []
    for field, cells in enumerate(zip(*[line.cells for line in usual])):
        numbers = sum(map(is_number, cells))
        if numbers > 0 and 2 * numbers >= len(cells) - sum(map(is_missing, cells)):
            numeric.append(field)
    if not numeric:  # Call one field numeric, so that a later error can name the line at fault.
        numeric = [field for field, cell in enumerate(usual[-1].cells) if is_number(cell)][-1:]
    return Layout(TABLE, separator, len(usual[0].cells), numeric)


def is_row(line: Line, layout: Layout) -> bool:
    """Whether most of the numeric fields hold numbers, and none holds text."""
    cells = line.numeric_cells(layout)
    return 2 * sum(map(is_number, cells)) > len(cells) and not any(map(is_text, cells))


def could_be_row(line: Line, layout: Layout) -> bool:
    """Whether a line at the top could be a row, perhaps a damaged one, and so is no title."""
    if is_comment(line.cells, layout):
        return False
    if cells := line.numeric_cells(layout):
        texts = list(filter(is_text, cells))
        if not texts or any(map(is_mistyped_number, texts)) or any(map(is_number, cells)):
            return True
    if len(" ".join(line.cells).split()) == 1 and 0 not in layout.numeric:
        return True  # A single word may be the label of a row that has lost its numbers.
    return has_amount(line.cells)


def may_be_decimal_commas(head: list[Line], layout: Layout) -> bool:
    """Whether lines such as "a 0,9" were split at what may be a decimal comma."""
    if layout.separator != "," or layout.width != 2:
        return False
    pairs = [line.cells for line in head if len(line.cells) > 1]
    has_words = any(" " in line.cells[0] for line in head)
    return has_words and all(cells[0][-1:].isdigit() and cells[1].isdigit() for cells in pairs)


def header_of(
    text: bytes, head: list[Line], layout: Layout, is_declared: bool, known_names: Cells
) -> Line | None:
    """The line that names the columns: by the first of these rules that finds one.

    1. A line above the rows that has names: named_header(), or R's short_header(). If that may be
       only a title above a header of years, it is an error, unless the user has declared a header.
    2. The first row, if role_of_numbers() says that it has names; if it repeats the known_names of
       the clustered file; or if it has_empty_corner(). A doubt is an error, unless a header is
       declared.
    3. A comment above the rows that has a name for each column: commented_header().
    4. The first row, if a header is declared.

    Before rule 4, a line above the rows that may be a header of the wrong length is an error.
    """
    above = list(takewhile(lambda line: not is_row(line, layout), head))
    rows = head[len(above) :]
    if line := named_header(above, rows, layout) or short_header(above, rows, layout):
        if not is_declared:
            refuse_years_below(line, rows, layout)
        return line
    line, *rows = dropwhile(lambda line: not could_be_row(line, layout), head)
    lacks_corner = is_short(line, rows, layout) and not is_row(line, layout)
    if lacks_corner:
        line = shifted(line)
    role = role_of_line(line, rows, layout)
    if role == NAMES or [cell.strip() for cell in line.cells] == known_names:
        return line
    if not lacks_corner and has_empty_corner(line, rows, layout):
        return line
    if role == POINT and (comment := commented_header(text, line.number, layout)):
        return comment
    if role == POINT:
        refuse_misfit_header([x for x in head if x.number < line.number], layout, is_declared)
    if is_declared and not layout.fits(line.cells):
        raise ragged_error(line.number, line.cells, layout)
    if role == IN_DOUBT and not is_declared:
        raise header_question(line.number)
    return line if is_declared else None


def header_question(number: int) -> InputError:
    return InputError(
        f"line {number}: these whole numbers could name the columns",
        "give --header if they do, or --no-header if they are a point",
    )


def refuse_misfit_header(titles: list[Line], layout: Layout, is_declared: bool) -> None:
    """Raise InputError if the last title may be a header with the wrong number of cells.

    Too many are evidence, except between spaces. If a header is declared, any several cells are.
    """
    for line in titles[-1:]:
        is_long = layout.separator != " " and any(line.cells[layout.width :])
        has_several = any(line.cells[1:]) and len(line.cells) != layout.width
        if (is_long or is_declared and has_several) and not has_comment_mark(line.cells):
            raise ragged_error(line.number, line.cells, layout)


def role_of_numbers(numbers: Rows, below: Iterable[Floats]) -> str:
    """Whether a first row of whole numbers has NAMES, is a POINT, or is IN_DOUBT.

    below has the numbers of the next rows, which are worked out only if these could be names.
    """
    are_rising = len(numbers) > 2 and all(map(lt, numbers, numbers[1:])) or numbers == [0, 1]
    if not (are_years(numbers) or are_dates(numbers) or are_rising or are_sample_numbers(numbers)):
        return POINT
    rows = list(filter(None, below))
    if not rows:
        return POINT

    if are_years(numbers):
        return role_of_years(numbers, rows)
    if are_dates(numbers):  # Such as 202301, 202302.
        return POINT if any(map(are_dates, rows)) else IN_DOUBT
    if are_rising and any(map(has_fraction, rows)):  # pandas names its columns 0, 1, 2...
        return NAMES if len(numbers) > 2 and numbers == list(range(len(numbers))) else IN_DOUBT
    for has_pattern in (has_equal_steps, are_sample_numbers):
        if has_pattern(numbers) and not any(map(has_pattern, rows)):
            return IN_DOUBT
    return POINT


def role_of_years(years: Rows, rows: list[Floats]) -> str:
    """role_of_numbers() for a first row of numbers that could all be years."""
    rows_of_years = sum(map(are_years, rows))
    if 2 * rows_of_years >= len(rows):
        return POINT
    if len(years) == 1:  # It may be an amount, if the rows below have amounts of about its size.
        return IN_DOUBT if any(100 <= abs(x) < 100_000 for x in chain(*rows)) else NAMES
    if max(map(abs, map(sub, years[1:], years))) > MAX_YEAR_STEP:
        return POINT if rows_of_years else IN_DOUBT
    return IN_DOUBT if rows_of_years else NAMES


def are_sample_numbers(values: Floats) -> bool:
    """Whether the values count from 1 to 10 or more, in any order."""
    return len(values) >= 10 and sorted(values) == list(range(1, len(values) + 1))


def has_equal_steps(values: Floats) -> bool:
    """Whether four or more values rise by equal steps, as the numbers of weeks do."""
    return len(values) > 3 and values[1] > values[0] and len(set(map(sub, values[1:], values))) == 1


def role_of_line(line: Line, rows: list[Line], layout: Layout) -> str:
    """role_of_numbers() for the numbers in a line of the head, above these rows."""
    below = ([x for x in map(value_of, row.numeric_cells(layout)) if x is not None] for row in rows)
    return role_of_numbers(line.whole_numbers(layout), below)


def named_header(above: list[Line], rows: list[Line], layout: Layout) -> Line | None:
    """The line above the rows that has names in the numeric fields, if there is one.

    A title may look like that too, so only the last paragraph with such a line counts. If that has
    two, the second may be a damaged row, and InputError is raised.
    """
    lines = [line for line in above if has_names(line, rows, layout)]
    lines = [line for line in lines if not has_comment_mark(line.cells)] or lines[-1:]
    lines = [line for line in lines if line.paragraph == lines[-1].paragraph]
    if not lines:
        return None
    is_all_numbers = layout.separator == " " and len(layout.numeric) == layout.width > 1
    # Above bare numbers between spaces, any title with a word for each column seems to have names.
    if len(lines) > 1 and not is_all_numbers:
        word = next(filter(is_text, lines[1].numeric_cells(layout)))
        raise InputError(
            f"line {lines[1].number}: {word[:40]!r} is not a number, and line {lines[0].number} "
            'has names too; correct it, or put "# " before the line that is not the header'
        )
    return lines[-1]


def has_names(line: Line, rows: list[Line], layout: Layout) -> bool:
    """Whether a line's numeric fields hold names.

    They do if most are text. One text is enough if it names a key or a class, or stands beside
    years.
    """
    if is_short(line, rows, layout):
        return False
    cells = list(dropwhile(not_, line.numeric_cells(layout)))  # R leaves the first name empty.
    texts = list(filter(is_text, cells))
    words = list(filterfalse(is_mistyped_number, texts))
    are_typos = not words and (len(cells) == 1 or all(x.count(".") == 1 for x in texts))
    if not texts or are_typos:  # 0.9x is a typo, but 100m beside 400m is a name.
        return False
    if 2 * len(texts) > len(cells) or any(names_a_class(x) or names_a_key(x) for x in words):
        return True
    return role_of_line(line, rows, layout) == NAMES


def short_header(above: list[Line], rows: list[Line], layout: Layout) -> Line | None:
    """A header as R writes it: right above the rows, and with no cell above the rows' names."""
    if not (above and rows and is_short(above[-1], rows, layout)):
        return None
    line = above[-1]
    if line.paragraph < rows[0].paragraph or has_comment_mark(line.cells) or len(line.cells) < 2:
        return None
    has_words = all(map(is_text, line.cells))
    line = shifted(line)
    return line if has_words or role_of_line(line, rows, layout) == NAMES else None


def is_short(line: Line, rows: list[Line], layout: Layout) -> bool:
    """Whether the line has just one cell fewer than the rows have."""
    if len(line.cells) != layout.width - 1 or not all(line.cells):
        return False
    return any(any(row.cells[layout.width - 1 :]) for row in rows)


def shifted(line: Line) -> Line:
    """A short header with the empty first cell that it lacks."""
    return Line(line.number, ["", *line.cells], line.paragraph)


def refuse_years_below(header: Line, rows: list[Line], layout: Layout) -> None:
    """Raise InputError if a line of names may be only a title, above a header of years.

    That is so if an empty line stands between the two, or if the line of names has no first cell.
    """
    if not rows or header.paragraph == rows[0].paragraph and header.cells[0]:
        return
    numbers = rows[0].whole_numbers(layout)
    has_several_years = len(set(numbers)) > 1 and are_years(numbers)
    if has_several_years and role_of_line(rows[0], rows[1:], layout) == NAMES:
        raise InputError(
            f"line {header.number} could name the columns, and so could the years in line "
            f"{rows[0].number}",
            'give --header for the first, or else put "# " before it',
        )


def has_empty_corner(line: Line, rows: list[Line], layout: Layout) -> bool:
    """Whether numbers follow an empty first cell, above rows that each have a name of their own."""
    numbers = line.whole_numbers(layout)
    names = {row.cells[0] for row in rows}
    has_row_names = len(names) == len(rows) and "" not in names
    return not line.cells[0] and has_row_names and (len(numbers) > 1 or numbers == [0])


def commented_header(text: bytes, first_row: int, layout: Layout) -> Line | None:
    """The last comment above the first row that has a name for each column, as "% fat,id" has."""
    lines = takewhile(lambda line: line[0] < first_row, lines_of(text, layout.separator, 1))
    comments = [
        Line(number, cells, 0) for number, cells in lines if any(cells) and has_comment_mark(cells)
    ]
    if layout.separator == " ":
        # A remark may have a word for each column by chance, so only the last comment counts.
        # Its mark is a cell of its own, as in numpy's "# x y".
        comments = [Line(line.number, line.cells[1:], 0) for line in comments[-1:]]
    for line in reversed(comments):
        if len(line.cells) == layout.width and all(map(is_text, line.numeric_cells(layout))):
            return line
    return None


# == Tables: fields and values ==========================================================
#
# The cells of each field, and from those its numbers. A field keeps to one spelling of numbers.
# Uses: Tables: cell types; Tables: options and layout.

ANY_DIGIT = bytes.maketrans(b"0123456789", b"1111111111")  # This makes all digits alike.
WORDS_PER_NUMBER = 4  # A field is text if it has this many cells of words for each number.
FIRST_CELLS = 30  # Whether a field has a unit is judged by at most this many of its cells.
FIRST_BYTES = 2000  # Those cells are looked for in this many of its bytes.


class Field:
    """The cells of one field. A TextField has them as text, and a NumberField as numbers.

    What is asked about text is answered here as for a field that has none.
    """

    parsed: Floats = ()  # The values, if the cells need no more work to give them.
    missing: Rows = ()  # The rows for which parsed has 0 in place of a missing value.
    unit = ""  # The unit that was taken off the cells, if there was one.

    def cells(self) -> Cells:
        raise NotImplementedError

    def count(self, cell: str) -> int:
        return self.cells().count(cell)

    def numbers(self) -> Floats:
        """The values of the cells that are numbers, perhaps without their repeats."""
        return self.parsed or [x for x in map(value_of, set(self.cells())) if x is not None]

    def has_number(self) -> bool:
        return len(self.parsed) > 0 or any(map(is_number, self.one_per_spelling(with_words=False)))

    def has_text(self) -> bool:
        return not self.parsed and any(map(is_text, self.one_per_spelling()))

    def is_text(self) -> bool:
        return not self.has_measurements() and self.has_text()

    def has_measurements(self) -> bool:
        return bool(self.parsed)

    def is_blank(self) -> bool:
        return not self.parsed

    def has(self, letter: str) -> bool:
        return False

    def end_cells(self) -> Cells:
        return ()

    def one_per_spelling(self, with_words: bool = True) -> Iterator[str]:
        return iter(())

    def values(self, mark: str, examples: Cells) -> tuple[Floats, Rows]:
        return self.parsed, self.missing


class TextField(Field):
    """Cells of text, packed into one string of bytes with a zero byte before and after each.

    A list of strings would take ten times the room.
    """

    def __init__(self, pieces: Iterable[str], allows_suffixes: bool):
        """The pieces come from pack(). allows_suffixes lets Java's 5f and 2d be numbers."""
        self._packed = encoded("\0".join(["", *pieces, ""]))
        self.parsed = self._parsed_by()
        if allows_suffixes and not self.parsed:
            self.parsed = self._parsed_by(java_float)
        if not self.parsed and (unit := common_unit(self._first_cells())):
            self._drop_unit(unit)

    def _first_cells(self) -> Cells:
        """Some of the first cells that are not missing."""
        *cells, _ = self._packed.lstrip(b"\0")[:FIRST_BYTES].split(b"\0")
        return [cell.strip() for cell in map(decoded, cells[:FIRST_CELLS]) if not is_missing(cell)]

    def _drop_unit(self, unit: str) -> None:
        """Remove the unit from every cell that has it."""
        self.unit = unit
        examples = map(str.strip, self.one_per_spelling())
        endings = {cell.removeprefix(without_unit(cell, unit)) for cell in examples} - {""}
        self._packed = encoded(self.pack(["", *map(str.strip, self.cells()), ""]))
        for ending in endings:
            self._packed = self._packed.replace(encoded(ending) + b"\0", b"\0")
        self.parsed = self._parsed_by()

    @staticmethod
    def pack(cells: Cells) -> str:
        return "\0".join(cells)

    def _parsed_by(self, parse: Callable[[bytes], float] = float) -> Floats:
        """The values, if parse() takes every cell. Text fails at the first, which saves a split."""
        text = self._packed.replace(b"_", b"!")  # Python takes 1_0 for a number.
        if not parse_all([text[1 : text.index(b"\0", 1)]], parse):
            return ()
        return as_doubles(parse_all(text[1:-1].split(b"\0"), parse))

    def cells(self) -> Cells:
        return decoded(self._packed[1:-1]).split("\0")

    def end_cells(self) -> Cells:
        """The first cell, the last cell, and the last but one if there is one."""
        first = self._packed[1 : self._packed.index(b"\0", 1)]
        return list(map(decoded, [first, *self._packed.rsplit(b"\0", 3)[-2:0:-1]]))

    def is_blank(self) -> bool:
        return not (self.parsed or self._packed.strip(b"\0"))

    def has(self, letter: str) -> bool:
        return letter.encode() in self._packed

    def has_measurements(self) -> bool:
        """Whether the field is meant to hold numbers, though some cells may be faulty.

        It is text if its numbers are rare, as the name 808 is among other names.
        """
        if self.parsed or are_amounts(self._first_cells()):
            return True
        if not self.has_number():
            return False
        cells = self.cells()
        numbers = sum(map(is_number, cells))
        words = sum(is_text(cell) and any(map(str.isalpha, cell)) for cell in cells)
        return words < WORDS_PER_NUMBER * numbers

    def one_per_spelling(self, with_words: bool = True) -> Iterator[str]:
        """The first cell of each spelling.

        Cells that differ only in their digits have one spelling.

        But a 0 before a mark makes a spelling of its own, since 0,123 cannot be thousands. Without
        with_words, most cells that start with a letter are left out.
        """
        text = self._packed
        yield decoded(text[1 : text.index(b"\0", 1)])  # Callers often need only this one.
        spellings = text.replace(b"0.", b"\1.").replace(b"0,", b"\1,").translate(ANY_DIGIT)
        at = 0
        for spelling in islice(dict.fromkeys(spellings[1:-1].split(b"\0")), 1, None):
            if with_words or not spelling[:1].isalpha():
                at = spellings.index(b"\0" + spelling + b"\0", at) + 1
                yield decoded(text[at : at + len(spelling)])

    def values(self, mark: str, examples: Cells) -> tuple[Floats, Rows]:
        """The values, with 0 for a missing one, and the rows that are missing.

        The examples are from one_per_spelling(). Each must be missing or a number with this decimal
        mark, so the decorations can be removed from all the cells at once. The values are empty if
        any is not usable.
        """
        used = "".join(examples)
        cells = undecorated(self._packed, mark, used)[1:-1].split(b"\0")
        missing = []
        for word in {undecorated(encoded(x), mark, used) for x in examples if is_missing(x)}:
            row = 0
            for _ in range(cells.count(word)):
                row = cells.index(word, row)
                cells[row] = b"0"
                missing.append(row)
        return as_doubles(parse_all(cells)), missing


class NumberField(Field):
    """A frame's column of numbers, which need no parsing."""

    def __init__(self, numbers: Sequence[object]):
        """parsed is empty if all are missing, or if any other is not a number within range."""
        self._numbers = numbers
        self.parsed = doubles_if_numbers(numbers)
        if not (self.parsed and in_range(self.parsed)):
            self.missing = list(compress(count(), map(is_gap, numbers)))
            filled = list(numbers)
            for row in self.missing:
                filled[row] = 0
            self.parsed = doubles_if_numbers(filled)
        if len(self.missing) == len(numbers) or not in_range(self.parsed):
            self.parsed = ()

    def cells(self) -> Cells:
        return list(map(str, self._numbers))


class NominalField(TextField):
    """A frame's column that measures nothing, by its type. Only categories can be the label."""

    def __init__(self, cells: Cells, has_categories: bool):
        super().__init__([self.pack(cells)], allows_suffixes=False)
        self.parsed = ()
        self.has_categories = has_categories

    def has_measurements(self) -> bool:
        return False

    def is_text(self) -> bool:
        return self.has_categories


def field_of(column: Sequence[object], type_name: str) -> Field:
    """A frame's column as a field. Only STRINGS are read as a file's cells are."""
    if type_name == NUMBERS and (field := NumberField(column)).parsed:
        return field
    cells = as_cells(column)
    if "\0" in "".join(cells):  # That byte parts the packed cells.
        cells = [cell.replace("\0", " ") for cell in cells]
    if type_name in (CATEGORIES, OTHER):
        return NominalField(cells, type_name == CATEGORIES)
    return TextField([TextField.pack(cells)], allows_suffixes=False)


class ValueReader:
    """Turns the coordinates' fields into numbers, or names the line that is unlike the rest."""

    def __init__(
        self, source: Source, fields: list[Field], coordinates: Rows, lines: Rows, are_new: bool
    ):
        """New rows must have every coordinate of the clustered ones, and may all be skipped."""
        self.are_new = are_new
        self.fields = fields
        self.coordinates = coordinates
        self.lines = lines
        self.index = source.index
        self.layout = source.layout
        self.options = source.options
        # 1.200 can mean 1200 only between semicolons, or where some number has a comma.
        has_commas = any(fields[f].has(",") for f in coordinates)
        self.dots_are_decimal = self.layout.separator != ";" and not has_commas
        self.missing: dict[int, Rows] = {}  # By field, the rows that lack a value.
        self.signs: dict[int, str] = {}  # By field, the currency or percent sign of its numbers.
        self._usual_mark: str | None = None

    def where(self, row: int) -> str:
        return f"line {self.lines[row]}" if self.lines else f"row {self.index[row]}"

    def column(self, f: int) -> Floats:
        """A field's values. The rows that lack one have 0, and are noted in missing."""
        field = self.fields[f]
        if field.parsed and (self.dots_are_decimal or not field.has(".")):
            self.missing[f] = field.missing
            return field.parsed
        mark = decimal_mark(field.one_per_spelling()) or self._mark_of_the_others(f)
        if field.parsed and mark == ".":
            return field.parsed
        values: Floats = ()
        examples = list(field.one_per_spelling())
        numbers = [cell for cell in examples if not is_missing(cell)]
        if all(number_in(cell, mark) is not None for cell in numbers):
            self._check_signs(f, numbers, mark)
            if all(any(map(str.isdigit, cell)) for cell in numbers):  # "$-" would seem missing.
                values, self.missing[f] = field.values(mark, examples)
        return values or self._cell_by_cell(f, mark)

    def _cell_by_cell(self, f: int, mark: str) -> Floats:
        """Like column(), but cell by cell: ten times as slow, and it finds any fault."""
        cells = self.fields[f].cells()
        known = {cell: 0.0 if is_missing(cell) else number_in(cell, mark) for cell in set(cells)}
        values = []
        for row, cell in enumerate(cells):
            value = known[cell]
            if value is None:
                self._refuse_mixture(f, "is not a number", lambda cell: known[cell] is None)
            if abs(value) > MAX_MAGNITUDE:
                self._refuse(f, row, f"is not a finite number within {MAX_MAGNITUDE:g} of 0")
            values.append(value)
        self.missing[f] = list(compress(count(), map(is_missing, cells)))
        return as_doubles(values)

    def _mark_of_the_others(self, f: int) -> str:
        """The decimal mark for a field whose own cells could be read either way."""
        if self._usual_mark is None:
            marks = (decimal_mark(self.fields[g].one_per_spelling()) for g in self.coordinates)
            self._usual_mark = next(filter(None, marks), "")
        separator = self.layout.separator
        if not self._usual_mark and separator != ",":
            for cell in filter(is_number, self.fields[f].one_per_spelling()):
                if "," in cell or "." in cell and separator == ";":
                    fault = "may show thousands, or a decimal point or comma"
                    row = self.fields[f].cells().index(cell)
                    self._refuse(f, row, fault, "write it with one more digit")
        return self._usual_mark or "."

    def _check_signs(self, f: int, numbers: Cells, mark: str) -> None:
        """Raise InputError if a field has two currencies, or mixes percentages with other numbers.

        A plain 0 may stand among percentages.
        """
        signs = [sign for sign in UNIT_SIGNS if any(sign in cell for cell in numbers)]
        if len(signs) > 1:
            self._refuse_mixture(f, "has another unit", lambda cell: signs[-1] in cell)
        self.signs[f] = "".join(signs)
        if signs == ["%"] and not all("%" in cell for cell in numbers):
            unsigned = {cell for cell in self.fields[f].cells() if "%" not in cell}
            if odd := {cell for cell in unsigned if number_in(cell, mark)}:
                self._refuse_mixture(f, "has no percent sign", odd.__contains__)

    def _refuse_mixture(self, f: int, fault: str, is_faulty: Callable[[str], bool]) -> NoReturn:
        """Refuse the first faulty cell or, if most are faulty, the first of the others."""
        cells = self.fields[f].cells()
        verdicts = {cell: is_faulty(cell) for cell in set(cells) if not is_missing(cell)}
        rows = members_of(map(verdicts.get, cells))
        if 0 < len(rows.get(False, ())) < len(rows[True]):
            self._refuse(f, rows[False][0], "is unlike the rest of that column")
        self._refuse(f, rows[True][0], fault)

    def _refuse(self, f: int, row: int, fault: str, remedy: str = "correct it") -> NoReturn:
        """Raise InputError for a cell.

        A faulty first row may be a header that was missed, so there --exclude is not offered.
        Elsewhere that option lists every column that has text, so that one more run is enough.
        """
        cell = self.fields[f].cells()[row].strip()
        is_word = is_text(cell) and not is_mistyped_number(cell)
        remedies = [remedy]
        if is_word:
            remedies.append("write NA if it marks a gap")
        if row > 0 or self.layout.has_header:
            unwanted = [g for g in self.coordinates if g == f or self.fields[g].has_text()]
            remedies.append(self._offer_to_exclude(unwanted))
        elif is_word and self.lines and self.layout.form == TABLE and self.options.header is None:
            remedies.append("give --header if that line names the columns")
        cause = f"{self.where(row)}: {cell[:40]!r} in {self.layout.name(f)} {fault}"
        raise InputError(cause, ", or ".join(filter(None, remedies)))

    def _offer_to_exclude(self, unwanted: Rows) -> str:
        """Advice to leave out these fields too, provided that other coordinates remain."""
        if self.are_new or not 0 < len(unwanted) < len(self.coordinates):
            return ""
        fields = [*fields_listed(self.options.exclude, self.layout), *unwanted]
        if isinstance(self.options.exclude, str):
            return f"give --exclude {listing_of(fields)}"
        return f"give exclude={list(map(self.layout.name, fields))}"

    def complete_rows(self, n: int) -> Rows:
        """The rows that lack no coordinate. Any other is an error, unless it may be skipped."""
        missing = self.missing
        lacking = set(chain(*missing.values()))
        if not lacking:
            return range(n)
        can_skip = len(lacking) < n or self.are_new
        if self.options.skip_missing and can_skip:
            return list(filterfalse(lacking.__contains__, range(n)))
        worst = sorted(filter(missing.get, missing), key=lambda f: -len(missing[f]))
        counts = ", ".join([f"{self.layout.name(f)} ({len(missing[f])})" for f in worst[:3]])
        remedies = ["give --skip-missing" if can_skip else "fill them in"]
        if 2 * len(lacking) > n and not self.are_new:
            if can_skip:
                remedies[0] += f" to cluster only {count_phrase(n - len(lacking), 'row')}"
            remedies.insert(0, self._offer_fewer_columns(n))
        elif len(worst) <= 3:
            remedies.append(self._offer_to_exclude(worst))
        raise InputError(
            f"{self.where(min(lacking))}: values are missing in {len(lacking)} of {n} rows, "
            f"most of all in {counts}",
            ", or ".join(filter(None, remedies)),
        )

    def _offer_fewer_columns(self, n: int) -> str:
        """Advice to keep only the fullest columns: as many as leave half the rows complete."""
        fullest, *others = sorted(self.coordinates, key=lambda f: len(self.missing.get(f, ())))
        lacking = set(self.missing.get(fullest, ()))
        if len(lacking) == n:
            return ""
        unwanted = []
        for f in others:
            more = set(self.missing.get(f, ())) - lacking
            if more and len(lacking) + len(more) > n / 2:
                unwanted.append(f)
            else:
                lacking |= more
        offer = self._offer_to_exclude(sorted(unwanted))
        return f"{offer} with --skip-missing" if offer and lacking else offer


# == Tables: columns ====================================================================
#
# Which fields are the coordinates, and which is the label.
# Uses: Tables: cell types; Tables: column names; Tables: options and layout;
# Tables: fields and values; Tables: the Table.

# An unnamed first column may be a key if its range is this many times that of any other.
KEY_RANGE_FACTOR = 1000


def coordinates_of(fields: list[Field], layout: Layout, options: ReadingOptions) -> Rows:
    """The fields that the options list, or else those that hold measurements."""
    unwanted = fields_listed(options.exclude, layout)
    if options.label not in ("", "none"):
        unwanted = [*unwanted, label_field(options, layout)]
    if options.columns:
        return without(fields_listed(options.columns, layout), unwanted)
    numeric = layout.numeric
    if layout.form == TABLE:
        at_the_top = set(numeric)
        numeric = [
            f
            for f, field in enumerate(fields)
            if (field.has_number() if f in at_the_top else field.has_measurements())
        ]
    numeric = without(numeric, unwanted)
    measures = [f for f in numeric if not is_identifier(fields[f], f, layout.header_name(f))]
    may_name_rows = layout.form == TABLE and len(measures) > 1 and measures[0] == 0
    if may_name_rows and is_row_names(fields, measures, layout, options):
        return measures[1:]
    return measures or numeric[:1]  # If there is nothing else, a key is what was meant.


def matched_fields(clustered: Table | None, layout: Layout) -> Rows:
    """The fields of new rows that are the clustered coordinates: by name, or else by position.

    The result is empty if the rows are not new, or if neither way of matching applies.
    """
    if clustered is None:
        return []
    # A remark's words count as names only if all the clustered columns are among them.
    have_names = (
        layout.has_header and clustered.layout.has_header or {*clustered.names} <= {*layout.names}
    )
    if have_names and layout.names != clustered.layout.names:
        return positions_of(clustered.names, layout.all_names())
    return clustered.coordinates if layout.width == clustered.layout.width else []


def without(fields: Rows, unwanted: Rows) -> Rows:
    """The fields that are not unwanted, each once. Raise InputError if none is left."""
    rest = dict.fromkeys(fields)
    for field in unwanted:
        rest.pop(field, None)
    if not rest:
        raise InputError("no numbers are left to cluster; name the columns that have them")
    return list(rest)


def is_identifier(field: Field, f: int, name: str) -> bool:
    """Whether the numbers in field f measure nothing, as they are keys, classes or dates."""
    if name.lower() == "no" and f > 0:
        return False  # It is the gas NO, or a count beside Yes.
    if names_a_key(name) or names_a_class(name):
        return not has_fraction(field.numbers())  # A key may hold text too, as in "C31".
    return names_a_date(name) and are_dates(list(filter(None, field.numbers())))


def is_row_names(
    fields: list[Field], measures: Rows, layout: Layout, options: ReadingOptions
) -> bool:
    """Whether the numbers in the first field only name the rows. A doubt raises InputError."""
    first = fields[0].parsed
    if layout.header_name(0):
        # R calls its row numbers X when it reads them back, so X is an axis only beside a Y.
        is_axis = layout.names[0] in ("x", "x1") or layout.names[0] == "X" and "Y" in layout.names
        return not is_axis and are_row_numbers(first)
    if has_fraction(fields[0].numbers()):
        return False
    if layout.has_header:
        return True  # R and pandas leave the cell above their rows' names empty.
    if options.label == "none" or are_row_numbers(first):
        return options.label != "none"
    if not options.label and first:
        is_like_labeled_rows = layout.separator.isspace() and len(layout.numeric) == layout.width
        others = max(map(range_width, [fields[f] for f in measures[1:]]))
        if is_like_labeled_rows or range_width(fields[0]) >= KEY_RANGE_FACTOR * others > 0:
            raise InputError(
                "the first column has whole numbers",
                "give --label 1 if they are labels, or --label none if they are coordinates",
            )
    return False


def range_width(field: Field) -> float:
    values = field.numbers() or [0]
    return max(values) - min(values)


def are_row_numbers(values: Floats) -> bool:
    """Whether the values are 0, 1, 2... or 1, 2, 3..."""
    return len(values) > 0 and values[0] in (0, 1) and all(map(eq, values, count(int(values[0]))))


def label_of(
    fields: list[Field], coordinates: Rows, layout: Layout, options: ReadingOptions
) -> int | None:
    """The field that the options name; or else the last class column, or the last of text."""
    if options.label:
        return None if options.label == "none" else label_field(options, layout)
    others = set(range(layout.width)) - {*coordinates, *fields_listed(options.exclude, layout)}
    filled = sorted([f for f in others if not fields[f].is_blank()], reverse=True)
    classes = (f for f in filled if names_a_class(layout.header_name(f)))
    if layout.form == ARFF:
        texts = (f for f in filled if f not in layout.numeric)
    else:
        texts = (f for f in filled if fields[f].is_text())
    return next(chain(classes, texts), None)


def label_field(options: ReadingOptions, layout: Layout) -> int:
    fields = fields_listed(options.label, layout)
    if len(fields) > 1:
        raise InputError("--label takes one column")
    return fields[0]


# == Tables: totals and averages ========================================================
#
# A first or last row that is the total or the average of the others is no point, and is refused.
# That takes a name and values that fit it. With no name, only a total in every column is evidence.
# Uses: Tables: column names.

TOTAL, AVERAGE = "total", "average"  # The two kinds of such a row.
# fmt: off
AGGREGATE_WORDS = {
    TOTAL: {"total", "totals", "insgesamt", "totaal", "totale", "sum", "summe", "gesamt", "all"},
    AVERAGE: {
        "average", "averages", "avg", "mean", "means", "overall", "durchschnitt", "mittel",
        "mittelwert", "moyenne", "promedio",
    },
}
# fmt: on
MAX_DECIMALS = 6  # An average is compared to at most this many decimals.
QUALIFIERS = {"grand", "general", "national", "overall", "weighted"}  # As in "Grand total".
MIN_OTHERS_IF_UNNAMED = 5  # Of fewer rows than this, an ordinary row may be the total by chance.
MIN_OTHERS_IF_INEXACT = 4  # Of fewer rows than this, any row may well be half of the total.


def named_aggregates(ends: Cells, n: int, count_of: Callable[[str], int]) -> dict[int, str]:
    """By row, TOTAL or AVERAGE for each row that has such a name in one field of n rows.

    Only three rows can be one. ends has their cells: the first, the last and the last but one.
    count_of() tells how often a cell occurs in the field. One that repeats is not a name but a
    class, as the grade "Average" is.
    """
    kinds: dict[int, str] = {}
    for row, cell in zip([0, n - 1, n - 2], ends):
        words = set(words_in(cell[:40]))
        for kind, names in AGGREGATE_WORDS.items():
            if words & names and words <= names | QUALIFIERS and count_of(cell) == 1:
                kinds.setdefault(row, kind)
    return kinds


def aggregate_row(
    columns: Columns, missing: Sequence[Rows], named: dict[int, str]
) -> tuple[int, str] | None:
    """The row at either end that is the TOTAL or the AVERAGE of the others, and which it is.

    Each column has 0 in its missing rows. named is from named_aggregates(). The named rows are not
    among the others, as Total and Average may stand together.
    """
    n, half = len(columns[0]), sum(columns[0]) / 2
    unnamed = {row: "" for row in (0, n - 1) if is_near(half, columns[0][row])}
    for row, name in sorted((unnamed | named).items(), reverse=True):
        if any(row in lacking for lacking in missing):
            continue  # It is not clustered.
        left_out = ({row, *named, *lacking} for lacking in missing)
        pairs = (
            (column[row], [x for i, x in enumerate(column) if i not in rows])
            for column, rows in zip(columns, left_out)
        )
        fits = {"": is_unnamed_total, TOTAL: is_named_total, AVERAGE: is_named_average}[name]
        if fits((value, others) for value, others in pairs if others):
            return row, name or TOTAL
    return None


def aggregate_error(where: str, kind: str) -> InputError:
    cause = f"{where}: this row is the {kind} of the others"
    return InputError(cause, "remove it, or move it in among them if it is a point")


def is_near(total: float, value: float) -> bool:
    """Whether a value is the total, but for the rounding of the figures in a table."""
    return abs(total - value) <= abs(value) / 1000


def is_unnamed_total(columns: Iterable[tuple[float, Floats]]) -> bool:
    """Whether a row is the sum of the others in every column, and the largest in two or more."""
    standing_out = 0
    for value, others in columns:
        is_total = is_near(sum(others), value) if has_fraction(others) else sum(others) == value
        if len(others) < MIN_OTHERS_IF_UNNAMED or not is_total:
            return False
        standing_out += abs(value) > 1.01 * max(map(abs, others))
    return standing_out >= 2


def is_named_total(columns: Iterable[tuple[float, Floats]]) -> bool:
    """Whether a row that is called a total has the values of one. Either of these is enough:

    - In some columns its value is the sum of the other rows. Those columns are at least as many as
      the ones in which it is below every other row, which neither a sum nor a rate would be.
    - In every column it is the largest, and about half of the sum or more. That holds for a grand
      total below subtotals, and for a total of rows that were edited since.
    """
    totals, too_low, are_largest = 0, 0, set()
    for value, others in columns:
        if is_near(sum(others), value):
            totals += value not in (0, *others)
        elif value < min(others):  # Even a rate would lie among the others.
            too_low += 1
        is_half = value >= 0.499 * sum(others) > 0 and len(others) >= MIN_OTHERS_IF_INEXACT
        are_largest.add(is_half and value > max(others))
    return totals >= max(1, too_low) or are_largest == {True}


def is_named_average(columns: Iterable[tuple[float, Floats]]) -> bool:
    """Whether a row is the mean of the others in most columns, to the digits that it has."""
    matches: list[bool] = []
    for value, others in columns:
        if min(others) < max(others):  # A constant column tells nothing.
            decimals = sum(round(value, i) != value for i in range(MAX_DECIMALS))
            is_mean = abs(mean_of(others) - value) <= 0.51 / 10**decimals
            matches.append(is_mean and min(others) < value < max(others))
    return 2 * sum(matches) > len(matches)


# == Tables: the Table ==================================================================
#
# What reading returns, and what it keeps of the source, for the labels and for --output table.
# Uses: Tables: cell types; Tables: column names; Tables: options and layout;
# Tables: lines and rows.


class Table(Dataset):
    """The points in a file or a frame, and all else that was read from it."""

    def __init__(
        self,
        source: Source,
        clustered: Table | None,
        coordinates: Rows,
        values: Columns,
        label: int | None,
        kept: Rows = (),
        units: Cells = (),
        labels_are_fractions: bool = False,
    ):
        """New rows are scaled as the clustered ones were, and any others as the options say."""
        self.source = source
        self.layout = source.layout
        self.coordinates = coordinates  # The numbers of the fields that are coordinates.
        self.label = label  # The number of the field that is the label.
        self.labels_are_fractions = labels_are_fractions
        self.units = units
        if clustered:
            scaling = inherited_scaling(clustered, len(values), units)
        else:
            scaling = source.options.scaling_for(values)
        names = list(map(source.layout.name, coordinates))
        title = source.content.title if isinstance(source.content, File) else ""
        super().__init__(values, names, source.index, kept, scaling, title)

    def __setstate__(self, state: dict[str, object]) -> None:
        """Open a pickle. Version 4.0.0 had no Source, and took any names for a header."""
        super().__setstate__(state)
        if "fields" in state:
            old = vars(self)
            text = old["source"]
            content = File(self.title, text) if isinstance(text, bytes) else text
            self.source = Source(content, old["options"], self.layout, self.index, old["left_out"])
            self.coordinates, self.layout.has_header = old.pop("fields"), bool(self.layout.names)

    def __repr__(self) -> str:
        return f"<{self.facts_in_one_line()}>"

    @property
    def size(self) -> int:
        """How many rows the source has. Those that lack no coordinate are kept."""
        return len(self.index)

    def facts(self) -> Facts:
        """The rows and columns that were taken, and those that were not."""
        layout, facts = self.layout, super().facts()
        others = set(range(layout.width)) - {*self.coordinates, self.label}
        return {
            "Read": f"{self.size} rows, as {layout.form}",
            "Coordinates": facts["Coordinates"],
            "Label": "" if self.label is None else layout.name(self.label),
            "Columns left out": ", ".join(map(layout.name, sorted(others))),
            "Lines left out": ", ".join(map(str, self.source.left_out)),
            "Rows skipped": str(self.size - self.n) if self.n < self.size else "",
            "Distances": facts["Distances"],
        }

    def is_table(self) -> bool:
        return self.layout.form in (TABLE, ARFF)

    def facts_in_one_line(self) -> str:
        facts = [(name.lower(), printable(fact, 200)) for name, fact in self.facts().items()]
        return "; ".join([f"{name}: {fact}" for name, fact in facts if fact])

    def batches(self) -> Iterator[Sequence[Cells]]:
        """Some of the source's rows at a time, as the cells of each field."""
        content = self.source.content
        if not isinstance(content, File):
            for row in range(0, self.size, BATCH_ROWS):
                yield [list(map(str, cells[row : row + BATCH_ROWS])) for cells in content]
        elif self.layout.form == LABELED:
            width = self.layout.width
            for chunk in chunks_of(content.text):
                cells = decoded(b" ".join(chunk.split())).split(" ")
                yield [cells[field::width] for field in range(width)]
        else:
            reader = RowReader(content.text, self.layout, self.source.options.skip_missing)
            yield from reader.batches()

    def cells_in(self, field: int) -> Cells:
        """A field's cell in each row that was kept."""
        cells = [cell.strip() for batch in self.batches() for cell in batch[field]]
        return cells if self.n == self.size else [cells[row] for row in self.kept]

    @cached_property
    def classes(self) -> Cells:
        """The label's cells, if they name two or more classes."""
        cells = () if self.label is None else self.cells_in(self.label)
        labels = ["NA" if is_missing(cell) else cell for cell in cells]
        return labels if are_classes(labels) else ()

    @cached_property
    def row_names(self) -> Cells:
        """What tells the rows apart: a frame's index, or else the first field of text, or a key.

        A key that starts from 1 says no more than a row's number does.
        """
        if are_distinct(self.labels):
            return self.labels
        top = next(self.batches())
        others = sorted(set(range(self.layout.width)) - set(self.coordinates))
        texts = [f for f in others if f == self.label or any(map(is_text, top[f]))]
        keys = [f for f in others if names_a_key(self.layout.header_name(f))]
        for field in texts + [f for f in keys if top[f][0].lstrip("0") != "1"]:
            if are_distinct(top[field]) and are_distinct(cells := self.cells_in(field)):
                prefix = "" if field in texts else self.layout.name(field) + " "
                return [prefix + cell for cell in cells]
        return ()


# == Reading ============================================================================
#
# From a file or a frame to a Table. The first assignment's labeled rows have a quick way of their
# own, read_labeled_rows(). Any other file gets a Layout, is split into fields, and goes through
# checked_table(), as a frame does.
# Uses: all the sections on tables, but for that on column names.

NON_WHITESPACE = bytes(range(256)).translate(None, b" \t\n\r\v\f")
# For counting values, this turns what can end a cell into a space, and each digit into 0.
VALUE_STARTS = bytes.maketrans(b"\t\n\r\v\f,;|123456789", b"        000000000")
# These may stand before a value's first digit: quotes, signs, and any byte that is not ASCII.
BEFORE_DIGITS = b"\"'+-.(%$" + bytes(range(128, 256))
# Between spaces, a first labeled row of fewer numbers is a point, unless they are years or dates.
MIN_TYPED_NAMES = 6


def read_source(
    source: object, options: ReadingOptions, clustered: Table | None = None, name: str = ""
) -> Table:
    """The table in a path, an open file or a frame. New rows get the clustered columns and scaling.

    An open file goes by its own name, unless one is given.
    """
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as stream:
            return read_source(stream, options, clustered)
    if hasattr(source, "read") and not hasattr(source, "shape"):  # A frame may have such a column.
        title = os.path.basename(name or str(getattr(source, "name", "")))
        return read_file(File(title, content_of(source.read)), options, clustered)
    return read_frame(Frame(source), options, clustered)


def new_points(source: object, clustered: Dataset) -> Dataset:
    """A caller's new rows, in the columns and the scaling of the clustered ones."""
    width = clustered.layout.width if isinstance(clustered, Table) else clustered.d
    if is_one_row(source, clustered.names, width):
        source = [source]
    if isinstance(clustered, Table) and not isinstance(source, Dataset):
        return read_source(source, clustered.source.options, clustered)
    return dataset_of(source, clustered=clustered)


def content_of(read: Callable[[int], bytes | str]) -> bytes:
    """All that an open file's read() gives, unless it is too much. A pipe's size is not known."""
    content = BytesIO()
    while chunk := read(CHUNK_BYTES):
        content.write(encoded(chunk) if isinstance(chunk, str) else chunk)
        if content.tell() > MAX_BYTES:
            raise InputError("the input is over 200 MB; cluster a sample of it")
    return content.getvalue()


def read_file(file: File, options: ReadingOptions, clustered: Table | None) -> Table:
    """The table in a file: as labeled rows if it can be, or else by the rules for tables."""
    text = file.text
    if not text or text.isspace():
        raise InputError("the file is empty; it needs one row for each point")
    if len(text) > 2 * MAX_VALUES:  # Each value takes two bytes at least.
        check_size(text.translate(VALUE_STARTS, BEFORE_DIGITS).count(b" 0"))
    is_table = options.says_table() or clustered and 0 in clustered.coordinates
    if not is_table and (table := read_labeled_rows(file, options, clustered)):
        return table
    if b"\0" in text:
        raise InputError("this is UTF-16 or a binary file; save it as UTF-8 text, such as CSV")
    return read_text_table(file, options, clustered)


def read_labeled_rows(file: File, options: ReadingOptions, clustered: Table | None) -> Table | None:
    """Read the first assignment's "label x y ...". Return None if the file is some other table.

    Each line gets an id, or else there is a question. Only two kinds of file may be left to the
    rules for tables: one whose labels are numbers, and one with tabs, as a spreadsheet writes.
    """
    text = file.text
    first_line = next(chunks_of(text)).splitlines()[0].strip()
    width = len(first_line.split())
    parts = labeled_values(text, width)
    if parts is None:
        return None
    values, labels = parts
    columns = [values[t :: width - 1] for t in range(width - 1)]
    n = len(columns[0])
    may_lack_labels = len(labels) == n and not are_row_numbers(labels)
    question = question_on_labeled_rows(text, first_line, columns, options)
    # If all the values are in [0, 1], these are the first assignment's rows, however they look.
    if (may_lack_labels or question) and not 0 <= min(values) <= max(values) <= 1:
        if question and b" " in first_line and not may_lack_labels:
            raise question
        return None
    layout = Layout(LABELED, " ", width, range(1, width))
    coordinates = without(layout.numeric, fields_listed(options.exclude, layout))
    source = Source(file, options, layout, range(1, n + 1))
    are_fractions = may_lack_labels and not any(map(float.is_integer, labels))
    columns = [columns[f - 1] for f in coordinates]
    return Table(source, clustered, coordinates, columns, 0, labels_are_fractions=are_fractions)


def question_on_labeled_rows(
    text: bytes, first_line: bytes, columns: Columns, options: ReadingOptions
) -> InputError | None:
    """The error to raise if some line of these labeled rows may be no point.

    Rows between spaces are often typed, and start with simple numbers such as "a 1 2 3". So there
    it takes more evidence than in a table: see MIN_TYPED_NAMES, and a total must have its name.
    """
    n, width, has_spaces = len(columns[0]), len(columns) + 1, b" " in first_line
    label, tab, _ = first_line.partition(b"\t")
    if tab and b" " in label and text.count(b"\t") >= n:
        return InputError(
            "both tabs and spaces could separate the cells",
            "give --label 1 if only tabs do, or else write spaces for the tabs",
        )

    numbers = whole_numbers(list(map(decoded, first_line.split()[1:])))
    are_times = len(numbers) > 1 and (are_years(numbers) or are_dates(numbers))
    if options.header is None and (are_times or len(numbers) >= MIN_TYPED_NAMES or not has_spaces):
        below = zip(*[column[1:HEAD_LINES] for column in columns])
        if role_of_numbers(numbers, below) != POINT:
            return header_question(line_of_row(text, 0))

    def count_of(label: str) -> int:
        return sum(chunk.split()[::width].count(encoded(label)) for chunk in chunks_of(text))

    tail = text[-CHUNK_BYTES - 10 * len(first_line) :]
    last_labels = tail.rsplit(None, 2 * width)[-width::-width][:2]
    named = named_aggregates(list(map(decoded, [first_line.split()[0], *last_labels])), n, count_of)
    if found := aggregate_row(columns, [()] * len(columns), named):
        row, kind = found
        if row in named or not has_spaces:
            return aggregate_error(f"line {line_of_row(text, row)}", kind)
    return None


def line_of_row(text: bytes, row: int) -> int:
    """The number of the line that holds this one of the labeled rows."""
    numbers = (number for number, line in enumerate(text_lines(text), 1) if line.strip())
    return next(islice(numbers, row, None))


def labeled_values(text: bytes, width: int) -> tuple[Floats, Floats] | None:
    """The values, row after row, and the labels if they are numbers.

    Return None unless every line that is not blank has a label and width - 1 numbers.
    """
    values, labels = bytearray(), bytearray()
    for chunk in chunks_of(text):
        cells = chunk.replace(b"_", b"!").split()  # Python takes 1_0 for a number; Java does not.
        if not has_width(chunk, len(cells), width):
            return None
        labels += as_doubles(parse_all(cells[::width], lambda cell: float(cell.rstrip(b",;"))))
        del cells[::width]
        numbers = parse_all(cells) or parse_all(cells, java_float)
        if not numbers:
            return None
        values += as_doubles(numbers)
    return memoryview(values).cast("d"), memoryview(labels).cast("d")


def has_width(chunk: bytes, cells: int, width: int) -> bool:
    """Whether each line that is not blank has width cells. cells is their count in all."""
    single_spaces = b"\n".join([b" " * (width - 1)] * (cells // width))
    if cells % width == 0 and chunk.translate(None, NON_WHITESPACE) == single_spaces:
        return True  # This is the usual case, and needs no look at each line.
    return set(map(len, map(bytes.split, chunk.splitlines()))) <= {0, width}


def read_text_table(file: File, options: ReadingOptions, clustered: Table | None) -> Table:
    """The table in a file that does not have labeled rows."""
    layout, titles = layout_of(file.text, options, clustered.layout.names if clustered else ())
    reader = RowReader(file.text, layout, options.skip_missing)
    # Rows like the labeled ones may have Java's suffixes, as in 5f.
    allows_suffixes = layout.separator.isspace() and not layout.has_header
    pieces = [list(map(TextField.pack, batch)) for batch in reader.batches()]
    fields: list[Field] = [TextField(own, allows_suffixes) for own in zip(*pieces)]
    del pieces
    lines = reader.rows
    if not lines or layout.declared_rows not in ("", str(len(lines))):
        wanted = layout.declared_rows or "1 or more"
        raise InputError(f"line {layout.start - 1} is followed by {len(lines)} rows, not {wanted}")
    if layout.form == TABLE:
        while fields[-1].is_blank() and not any(layout.names[len(fields) - 1 :]):
            fields.pop()  # This empty field comes from a separator at the end of each line.
    layout = Layout(**vars(layout) | {"width": len(fields), "names": layout.names[: len(fields)]})
    coordinates = matched_fields(clustered, layout) or coordinates_of(fields, layout, options)
    left_out = sorted([*titles, *reader.left_out])
    source = Source(file, options, layout, range(1, len(lines) + 1), left_out)
    return checked_table(source, clustered, fields, coordinates, lines)


def read_frame(frame: Frame, options: ReadingOptions, clustered: Table | None) -> Table:
    """The table in a caller's frame. Its types say which columns hold numbers, as in ARFF."""
    fields = [field_of(column, frame.type_of(f)) for f, column in enumerate(frame.columns)]
    numeric = [f for f, field in enumerate(fields) if field.parsed]
    names = frame.names
    layout = Layout(TABLE, ",", len(fields), numeric, names=names, has_header=bool(names))
    if clustered and clustered.d == len(fields) and not names:
        coordinates: Rows = range(clustered.d)  # These are bare points, as centers are.
    else:
        coordinates = matched_fields(clustered, layout) or coordinates_of(fields, layout, options)
    for f in coordinates:
        if isinstance(fields[f], NominalField):  # The caller has asked for it.
            fields[f] = field_of(frame.amounts_in(f), NUMBERS)
    taken = set(coordinates)
    cells = [() if f in taken else as_plain(column) for f, column in enumerate(frame.columns)]
    return checked_table(
        Source(cells, options, layout, frame.index), clustered, fields, coordinates
    )


def checked_table(
    source: Source,
    clustered: Table | None,
    fields: list[Field],
    coordinates: Rows,
    lines: Rows = (),
) -> Table:
    """Check the coordinates' values, and choose the label. A file gives each row's line number."""
    reader = ValueReader(source, fields, coordinates, lines, are_new=bool(clustered))
    columns = list(map(reader.column, coordinates))
    n = len(columns[0])
    kept = reader.complete_rows(n)
    keys = source.index
    named = named_aggregates(list(map(str, [keys[0], *keys[:-3:-1]])), n, keys.count)
    for f in sorted(set(range(len(fields))) - set(coordinates)):
        named |= named_aggregates(fields[f].end_cells(), n, fields[f].count)
    if found := aggregate_row(columns, [reader.missing.get(f, ()) for f in coordinates], named):
        row, kind = found
        raise aggregate_error(reader.where(row), kind)
    if len(kept) < n:
        columns = list(map(as_doubles, select_rows(columns, kept)))
    label = None if clustered else label_of(fields, coordinates, source.layout, source.options)
    units = [reader.signs.get(f, "") + fields[f].unit for f in coordinates]
    return Table(source, clustered, coordinates, columns, label, kept, units)


# == Principal components ===============================================================
#
# The two directions in which the points vary most, for a picture of more than two columns.

CHUNK_VALUES = 400_000  # This many values at a time are unpacked into Python floats.
LANCZOS_TOLERANCE = 1e-8  # Lanczos's method ends when its residual is this share of the eigenvalue.
MAX_DEFLATED_SHARE = 0.999  # Subtracting a larger component from the matrix could drown the next.


class Component:
    """A direction of length 1, and its share of the variance."""

    def __init__(self, weights: Floats, share: float):
        heaviest = max(weights, key=lambda x: round(abs(x), 6))
        # This makes the heaviest weight positive.
        length = copysign(hypot(*weights), heaviest) or 1
        self.weights = [x / length for x in weights]
        self.share = max(0.0, share)


def components(data: Dataset) -> list[Component]:
    """The first two principal components, from all the rows."""
    total = hypot(*data.spreads)
    if not total:
        return [Component([0.0] * data.d, 0)] * 2
    centered = [
        as_doubles([(x - mean) / total for x in xs]) for xs, mean in zip(data.columns, data.mean)
    ]
    matrix = gram_matrix(centered)
    share, vector = top_eigenpair(matrix, seeded_random("first"))
    first = Component(column_weights(vector, centered), share)
    if share > MAX_DEFLATED_SHARE:
        return beside_dominant(first, centered, [hypot(*xs) / total for xs in data.columns])
    matrix = [minus(row, share * x, vector) for row, x in zip(matrix, vector)]
    share, vector = top_eigenpair(matrix, seeded_random("second"))
    return [first, Component(column_weights(vector, centered), share)]


def beside_dominant(first: Component, centered: Columns, lengths: Floats) -> list[Component]:
    """Both components, where the first holds nearly all the variance, as a price beside an age.

    The first is taken out of the columns themselves, and what is left is scaled up. A column counts
    as 0 if only rounding is left of it. That goes by the columns' lengths before centering.
    """
    scores = normalized([dot(point, first.weights) for point in zip(*centered)])
    slopes = [dot(xs, scores) for xs in centered]
    first = Component(slopes, first.share)  # This is right in its smallest weights too.
    score_length = hypot(*map(mul, slopes, lengths))
    rest = []
    for xs, slope, length in zip(centered, slopes, lengths):
        xs = perpendicular(xs, [scores])
        rounding = 1e-15 * (length + abs(slope) * score_length)
        rest.append(as_doubles(xs if hypot(*xs) > rounding else [0.0] * len(xs)))
    total = hypot(*starmap(hypot, rest))
    if not total:
        return [first, Component([0.0] * len(rest), 0)]
    rest = [as_doubles([x / total for x in xs]) for xs in rest]
    share, vector = top_eigenpair(gram_matrix(rest), seeded_random("second"))
    weights = perpendicular(column_weights(vector, rest), [first.weights])
    return [first, Component(weights, share * total * total)]


def gram_matrix(columns: Columns) -> Columns:
    """The dot product of each two columns or, if there are fewer rows, of each two rows.

    Both matrices have the same eigenvalues, apart from zeros.
    """
    n, d = len(columns[0]), len(columns)
    step = CHUNK_VALUES // min(n, d) + 1
    if d <= n:
        chunks = ([tuple(xs[i : i + step]) for xs in columns] for i in range(0, n, step))
        return cross_products(chunks, d)
    return cross_products((list(zip(*columns[t : t + step])) for t in range(0, d, step)), n)


def cross_products(chunks: Iterable[Points], size: int) -> Columns:
    """The dot product of each two of size long vectors, which come a chunk of each at a time.

    It is worked out from their distance, as math.dist is ten times as fast as dot().
    """
    lower = [[0.0] * (i + 1) for i in range(size)]
    for vectors in chunks:
        squares = [hypot(*vector) ** 2 for vector in vectors]
        for i in with_progress("principal components", range(size)):
            triples = zip(lower[i], squares, map(dist, vectors, repeat(vectors[i])))
            lower[i] = [
                x + (squares[i] + square - distance * distance) / 2
                for x, square, distance in triples
            ]
    return [row + [later[i] for later in lower[i + 1 :]] for i, row in enumerate(lower)]


def column_weights(eigenvector: Floats, columns: Columns) -> Floats:
    """A weight for each column, from an eigenvector of their gram_matrix()."""
    if len(eigenvector) == len(columns):
        return eigenvector
    return [dot(xs, eigenvector) for xs in columns]


def top_eigenpair(matrix: Columns, random: Callable[[], float]) -> tuple[float, Floats]:
    """The largest eigenvalue and its eigenvector, of a symmetric matrix with eigenvalues in [0, 1].

    This is Lanczos's method (1950), which builds a basis in which the matrix is tridiagonal. Unlike
    the power method it tells close eigenvalues apart, and it ends once the basis is complete.
    """
    vector: Floats = [random() - 0.5 for _ in matrix]
    basis: list[Floats] = []
    diagonal: list[float] = []
    off_diagonal: list[float] = []
    while True:
        basis.append(normalized(vector))
        vector = [dot(row, basis[-1]) for row in matrix]
        diagonal.append(dot(vector, basis[-1]))
        vector = perpendicular(vector, basis)
        value, coefficients = top_tridiagonal_eigenpair(diagonal, off_diagonal)
        off_diagonal.append(hypot(*vector))
        residual = off_diagonal[-1] * abs(coefficients[-1])
        if len(basis) == len(matrix) or residual <= LANCZOS_TOLERANCE * value:
            return value, [dot(coefficients, entries) for entries in zip(*basis)]


def top_tridiagonal_eigenpair(diagonal: Floats, off_diagonal: Floats) -> tuple[float, Floats]:
    """Like top_eigenpair(), for a tridiagonal matrix T, by bisection.

    A value is above all the eigenvalues if every pivot of value * I - T is positive.
    """

    def pivots(value: float) -> list[float]:
        """The pivots of value * I - T, found from the last row up, until one is not positive."""
        found = [value - diagonal[-1]]
        for own, entry in zip(diagonal[-2::-1], off_diagonal[::-1]):
            if found[-1] <= 0:
                break
            found.append(value - own - entry * entry / found[-1])
        return found[::-1]

    low, high = -1.0, 2.0
    while high - low > 1e-15:
        middle = (low + high) / 2
        low, high = (low, middle) if pivots(middle)[0] > 0 else (middle, high)
    vector = [1.0]
    for entry, pivot in zip(off_diagonal, pivots(high)[1:]):
        vector.append(vector[-1] * entry / pivot)
    return high, normalized(vector)


def dot(a: Floats, b: Floats) -> float:
    total: float = sum(map(mul, a, b))
    return total


def minus(a: Floats, factor: float, b: Floats) -> list[float]:
    """The vector a - factor * b."""
    return [x - factor * y for x, y in zip(a, b)]


def normalized(vector: Floats) -> Floats:
    length = hypot(*vector)
    return [x / length for x in vector]


def perpendicular(vector: Floats, directions: list[Floats]) -> Floats:
    """The vector without its parts along these unit vectors, which must be orthogonal."""
    for direction in 2 * directions:  # Twice, so that rounding leaves no trace of them.
        vector = minus(vector, dot(vector, direction), direction)
    return vector


# == Cluster statistics =================================================================
#
# The figures that tell what sets each cluster apart, and how well the clusters match known classes.
# Uses: The plain loops; Results; Tables: options and layout; Tables: the Table.

MAX_EXAMPLES = 3  # This many columns are named for a cluster or a component, and this many rows.
MIN_RAND_INDEX = 0.1  # Under this adjusted Rand index, classes that were guessed are not shown.


def contrasts_of(result: Clustering) -> dict[int, Floats]:
    """By id, each cluster's contrast in each column.

    A contrast is the cluster's mean less the mean of the other rows, in standard deviations.
    """
    data = result.data
    usual = [  # A deviation under 1e-13 of the mean is only rounding, and gives no contrast.
        (mean, spread / sqrt(data.n - 1) if spread > 1e-13 * abs(mean) * sqrt(data.n) else inf)
        for mean, spread in zip(data.mean, data.spreads)
    ]
    return {
        j: [
            (x - mean) / deviation * data.n / (data.n - len(rows))
            for x, (mean, deviation) in zip(result.means[j], usual)
        ]
        for j, rows in result.members.items()
        if len(rows) < data.n
    }


def largest_magnitudes(values: Floats) -> Rows:
    """The positions of the few values farthest from 0, the earliest among nearly equal ones."""
    return sorted(range(len(values)), key=lambda t: -round(abs(values[t]), 6))[:MAX_EXAMPLES]


def central_rows(result: Clustering, number: int) -> dict[int, Rows]:
    """By id, this number of the rows nearest to each center, the earliest among equals."""
    from heapq import nsmallest

    def exact_distance(row: int) -> float:
        return squared_distance(tuple([xs[row] for xs in columns]), centers[result.point_ids[row]])

    columns = result.data.columns
    centers, distances = result.scaled_centers, result.point_distances()
    central: dict[int, Rows] = {}
    for j, rows in result.members.items():
        limit = nsmallest(number, map(distances.__getitem__, rows))[-1] * TIE_FACTOR
        near = [row for row in rows if distances[row] <= limit]
        # Over 100 rows are this near only if they are copies, and then the first ones win.
        central[j] = sorted(near[:100], key=exact_distance)[:number]
    return central


class ClassCounts:
    """How many rows each class has in each cluster, and in all; and how many each cluster has."""

    def __init__(self, labels: Cells, ids: Ids):
        from collections import Counter

        self.by_both = Counter(zip(labels, ids))
        self.by_class: Counter[str] = Counter()
        self.by_cluster: Counter[int] = Counter()
        for (label, j), size in self.by_both.items():
            self.by_class[label] += size
            self.by_cluster[j] += size

    def commonest_in(self, j: int) -> str:
        """The class that has the most rows in cluster j, the earliest there among equals."""
        sizes = {label: size for (label, own), size in self.by_both.items() if own == j}
        return max(sizes, key=sizes.__getitem__)

    def adjusted_rand(self) -> float:
        """Hubert and Arabie's index (1985) of how well the clusters match two or more classes."""

        def pairs_in(sizes: Iterable[int]) -> int:
            """Twice the number of pairs of rows that are in the same group."""
            return sum(size * (size - 1) for size in sizes)

        both = pairs_in(self.by_both.values())
        a, b = pairs_in(self.by_class.values()), pairs_in(self.by_cluster.values())
        everyone = pairs_in([sum(self.by_cluster.values())])
        return 2 * (both * everyone - a * b) / ((a + b) * everyone - 2 * a * b)


def classes_to_show(result: Clustering) -> ClassCounts | None:
    """The classes' counts, if the user named their column or if they match the clusters."""
    data = result.data
    if not data.classes:
        return None
    counts = ClassCounts(data.classes, result.point_ids)
    is_asked_for = isinstance(data, Table) and bool(data.source.options.label)
    return counts if is_asked_for or counts.adjusted_rand() >= MIN_RAND_INDEX else None


# == Ids, table and report ==============================================================
#
# The three outputs that programs read.
# Uses: Results; Tables: cell types; Tables: column names; Tables: options and layout;
# Tables: lines and rows; Tables: separator and header; Tables: the Table.

FORMULA_STARTS = ("=", "+", "-", "@")  # A spreadsheet takes text that starts so for a formula.


def id_cells(table: Table, ids: Ids) -> Iterator[str]:
    """Each of the file's rows' ids as text, with NA for a row that was skipped."""
    words = {j: str(j) for j in range(NOISE, max(ids, default=0) + 1)} | {None: "NA"}
    return map(words.__getitem__, table.by_source_row(ids))


def report(result: Partition) -> Text:
    """The second assignment's format. Every number reads back exactly."""
    data = result.data
    yield (
        f"% {data.d} dimensions\n% {data.n} points\n% {result.k} clusters/centroids\n"
        f"% {result.wcss!r} within-cluster sum of squares\n"
    )
    rows = chain(zip(count(), *zip(*result.centers)), zip(result.point_ids, *data.values))
    yield "".join(map(("%d" + " %r" * data.d + "\n").__mod__, rows))


def table_with_ids(table: Table, ids: Ids) -> Text:
    """The file's rows with a last column of ids, under a header. It reads back as the file does."""
    layout = table.layout
    separator = layout.separator.strip(" ") or ","
    names = layout.names if layout.has_header else made_up_names(table)
    coordinates = set(table.coordinates)
    clusters = id_cells(table, ids)
    if isinstance(table.source.content, File) and table.source.content.has_byte_order_mark:
        yield decoded(BYTE_ORDER_MARK)
    yield separator.join(as_text([*names, new_name(names)])) + "\n"
    for batch in table.batches():
        fields = list(batch)
        if layout.form == LABELED:
            fields[0] = ["'" + cell if is_fraction(cell) else cell for cell in fields[0]]
        for f, cells in enumerate(fields):
            fields[f] = quoted(cells, separator) if f in coordinates else as_text(cells)
        yield "\n".join(map(separator.join, zip(*fields, clusters))) + "\n"


def made_up_names(table: Table) -> Cells:
    """A header for a file that has none. Under these names, each field keeps its role."""
    names = ["id"] + [f"column {f + 1}" for f in range(1, table.layout.width)]
    for f in table.coordinates:
        name = table.layout.names[f] if table.layout.names else ""  # It is a word of a remark.
        is_safe = name and not (names_a_key(name) or names_a_class(name) or names_a_date(name))
        names[f] = name if is_safe else f"x{f + 1}"
    if table.label is not None:
        names[table.label] = "label"
    return names


def new_name(names: Cells) -> str:
    """The first of cluster, cluster2, cluster3... that no column has."""
    taken = {name.lower() for name in names}
    choices = chain(["cluster"], (f"cluster{number}" for number in count(2)))
    return next(name for name in choices if name not in taken)


def as_text(cells: Cells) -> Cells:
    """The cells, written so that they stay text, both in a spreadsheet and for our reader.

    What would be a formula gets an apostrophe. A cell that holds a separator of any kind is quoted,
    since a spreadsheet may split at all of them, and so is one that could start a comment.
    """
    letters = "".join(cells)
    if any(start in letters for start in FORMULA_STARTS):
        cells = [
            "'" + cell if cell.lstrip().startswith(FORMULA_STARTS) and is_text(cell) else cell
            for cell in cells
        ]
    return quoted(cells, SEPARATORS.replace(" ", "") + COMMENT_MARKS)


def quoted(cells: Cells, signs: str) -> Cells:
    """The cells, in quotes if they hold any of these signs, a quote or a line end."""

    def needs_quotes(text: str) -> bool:
        return any(map(text.__contains__, signs + '"\n'))

    if not needs_quotes("".join(cells)):
        return cells
    return ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]


# == The summary ========================================================================
#
# The output that people read, and the notes and cautions for standard error. To add a line to the
# top of the summary, add an entry in what_was_found().
# Uses: Starts and restarts; Silhouettes; Choosing the method and k; Results;
# Tables: options and layout; Tables: the Table; Cluster statistics.

PAGE_WIDTH = 80
NAME_WIDTH = 18  # The room for the names of the summary's first lines. A longer name widens it.
MAX_CLASSES = 30  # The table of classes shows at most this many, the largest.
MIN_CONTRAST = 0.2  # A column sets a cluster apart if it differs by this many standard deviations.
DOMINANT_SHARE = 0.99  # If one or two columns have this share of the variance, there is a caution.


def summary_of(result: Clustering, reword: Callable[[str], str] = str) -> str:
    """Plain text for people: what was read, done and found. Its advice goes through reword()."""
    facts = result.data.facts() | what_was_found(result, reword)
    indent = max(NAME_WIDTH, 1 + max(map(len, facts)))
    parts = [
        "".join([wrapped(name, printable(fact), indent) for name, fact in facts.items() if fact]),
        choice_table(result.choice) if result.choice else "",
        cluster_table(result),
        cluster_descriptions(result),
        class_table(result),
    ]
    return "\n".join(filter(None, parts))


def what_was_found(result: Clustering, reword: Callable[[str], str]) -> Facts:
    """The summary's lines on the method and its result. One that is empty is not shown."""
    facts = {"Method": method_of(result)}
    if isinstance(result, KMeansResult):
        facts["Passes"] = str(result.passes)
        if (runs := result.starts.restarts) > 1:
            facts["Restarts"] = f"{result.reached} of {runs} reached the best WCSS"
        else:
            facts["Restarts"] = reword("none; --restarts 10 often finds a lower WCSS")
    facts["Chosen"] = choice_in_words(result)
    if result.choice and result.choice.gaps:
        facts["Tibshirani's rule"] = f"one standard error gives k = {result.choice.tibshirani()}"
    facts["Clusters"] = str(result.k)
    facts["Empty"] = ", ".join([str(j) for j in range(result.k) if j not in result.members])
    if isinstance(result, MedoidsResult):
        facts["Distance"] = f"{result.distance:.10g} in all"
    if isinstance(result, DbscanResult):
        facts["Noise"] = count_phrase(result.point_ids.count(NOISE), "row")
    else:
        facts["WCSS"] = f"{result.wcss:.10g}"
        if total := hypot(*result.data.spreads) ** 2:
            explained = max(0, 1 - result.wcss / total)
            facts["Explained"] = f"{explained:.2%} of the total sum of squares"
    if scores := result.silhouettes:
        figure = f"{scores.mean:.2f}, from a sample" if scores.is_sampled else f"{scores.mean:.6f}"
        if isinstance(result, DbscanResult):
            figure += ", without the noise"
        facts["Silhouette"] = f"{figure} (1 is far apart, 0 is touching)"
    facts["Caution"] = variance_caution(result.data, reword)
    if isinstance(result, KMeansResult) and (cause := huge_constant_in(result.data)):
        facts["Caution"] = cause
    return facts


def method_of(result: Clustering) -> str:
    """The method, with what is needed to repeat it."""
    if isinstance(result, KMeansResult) and result.starts.is_random:
        return f"k-means from {result.starts.init}, seed {result.starts.seed}"
    if isinstance(result, DbscanResult):
        return f"DBSCAN, EPS {result.eps:.15g}, MinPts {result.min_pts}"
    return result.method


def choice_in_words(result: Clustering) -> str:
    """Which k was chosen and how, and any reason to doubt it."""
    choice = result.choice
    if choice is None:
        return ""
    by = {"gap": "largest gap", "elbow": "elbow", "silhouette": "highest silhouette"}[choice.rule]
    words = f"k = {result.k}, by the {by}"
    if choice.rule == "elbow" and max(choice.bends()) < CLEAR_BEND:
        words += "; there is no clear elbow, so the data may have no such clusters"
    if result.k == choice.most:
        words += "; that is the limit K, so try a larger one"
    return words


def variance_caution(data: Dataset, reword: Callable[[str], str] = str) -> str:
    """A caution, if one or two unscaled columns decide the clusters."""
    if data.scaling and data.scaling.kind:
        return ""
    total = hypot(*data.spreads)
    widest = sorted(range(data.d), key=data.spreads.__getitem__, reverse=True)
    for some in (widest[:1], widest[:2]):
        share = (hypot(*[data.spreads[t] for t in some]) / total) ** 2 if total else 0
        if share > DOMINANT_SHARE and len(some) < data.d:
            names = " and ".join([printable(data.name(t), 40) for t in some])
            advice = "give --standardize to weigh all alike, or --exclude to leave out a key"
            return (
                f"{names} {'hold' if len(some) > 1 else 'holds'} over {DOMINANT_SHARE:.0%} of the "
                f"variance, so the rest hardly counts; {reword(advice)}"
            )
    return ""


def note_on(table: Table) -> str:
    """The choices that reading made, in one line. For the two assignments' forms it is empty."""
    if table.labels_are_fractions:
        return "the first column is taken as labels; if it is a coordinate, give --label none"
    return table.facts_in_one_line() if table.is_table() else ""


def choice_table(choice: Choice) -> str:
    """A row for each k that was tried."""
    scores = [score_text(each, each.mean) if each else "" for each in choice.silhouettes]
    columns = [
        ("k", [str(k + 1) for k in range(len(choice.wcss))]),
        ("WCSS", with_equal_decimals(choice.wcss)),
        ("silhouette", scores),
        ("gap", [f"{x:.4f}" for x in choice.gaps]),
        ("standard error", [f"{x:.4f}" for x in choice.errors]),
    ]
    return format_columns(columns)


def cluster_table(result: Clustering) -> str:
    """A row for each cluster, one for any noise, and one for all the data."""
    data = result.data
    sizes = [len(result.members.get(j, ())) for j in range(result.k)]
    noise = [data.n - sum(sizes)] if sum(sizes) < data.n else []
    sizes += [*noise, data.n]
    columns = [
        ("cluster", [*map(str, range(result.k)), *["noise"] * len(noise), "all"]),
        ("size", list(map(str, sizes))),
        ("share", [f"{size / data.n:.1%}" for size in sizes]),
    ]
    if scores := result.silhouettes:
        texts = {j: score_text(scores, score) for j, score in scores.by_cluster.items()}
        below = ["", ""] if noise else [score_text(scores, scores.mean)]  # Noise has none.
        columns.append(("silhouette", [texts.get(j, "") for j in range(result.k)] + below))
    heading = "Each cluster and its mean, in the data's own units:\n"
    if isinstance(result, MedoidsResult):
        heading = "Each cluster and its medoid, and the mean of all, in the data's own units:\n"
        columns.append(("medoid row", [*(str(data.index[row]) for row in result.medoids), ""]))
    if data.scaling and data.scaling.takes_logs:
        heading += "(Means are geometric: taken on log(1 + x), and converted back.)\n"
        overall = data.scaling.in_source_units(data.mean)
    else:
        overall = tuple(map(mean_of, data.values)) if data.scaling else data.mean
    for t, values in enumerate(zip(*result.centers, overall)):
        *cells, of_all = with_equal_decimals(values)
        columns.append((data.name(t), [*cells, *[""] * len(noise), of_all]))
    return heading + format_columns(columns)


def score_text(scores: Silhouettes, score: float) -> str:
    return f"{score:.2f}" if scores.is_sampled else f"{score:.3f}"


def cluster_descriptions(result: Clustering) -> str:
    """A line for each cluster: the columns that set it apart, and its most typical rows."""
    data = result.data
    contrasts, centers = contrasts_of(result), result.scaled_centers
    examples: dict[int, Rows]
    if isinstance(result, MedoidsResult):
        kind, examples = "medoid", {j: [row] for j, row in enumerate(result.medoid_rows)}
    else:
        kind, examples = "most central", central_rows(result, MAX_EXAMPLES)
    lines = ["What sets each apart, in standard deviations above or below the other rows:\n"]
    for j in sorted(result.members):
        traits = traits_in_words(data, contrasts.get(j, []), centers[j])
        rows = f"{kind}: {rows_in_words(data, examples[j])}"
        line = wrapped(f"{j:9}", f"{traits}; {rows}", 11)
        if line.count("\n") > 1:
            line = wrapped(f"{j:9}", f"{traits};", 11) + wrapped("", rows, 11)
        lines.append(line)
    return "".join(lines) if result.members else ""


def traits_in_words(data: Dataset, contrasts: Floats, center: Point) -> str:
    """The columns with the largest contrasts, such as "high Milk (+1.5), low Fresh (-0.4)".

    A medoid can be low where its cluster's mean is high. Such a column is left out, as the table
    of clusters would contradict it.
    """
    offsets = map(sub, center, data.mean)
    contrasts = [x if x * offset > 0 else 0 for x, offset in zip(contrasts, offsets)]
    traits = []
    for t in largest_magnitudes(contrasts):
        if abs(contrasts[t]) >= MIN_CONTRAST:
            level = "high" if contrasts[t] > 0 else "low"
            traits.append(f"{level} {printable(data.name(t), 30)} ({contrasts[t]:+.1f})")
    return ", ".join(traits) or "no column stands out"


def rows_in_words(data: Dataset, rows: Rows) -> str:
    """Some rows by name or, if they have none, as the source's index has them."""
    if names := data.row_names:
        return ", ".join([printable(names[row], 30) for row in rows])
    numbers = ", ".join([str(data.index[data.kept[row]]) for row in rows])
    return f"rows {numbers}" if len(rows) > 1 else f"row {numbers}"


def class_table(result: Clustering) -> str:
    """The Rand index and the table of any classes_to_show()."""
    counts = classes_to_show(result)
    if counts is None:
        return ""
    classes, index = counts.by_class, counts.adjusted_rand()
    clusters = sorted(counts.by_cluster, key=lambda j: j % (result.k + 1))  # Noise comes last.
    columns = [("cluster", ["noise" if j == NOISE else str(j) for j in clusters])]
    for label in sorted(dict(classes.most_common(MAX_CLASSES))):
        columns.append((label, [str(counts.by_both[label, j]) for j in clusters]))
    cut = "; the largest" if len(classes) > MAX_CLASSES else ""
    heading = f"Adjusted Rand index {index:.4f}, against {len(classes)} classes{cut}"
    return f"{heading}:\n\n{format_columns(columns)}"


def wrapped(head: str, text: str, indent: int) -> str:
    """The head, and after it the text from the indent on, in lines that fit the page."""
    from textwrap import fill

    line = head.ljust(indent) + text
    return fill(line, PAGE_WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False) + "\n"


def with_equal_decimals(values: Floats) -> list[str]:
    """The values as text, all with enough decimals for five digits of their range.

    Zeros that all of them end in are dropped.
    """
    largest = max(map(abs, values))
    if largest >= 1e16 or 0 < largest < 1e-5:
        return [f"{x:.5e}" for x in values]
    extent = max(max(values) - min(values), largest / 1e4) or 1
    smallest = min([abs(x) for x in values if abs(x) > extent / 1e7], default=1)
    decimals = max(0, 4 - floor(log10(extent)), 2 - floor(log10(smallest)))
    while decimals > 0 and all(f"{x:.{decimals}f}".endswith("0") for x in values):
        decimals -= 1
    # Adding 0.0 turns -0 into 0.
    return [f"{round(x, decimals) + 0.0:.{decimals}f}" for x in values]


def format_columns(columns: Sequence[tuple[str, Cells]]) -> str:
    """Lay out named columns of cells as a table, leaving out any that has no cells.

    Columns that would pass the page's edge go on in another table below, beside the first column.
    """
    padded = []
    for name, cells in columns:
        if cells:
            cells = [printable(name, 24), *cells]
            width = max(map(len, cells)) + 2
            padded.append([cell.rjust(width) for cell in cells])
    first, *others = padded
    pages = [first]
    for column in others:
        if len(pages[-1][0]) + len(column[0]) > PAGE_WIDTH:
            pages.append(first)
        pages[-1] = list(map(add, pages[-1], column))
    return "\n".join(["".join([line.rstrip() + "\n" for line in page]) for page in pages])


# == SVG canvas =========================================================================
#
# Text, lines, markers and axes; nothing here knows of clusters. It uses only what browsers, librsvg
# and Qt all draw alike: no style sheet, and no path of length 0.

LINE_COLOR = "#333"
MARKERS_PER_PATH = 500  # Qt cuts a much longer path short.
LETTER_WIDTHS = {  # In ems, for the widest of the usual sans-serif fonts. Other letters have 0.64.
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ+=<>&#", 0.76),
    **dict.fromkeys("IJfijlrt .,:;'()[]-", 0.38),
    **dict.fromkeys("MWmw%@", 0.98),
}
# Markers of radius r, as paths from their middles: a disc, a square, two triangles and a diamond.
SHAPES = (
    "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0z",
    "m-{r}-{r}h{d}v{d}h-{d}z",
    "m0-{big}l{big} {d}h-{wide}z",
    "m0-{big}l{big} {big}-{big} {big}-{big}-{big}z",
    "m0 {big}l{big}-{d}h-{wide}z",
)


class Box:
    """A rectangle. y grows downward."""

    def __init__(self, left: float, top: float, width: float, height: float):
        self.left = left
        self.top = top
        self.right = left + width
        self.bottom = top + height

    def meets(self, other: Box) -> bool:
        is_across = self.left < other.right and other.left < self.right
        return is_across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: Box) -> bool:
        is_across = self.left <= other.left and other.right <= self.right
        return is_across and self.top <= other.top and other.bottom <= self.bottom


def text_width(words: str, size: float = 12) -> float:
    """About how wide a text is drawn, erring on the wide side."""
    return size * sum(LETTER_WIDTHS.get(c, 0.64 if c < "\u1100" else 1) for c in words)


def escaped(words: str) -> str:
    from html import escape

    return escape(words, quote=False)


class Picture:
    """An SVG. A notebook shows it, str() gives its text, and save() writes it."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.extent = Box(0, 0, 0, 0)  # It encloses all that is drawn, and sets the size.

    def __str__(self) -> str:
        left, top = floor(self.extent.left) - 16, floor(self.extent.top) - 16
        width, height = ceil(self.extent.right) + 16 - left, ceil(self.extent.bottom) + 16 - top
        size = f'width="{width}" height="{height}"'
        opening = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
            f'<rect {size} fill="#fff"/>',
            f'<g transform="translate({-left} {-top})" font-family="sans-serif">',
        ]
        return "\n".join([*opening, *self.parts, "</g></svg>\n"])

    def _repr_svg_(self) -> str:
        return str(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the SVG. An earlier file keeps its mode and links, and outlasts a failed write."""
        from shutil import copyfile, copymode

        target = os.path.realpath(path)
        part = f"{target}.{os.getpid()}"
        try:
            with open(part, "wb") as file:
                if os.path.isfile(target):
                    copymode(target, part)
                file.write(str(self).encode())
            if os.path.isfile(target) and os.stat(target).st_nlink > 1:
                copyfile(part, target)  # A rename would part it from its hard links.
            else:
                os.replace(part, target)
        finally:
            if os.path.exists(part):
                os.remove(part)

    def cover(self, box: Box) -> None:
        """Enlarge the picture, if need be, to hold the box."""
        extent = self.extent
        extent.left, extent.right = min(extent.left, box.left), max(extent.right, box.right)
        extent.top, extent.bottom = min(extent.top, box.top), max(extent.bottom, box.bottom)

    def text(
        self,
        x: float,
        y: float,
        words: str,
        anchor: str = "start",
        size: int = 12,
        *,
        bold: bool = False,
        upright: bool = False,
        color: str = "#000",
    ) -> None:
        """Write words with their start, middle or end at x, and the middle of their height at y."""
        words = printable(words, 130)
        width = text_width(words, size * 1.12 if bold else size)
        before = {"start": 0, "middle": width / 2, "end": width}[anchor]
        if upright:
            self.cover(Box(x - size / 2, y + before - width, size, width))
            place = f'transform="translate({x + 0.35 * size:.1f} {y:.1f}) rotate(-90)"'
        else:
            self.cover(Box(x - before, y - size / 2, width, size))
            place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}"'
        style = f'font-size="{size}" text-anchor="{anchor}" fill="{color}"'
        weight = ' font-weight="bold"' if bold else ""
        self.parts.append(f"<text {place} {style}{weight}>{escaped(words)}</text>")

    def line(
        self,
        places: Iterable[Place],
        color: str = LINE_COLOR,
        width: float = 1,
        dashed: bool = False,
    ) -> None:
        steps = "L".join([f"{x:.1f} {y:.1f}" for x, y in places])
        style = f'fill="none" stroke="{color}" stroke-width="{width}"'
        dashes = ' stroke-dasharray="5 4"' if dashed else ""
        self.parts.append(f'<path d="M{steps}" {style}{dashes}/>')

    def rectangle(self, box: Box, fill: str = "none", edge: str = LINE_COLOR) -> None:
        self.cover(box)
        size = f'width="{box.right - box.left:.1f}" height="{box.bottom - box.top:.1f}"'
        place = f'x="{box.left:.1f}" y="{box.top:.1f}"'
        self.parts.append(f'<rect {place} {size} fill="{fill}" stroke="{edge}"/>')

    def marks(
        self, marker: Marker, places: Iterable[Place], radius: float = 4, tip: str = ""
    ) -> None:
        """Draw the marker at each place. The tip is shown when one of them is pointed at."""
        color, shape = marker
        big = round(1.3 * radius, 1)
        outline = SHAPES[shape].format(r=radius, d=2 * radius, big=big, wide=2 * big)
        steps = [f"M{x:.1f} {y:.1f}{outline}" for x, y in places]
        title = f"<title>{escaped(printable(tip, 130))}</title>" if tip else ""
        for i in range(0, len(steps), MARKERS_PER_PATH):
            some = "".join(steps[i : i + MARKERS_PER_PATH])
            self.parts.append(f'<path d="{some}" fill="{color}">{title}</path>')

    def ring(self, x: float, y: float) -> None:
        """Draw a ring that shows on any color, and does not hide what is inside it."""
        circle = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="7.5" fill="none"'
        self.parts.append(f'{circle} stroke="#fff" stroke-width="3.5"/>')
        self.parts.append(f'{circle} stroke="#000" stroke-width="1.5"/>')

    def heading(self, title: str, subtitle: str) -> None:
        self.text(0, 0, title, size=16, bold=True)
        self.text(0, 22, subtitle, color="#555")

    def next_top(self) -> float:
        """Where a panel can start, below all the others and with room for its own heading."""
        return self.extent.bottom + 48


class Axis:
    """Maps a range of values to pixels. Its name is a list of lines, which may be empty."""

    def __init__(self, values: Floats, name: Cells = (), is_whole: bool = False):
        low, high = min(values), max(values)
        self.middle = (low + high) / 2
        self.span = 1.1 * max(high - low, abs(high) / 1e10, 1e-300) if low < high else abs(low) + 1
        self.name = name
        self.is_whole = is_whole
        self.start = self.length = 0.0  # In pixels, once it is in a Panel.

    def at(self, value: float) -> float:
        """The pixel of a value."""
        return self.start + (0.5 + (value - self.middle) / self.span) * self.length

    def ticks(self, room: Callable[[str], float]) -> dict[str, float]:
        """The pixel of each tick, by its text. An axis without a name has no ticks.

        They are at round values, as close together as room(text) allows.
        """
        low = self.middle - self.span / 2
        high = low + self.span
        power = 10.0 ** floor(log10(self.span) - 1)
        ticks: dict[str, float] = {}
        for step in [m * power for m in (1, 2, 5, 10, 20, 50) if self.name]:
            values = [m * step for m in range(ceil(low / step), floor(high / step) + 1)]
            ticks = {f"{x:.13g}": self.at(x) for x in values if x % 1 == 0 or not self.is_whole}
            if max(map(room, ticks), default=0) < abs(step / self.span * self.length):
                break
        return ticks


class Panel:
    """A frame with two axes. Making one draws it."""

    def __init__(self, picture: Picture, box: Box, x: Axis, y: Axis):
        self.box, self.x, self.y = box, x, y
        x.start, x.length = box.left, box.right - box.left
        y.start, y.length = box.bottom, box.top - box.bottom
        picture.rectangle(box)
        for words, at in x.ticks(lambda words: text_width(words, 11) + 24).items():
            picture.line([(at, box.bottom), (at, box.bottom + 5)])
            picture.text(at, box.bottom + 14, words, "middle", 11)
        for i, words in enumerate(x.name):
            picture.text(x.at(x.middle), box.bottom + 34 + 16 * i, words, "middle")
        ticks = y.ticks(lambda _: 32)
        for words, at in ticks.items():
            picture.line([(box.left, at), (box.left - 5, at)])
            picture.text(box.left - 8, at, words, "end", 11)
        edge = box.left - 22 - max([text_width(words, 11) for words in ticks], default=0)
        for i, words in enumerate(reversed(y.name)):
            picture.text(edge - 16 * i, y.at(y.middle), words, "middle", upright=True)

    def at(self, x: float, y: float) -> Place:
        return self.x.at(x), self.y.at(y)


class Captions:
    """Writes captions beside places in a frame, so that none covers another or a reserved spot."""

    def __init__(self, picture: Picture, frame: Box):
        self.picture = picture
        self.frame = frame
        self.taken: list[Box] = []

    def reserve(self, place: Place, radius: float) -> None:
        self.taken.append(Box(place[0] - radius, place[1] - radius, 2 * radius, 2 * radius))

    def add(self, place: Place, words: str, is_badge: bool = False) -> None:
        """Write the words as near to the place as there is room, with a line to it if that is far.

        A badge is bold, and has a border.
        """
        size = 12 if is_badge else 10
        width, height = text_width(words, size) + 2, size + 1
        if is_badge:
            width, height = width + 8, height + 3
        for tip, box in boxes_around(place, width, height):
            if self.frame.holds(box) and not any(map(box.meets, self.taken)):
                self.taken.append(box)
                if dist(place, tip) > 14:
                    self.picture.line([place, tip], "#888", 0.5)
                if is_badge:
                    self.picture.rectangle(box, "#fff")
                x, y = box.left + width / 2, box.top + height / 2
                self.picture.text(x, y, words, "middle", size, bold=is_badge)
                return


def boxes_around(place: Place, width: float, height: float) -> Iterator[tuple[Place, Box]]:
    """Where a caption could go, the nearest first: each box, after its point nearest the place."""
    x, y = place
    yield place, Box(x - width / 2, y - height / 2, width, height)
    for reach in range(6, 260, 7):
        # The directions are in sixteenths of a turn, the sideways ones first.
        for turn in (0, 8, 12, 4, 14, 2, 10, 6, 15, 1, 9, 7, 13, 3, 11, 5):
            across, down = cos(turn * tau / 16), sin(turn * tau / 16)
            tip = x + reach * across, y + reach * down
            left = tip[0] - width * min(1, max(0, 0.5 - across))
            top = tip[1] - height * min(1, max(0, 0.5 - down))
            yield tip, Box(left, top, width, height)


# == Plots ==============================================================================
#
# A result as a Picture: its points and their legend, and below them any further panels.
# Uses: Ward; Silhouettes; Choosing the method and k; Results; Principal components;
# Cluster statistics; The summary; SVG canvas.

# Okabe and Ito's colors for color-blind readers, without the yellow, which fades on white.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
MARKERS = [(COLORS[i % 7], i % len(SHAPES)) for i in range(7 * len(SHAPES))]  # No two are alike.
NOISE_MARKER = ("#c4c4c4", 0)
PANEL_WIDTH = 600  # In pixels.
MAX_DRAWN_POINTS = 10_000  # More points than this would only hide each other.
MAX_TOOLTIPS = 1000  # Up to this many rows, each shows its name when it is pointed at.
MAX_NAMED_ROWS = 60  # Up to this many rows, each has its name written beside it.
MAX_MARKED_CENTERS = 60  # Only this many clusters, the largest, have their centers marked.
MAX_DENDROGRAM_LEAVES = 60  # A larger dendrogram is cut to its top merges.
MAX_LEGEND_CLUSTERS = 24  # This many clusters, the largest, are in the legend and in the profile.
MAX_PROFILE_COLUMNS = 12  # The profile shows at most this many columns, the most telling.
EQUAL_UNITS_RATIO = 8  # Two axes have equal units if their ranges differ by less than this factor.
TOUCHING_PIXELS = 16  # Clusters that come this near each other must not look alike.


def picture_of(result: Clustering) -> Picture:
    """The clusters and their legend; then any profile, curves and dendrogram."""
    data = result.data
    members = result.members
    largest = sorted(members, key=lambda j: -len(members[j]))
    listed = sorted(largest[:MAX_LEGEND_CLUSTERS])
    rows = rows_to_draw(result, largest)
    picture = Picture()
    title = f"{method_of(result)}: {count_phrase(result.k, 'cluster')}"
    size = count_phrase(data.n, "row")
    if len(rows) < data.n:
        size += f", thinned to {len(rows):,}"
    picture.heading(
        f"{printable(data.title, 50)}, by {title}" if data.title else title,
        "; ".join(filter(None, [size, count_phrase(data.d, "column"), data.scaling_in_words()])),
    )
    scatter = Scatter(picture, result, rows)
    markers = choose_markers(scatter, largest)
    scatter.draw_points(markers)
    scatter.draw_captions(largest[:MAX_MARKED_CENTERS], listed)
    draw_legend(picture, result, listed, markers, scatter.panel.box)
    if data.d > 2 and (contrasts := contrasts_of(result)):
        draw_profile(picture, data, {j: contrasts[j] for j in listed}, markers)
    if result.choice:
        draw_curves(picture, result, result.choice)
    if isinstance(result, WardResult) and result.merges:
        draw_dendrogram(picture, result, markers)
    return picture


def rows_to_draw(result: Clustering, largest: Ids) -> Rows:
    """All the rows, or a sample with a few more from each cluster, so that none goes missing."""
    rows = set(sample_of(range(result.data.n), MAX_DRAWN_POINTS))
    for j in largest[:300]:  # This adds at most 900 rows, a tenth of the sample.
        rows.update(result.members[j][:3])
    if isinstance(result, MedoidsResult):
        rows.update(result.medoid_rows)
    return sorted(rows)


class Scatter:
    """The main panel: some rows on a strip, on their two columns, or on principal components."""

    def __init__(self, picture: Picture, result: Clustering, rows: Rows):
        self.picture = picture
        self.result = result
        self.rows = rows
        data = result.data
        self.components = components(data) if data.d > 2 else []
        self.origin = data.mean
        xs, ys = zip(*map(self._projected, points_at(data.columns, rows)))
        if data.d == 1:
            # Steps of the golden ratio spread the points evenly across the strip.
            ys = tuple([row * 0.618034 % 1 for row in rows])
        x, y = Axis(xs, self._name(0)), Axis(ys if data.d > 1 else [0, 1], self._name(1))
        height = PANEL_WIDTH * 0.75 if data.d > 1 else PANEL_WIDTH * 0.35
        is_scaled = data.d == 2 and data.scaling is not None and data.scaling.kind != ""
        are_alike = 1 / EQUAL_UNITS_RATIO < y.span / x.span < EQUAL_UNITS_RATIO
        if data.d > 1 and are_alike and not is_scaled:
            height = min(PANEL_WIDTH, max(PANEL_WIDTH * 0.65, PANEL_WIDTH * y.span / x.span))
            per_pixel = max(x.span / PANEL_WIDTH, y.span / height)
            x.span, y.span = per_pixel * PANEL_WIDTH, per_pixel * height
        self.panel = Panel(picture, Box(0, 44, PANEL_WIDTH, height), x, y)
        self.places = dict(zip(rows, map(self.panel.at, xs, ys)))

    def _projected(self, point: Point) -> Place:
        """A point's x and y in the panel. Two columns keep their logarithms, but no scaling."""
        if self.components:
            offset = list(map(sub, point, self.origin))
            return dot(offset, self.components[0].weights), dot(offset, self.components[1].weights)
        if scaling := self.result.data.scaling:
            point = scaling.unscaled(point)
        return point[0], point[1] if len(point) > 1 else 0.5

    def _name(self, t: int) -> Cells:
        """The name of axis t: a column's, or a component's share and its heaviest columns."""
        data = self.result.data
        if self.components:
            weights = self.components[t].weights
            heaviest = largest_magnitudes(weights)
            words = [
                f"{'more' if weights[i] > 0 else 'less'} {printable(data.name(i), 18)}"
                for i in heaviest
                if abs(weights[i]) > weights[heaviest[0]] / 2
            ]
            share = f"component {t + 1}: {self.components[t].share:.2%} of the variance"
            return [share, ", ".join(words)] if words else [share]
        if t == data.d:
            return []
        name = printable(data.name(t), 50)
        return [f"log(1 + {name})" if data.scaling and data.scaling.takes_logs else name]

    def draw_points(self, markers: dict[int, Marker]) -> None:
        """Draw the noise first and the smallest clusters last, so that those are on top."""
        data, ids = self.result.data, self.result.point_ids
        radius = 4 if len(self.rows) <= 200 else 2.8 if len(self.rows) <= MAX_TOOLTIPS else 1.6
        order = dict(zip(markers, count()))
        rows = sorted(self.rows, key=lambda row: order[ids[row]])
        if data.n > MAX_TOOLTIPS:
            for marker, own in members_of([markers[ids[row]] for row in rows]).items():
                self.picture.marks(marker, [self.places[rows[i]] for i in own], radius)
            return
        classes = data.classes
        for row in rows:
            name = rows_in_words(data, [row]) + (f", {classes[row]}" if classes else "")
            cluster = "noise" if ids[row] == NOISE else f"cluster {ids[row]}"
            self.picture.marks(markers[ids[row]], [self.places[row]], radius, f"{name}: {cluster}")

    def draw_captions(self, marked: Ids, listed: Ids) -> None:
        """Draw the marked clusters' centers, the listed clusters' ids, and the names if few."""
        result = self.result
        captions = Captions(self.picture, self.panel.box)
        anchors = {}
        for j in marked:
            if isinstance(result, Partition):
                anchors[j] = self._center(j)
                self.picture.ring(*anchors[j])
                captions.reserve(anchors[j], 9)
                continue
            # One of DBSCAN's clusters need not hold its mean, so its id goes where it is densest.
            own = [self.places[row] for row in result.members[j] if row in self.places]
            squares = members_of([(x // TOUCHING_PIXELS, y // TOUCHING_PIXELS) for x, y in own])
            xs, ys = zip(*[own[i] for i in max(squares.values(), key=len)])
            anchors[j] = mean_of(xs), mean_of(ys)
            if len(squares) < 10:  # The id would hide much of so small a cluster.
                captions.reserve(anchors[j], 9)
        if result.data.n <= MAX_NAMED_ROWS:
            for place in self.places.values():
                captions.reserve(place, 5)
        for j in listed:
            captions.add(anchors[j], str(j), is_badge=True)
        if result.data.n <= MAX_NAMED_ROWS:
            for row, name in enumerate(result.data.row_names):
                captions.add(self.places[row], printable(name, 20))

    def _center(self, j: int) -> Place:
        if isinstance(self.result, MedoidsResult):
            return self.places[self.result.medoid_rows[j]]
        return self.panel.at(*self._projected(self.result.means[j]))


def choose_markers(scatter: Scatter, largest: Ids) -> dict[int, Marker]:
    """A marker for each id, unlike those of the clusters nearby. Larger clusters choose first."""
    markers = {NOISE: NOISE_MARKER}
    if scatter.result.k <= len(COLORS):
        return markers | {j: MARKERS[j] for j in largest}
    touching = MarkerGrid(scatter, TOUCHING_PIXELS)
    around = MarkerGrid(scatter, 4 * TOUCHING_PIXELS)
    used: set[Marker] = set()
    for j in filter(touching.squares.__contains__, largest):
        near = touching.markers_near(j)
        near_colors = {color for color, _ in near}
        far_colors = {color for color, _ in around.markers_near(j)}
        # Each marker's faults, the worst first. The one with the least is chosen.
        faults = [(x in near, x[0] in near_colors, x in used, x[0] in far_colors) for x in MARKERS]
        markers[j] = MARKERS[faults.index(min(faults))]
        used.add(markers[j])
        touching.add(j, markers[j])
        around.add(j, markers[j])
    return markers


class MarkerGrid:
    """The panel cut into squares, with the markers that the clusters in each have been given."""

    def __init__(self, scatter: Scatter, side: int):
        self.squares: dict[int, set[Place]] = {}  # By id, the squares that a cluster is in.
        for row, (x, y) in scatter.places.items():
            j = scatter.result.point_ids[row]
            self.squares.setdefault(j, set()).add((x // side, y // side))
        self.markers: dict[Place, set[Marker]] = {}

    def add(self, j: int, marker: Marker) -> None:
        for square in self.squares[j]:
            self.markers.setdefault(square, set()).add(marker)

    def markers_near(self, j: int) -> set[Marker]:
        """The markers in cluster j's squares, and in the squares next to them."""
        near = {(x + a, y + b) for x, y in self.squares[j] for a in (-1, 0, 1) for b in (-1, 0, 1)}
        return set(chain(*[self.markers.get(square, ()) for square in near]))


def draw_legend(
    picture: Picture, result: Clustering, listed: Ids, markers: dict[int, Marker], frame: Box
) -> None:
    """Draw each listed cluster's size and commonest class, and then the noise or a center."""
    x, ys = frame.right + 24, count(frame.top + 8, 18)
    counts = classes_to_show(result)
    for j in listed:
        rows = result.members[j]
        words = f"{j}: {count_phrase(len(rows), 'row')}"
        if counts:
            label = counts.commonest_in(j)
            words += f", {counts.by_both[label, j] / len(rows):.0%} {printable(label, 20)}"
        y = next(ys)
        picture.marks(markers[j], [(x, y)])
        picture.text(x + 14, y, words)
    if unlisted := len(result.members) - len(listed):
        picture.text(x + 14, next(ys), "and " + count_phrase(unlisted, "smaller cluster"))
    y = next(ys) + 4
    if isinstance(result, Partition):
        picture.ring(x, y)
        picture.text(x + 14, y, "medoid" if isinstance(result, MedoidsResult) else "center")
    elif noise := result.point_ids.count(NOISE):
        picture.marks(NOISE_MARKER, [(x, y)])
        picture.text(x + 14, y, f"noise: {count_phrase(noise, 'row')}")


def draw_profile(
    picture: Picture, data: Dataset, contrasts: dict[int, Floats], markers: dict[int, Marker]
) -> None:
    """Draw a heat map of the clusters' contrasts in the most telling columns."""
    strengths = [max(map(abs, own)) for own in zip(*contrasts.values())]
    columns = sorted(sorted(range(data.d), key=lambda t: -strengths[t])[:MAX_PROFILE_COLUMNS])
    top = picture.next_top()
    which = f", in the {len(columns)} most telling columns" if len(columns) < data.d else ""
    picture.text(0, top - 20, f"What sets each cluster apart{which}", size=13, bold=True)
    subtitle = "standard deviations above (+) or below (-) the other rows"
    picture.text(0, top - 2, subtitle, color="#555")
    width = max(32, min(90, PANEL_WIDTH / len(contrasts)))
    for place, (j, own) in enumerate(contrasts.items()):
        left = place * width
        picture.marks(markers[j], [(left + width / 2 - 8, top + 22)])
        picture.text(left + width / 2, top + 22, str(j), bold=True)
        for line, t in enumerate(columns):
            box = Box(left, top + 34 + 22 * line, width, 22)
            picture.rectangle(box, contrast_color(own[t]), "#fff")
            figure = f"{round(own[t], 1) + 0.0:+.{1 if abs(own[t]) < 9.95 else 0}f}"
            picture.text(left + width / 2, box.top + 11, figure, "middle", 11)
    for line, t in enumerate(columns):
        picture.text(len(contrasts) * width + 8, top + 45 + 22 * line, printable(data.name(t), 30))


def contrast_color(contrast: float) -> str:
    """White for 0, shading to purple at +2.5 and to grey at -2.5. No cluster has these colors."""
    strength = min(1, abs(contrast) / 2.5)
    full = (150, 110, 215) if contrast > 0 else (140, 140, 125)
    return "#" + "".join([f"{round(247 + (x - 247) * strength):02x}" for x in full])


def draw_curves(picture: Picture, result: Clustering, choice: Choice) -> None:
    """Draw each figure against k, side by side, with a line at the k that was chosen."""
    top = picture.next_top()
    picture.text(0, top - 16, f"Choosing k: {choice_in_words(result)}", size=13, bold=True)
    curves = {
        "log WCSS": list(map(log_of, choice.wcss)),
        "gap, with its standard error": choice.gaps,
        "mean silhouette": [each.mean if each else nan for each in choice.silhouettes],
    }
    left = 0
    for name, values in curves.items():
        errors = choice.errors if values is choice.gaps else [0] * len(values)
        bars = {k: (y, e) for k, y, e in zip(count(1), values, errors) if isfinite(y + e)}
        if not bars:
            continue
        ends = [y + side * error for y, error in bars.values() for side in (-1, 1)]
        x_axis = Axis([0.8, len(values) + 0.2], ["k"], is_whole=True)
        panel = Panel(picture, Box(left, top, 210, 200), x_axis, Axis(ends, [name]))
        chosen = x_axis.at(result.k)
        picture.line([(chosen, top), (chosen, panel.box.bottom)], COLORS[3], dashed=True)
        places = [panel.at(k, y) for k, (y, _) in bars.items()]
        picture.line(places, COLORS[0], 1.5)
        picture.marks(MARKERS[0], places, 2.5)
        for k, (y, error) in bars.items():
            if error:
                picture.line([panel.at(k, y - error), panel.at(k, y + error)])
        left += 290


def draw_dendrogram(picture: Picture, result: WardResult, markers: dict[int, Marker]) -> None:
    """Draw the top merges at heights of sqrt(2 * added WCSS), and the cut at k clusters."""
    merges = result.merges[1 - MAX_DENDROGRAM_LEAVES :]
    heights = [sqrt(2 * merge.cost) for merge in merges]
    is_complete = len(merges) == len(result.merges)
    leaves = [0]
    for merge in reversed(merges):
        leaves.insert(leaves.index(merge.first) + 1, merge.second)
    top = picture.next_top()
    title = "Dendrogram" if is_complete else f"Dendrogram of the top {len(merges)} merges"
    picture.text(0, top - 16, title, size=13, bold=True)
    x, y = Axis([0, len(merges)]), Axis([0, heights[-1]], ["height of the merge"])
    panel = Panel(picture, Box(0, top, max(PANEL_WIDTH, 13 * len(leaves)), 260), x, y)
    tips = {row: panel.at(place, 0) for place, row in enumerate(leaves)}
    names = result.data.row_names if is_complete else ()
    for row, place in tips.items():
        picture.marks(markers[result.point_ids[row]], [place])
        if names:
            name = printable(names[row], 20)
            picture.text(place[0], panel.box.bottom + 5, name, "end", 10, upright=True)
    for merge, height in zip(merges, map(y.at, heights)):
        a, b = tips[merge.first], tips[merge.second]
        j = result.point_ids[merge.first]
        color = markers[j][0] if j == result.point_ids[merge.second] else LINE_COLOR
        picture.line([a, (a[0], height), (b[0], height), b], color, 1.3)
        tips[merge.first] = (a[0] + b[0]) / 2, height
    if 1 < result.k <= len(leaves):
        level = y.at(mean_of([0, *heights][-result.k :][:2]))
        picture.line([(0, level), (panel.box.right, level)], dashed=True)
        picture.text(panel.box.right + 6, level, f"cut at k = {result.k}")


# == The command line ===================================================================
#
# What both commands do around their clustering. Only this section prints results and errors.
#
# run_command() calls the script's cluster_file(), which calls Job.read(), clusters, and calls
# Job.finish(). Then run_command() prints the output and the Job's notes.
#
# To add an option, give it an attribute in an Options class, an add_argument() call in that class's
# define(), and a line in the help. If it clashes with another option, let check() say so.
#
# Uses: Results; The engine; Tables: cell types; Tables: options and layout; Tables: the Table;
# Reading; Ids, table and report; The summary; SVG canvas.

WINDOWS_CLOSED_PIPE = 22  # Windows reports a closed pipe as EINVAL, where other systems give EPIPE.

SHARED_HELP = """\
  --columns, --exclude LIST  the coordinates, or what is not one: x,y or 1-2,5
  --label COLUMN             the column that names each row or class, or none
  --header, --no-header      the first row names the columns, or is a point
  --skip-missing             give the id NA to rows that lack a coordinate
  --log                      first take log(1 + x), for amounts with long tails
  --scale, --standardize     then map each column to [0, 1], or to z-scores
  --plot FILE.svg            also draw the clusters
  -h, --help, --version
"""


class UsageError(Exception):
    """A wrong command, as opposed to bad input."""


class Options(ReadingOptions):
    """The options that both commands have, with their defaults. Each command adds its own."""

    program = ""
    help_text = ""

    words: Cells = ()  # The arguments that are not options: the FILE, and K or EPS.
    output = ""
    plot = ""
    help = False
    version = False

    def define(self, parser: ArgumentParser) -> None:
        """Tell the parser how each option is written. It then sets the attribute of that name."""
        parser.add_argument("words", nargs="*", default=[])
        parser.add_argument("--columns")
        parser.add_argument("--exclude")
        parser.add_argument("--label")
        header = parser.add_mutually_exclusive_group()
        header.add_argument("--header", action="store_const", const=True)
        header.add_argument("--no-header", action="store_const", const=False, dest="header")
        parser.add_argument("--skip-missing", action="store_true")
        parser.add_argument("--log", action="store_true")
        parser.add_argument("--scale", action="store_true")
        parser.add_argument("--standardize", action="store_true")
        parser.add_argument("--plot")
        parser.add_argument("--help", "-h", action="store_true")
        parser.add_argument("--version", action="store_true")

    def check(self) -> None:
        """Refuse a wrong command, before any file is read."""
        if self.scale and self.standardize:
            raise UsageError("give only one of --scale and --standardize")
        if self.plot and not self.plot.lower().endswith(".svg"):
            raise UsageError("--plot writes SVG, so the name must end in .svg")

    def parse(self, argv: Cells) -> None:
        """Set the attributes from the command's arguments, and check them."""
        if any(word.startswith("-") and word != "-" for word in argv):
            parser = new_parser()
            self.define(parser)
            parser.parse_intermixed_args(argv, self)
        else:
            self.words = argv  # Importing argparse would add a quarter to a small run.
        if not (self.help or self.version):
            try:
                self.check()
            except InputError as error:  # Checks that Python calls use too raise this.
                raise UsageError(error) from None


def new_parser() -> ArgumentParser:
    """A parser that prints nothing, and raises UsageError."""
    from argparse import ArgumentParser

    class Parser(ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(message)

    return Parser(add_help=False, allow_abbrev=False)


def integer_or_text(word: str) -> int | str:
    """The word as an int if it is one. Otherwise it stays text, for checked_count() to refuse."""
    try:
        return int(word)
    except ValueError:
        return word


class Job:
    """One run of a command: its files, and what it has to say on standard error."""

    def __init__(self, options: Options):
        self.options = options
        self.path = ""  # The file that is being read or written, for an error to name.
        self.notes: list[str] = []  # run_command() prints these on standard error, on success.

    def read(self, path: str, clustered: Table | None = None) -> Table:
        """The table in a file, which may be "-". Any note on how it was read is kept."""
        self.path = "standard input" if path == "-" else path
        plot = self.options.plot
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            if file.isatty():
                raise UsageError("the input is a terminal; name a FILE before the number")
            if os.path.exists(plot) and os.path.samestat(os.stat(plot), os.fstat(file.fileno())):
                raise UsageError("--plot would overwrite the input; choose another name")
            table = read_source(file, self.options, clustered, self.path)
        self.note(note_on(table))
        return table

    def note(self, words: str) -> None:
        """Add a note on the file, unless the words are empty or the summary has them."""
        if words and self.options.output != "summary":
            self.notes.append(f"{self.path}: {words}")

    def caution_about(self, table: Table) -> None:
        if table.is_table():  # The assignments' forms print nothing there.
            self.note(variance_caution(table))

    def save(self, picture: Picture) -> None:
        self.path = self.options.plot
        picture.save(self.options.plot)

    def finish(self, table: Table, result: Clustering, new: Table | None = None) -> Text:
        """Save any picture, and return the output. With new rows, the output is about those."""
        options = self.options
        if options.plot:
            self.save(result.plot())
        if options.output == "summary":
            return [summary_of(result)]
        if options.output == "report" and isinstance(result, Partition):
            return report(result)
        ids = result.point_ids
        if new and isinstance(result, Partition):
            ids = nearest_ids(new.columns, result.scaled_centers)
        if options.output == "table":
            return table_with_ids(new or table, ids)
        return "\n".join(id_cells(new or table, ids)), "\n"


def run_command(argv: Cells, options: AnyOptions, work: Callable[[Job, AnyOptions], Text]) -> int:
    """Do the work, print its output or one line of error, and return the exit status."""
    job = Job(options)
    if os.isatty(2):
        progress.start(show_progress, delay=1)
    try:
        options.parse(argv)
        if options.version:
            output = [f"{options.program} {__version__}\n"]
        elif options.help:
            output = [options.help_text]
        else:
            output = list(work(job, options))
        progress.stop()
        job.path = "standard output"
        write_output(output)
        status, lines = 0, job.notes
    except (Exception, KeyboardInterrupt) as error:
        progress.stop()
        status, lines = verdict_on(error, job.path)
    if sys.stderr:
        for line in lines:
            print(f"{options.program}: {printable(line)}", file=sys.stderr)
    return status


def verdict_on(error: BaseException, path: str) -> tuple[int, list[str]]:
    """The exit status for a failure, and its line for standard error, if it has one."""
    if isinstance(error, KeyboardInterrupt):
        return 130, []
    if isinstance(error, BrokenPipeError):
        return 141, []
    if isinstance(error, UsageError):
        return 2, [f"{error} (see --help)"]
    if isinstance(error, InputError):
        return 1, [f"{path}: {error}"]
    if isinstance(error, OSError):
        return 1, [f"{path}: {error.strerror or error}"]
    if isinstance(error, MemoryError):
        return 1, ["out of memory; try fewer rows or columns"]
    if isinstance(error, HelperLost):
        return 1, ["a helper process was killed, perhaps for lack of memory; try again"]
    return 70, [f"a bug of ours, and no fault of your file; please report {error!r}"]


def write_output(pieces: Text) -> None:
    """Write to standard output in UTF-8, with the same line ends on every system."""
    if sys.stdout is None:
        raise InputError("it is closed, so there is nowhere to print the result")
    if sys.stdout is not sys.__stdout__:  # A notebook or a caller has put its own in place.
        sys.stdout.write("".join(pieces))
        return
    try:
        # We open our own file object, as after a failure sys.stdout would try again at exit.
        with open(sys.stdout.fileno(), "wb", closefd=False) as file:
            for piece in pieces:
                file.write(encoded(piece))
    except OSError as error:
        if os.name == "nt" and error.errno == WINDOWS_CLOSED_PIPE:
            raise BrokenPipeError from None
        raise


def show_progress(step: str) -> None:
    os.write(2, f"{step:60}\r".encode())


def run_as_script(command: Callable[[Cells], int]) -> None:
    """Run a command on sys.argv, and leave the interpreter as it was: it may be a notebook's."""

    def on_unraisable(unraisable: sys.UnraisableHookArgs) -> None:
        # Ctrl-C in a callback, as at the end of an import, would be printed and then lost.
        if unraisable.exc_type is KeyboardInterrupt and "IPython" not in sys.modules:
            os._exit(130)
        usual_hook(unraisable)

    usual_hook = sys.unraisablehook
    sys.unraisablehook = on_unraisable
    try:
        with PausedCollector():
            status = command(sys.argv[1:])
    finally:
        sys.unraisablehook = usual_hook
    if status:
        sys.exit(status)


# == The kmeans command =================================================================
#
# The options that only kmeans.py has, and its entry point.
# Uses: Starts and restarts; Choosing the method and k; The summary; The command line.

MEDOID_ROWS_PER_RUN = 50  # Medoids take as long as one run of k-means for every this many rows.
CLUSTERS_PER_RUN = 20  # This many more clusters add about the time of one run with few clusters.
RUNS_PER_SILHOUETTE = 5  # The silhouettes for one k take about as long as this many runs.
FILE_SEED = 1  # A fixed seed lets a file's summary, table and new rows number the clusters alike.
HELP = f"""\
usage: kmeans.py FILE K [options]     start from the first K rows; print ids
       kmeans.py K [options] < FILE   start from random rows; print a report
  --output ids|table|report|summary   table adds the ids to the file's rows
  --method kmeans|medoids|ward
  --init first|forgy|kmeans++         forgy is K random rows
  --gap, --elbow, --silhouette        choose the best k up to K
  --restarts N               keep the best of N runs (1; to choose k, 10)
  --references N             how many reference sets --gap draws (100)
  --seed N                   for random starts (1 with FILE, or else fresh)
  --assign NEW               print the nearest clusters for the rows of NEW
{SHARED_HELP}examples:
  python kmeans.py data/example.txt 2
  python kmeans.py 3 --gap < data/six-points.dat
  python kmeans.py data/shops.csv 2 --scale --output summary --plot shops.svg
"""


class KMeansOptions(Options):
    """The options of kmeans.py. None or "" stands for one that was not given."""

    program = "kmeans.py"
    help_text = HELP

    method = "kmeans"
    init = ""
    restarts: int | None = None
    seed: int | None = None
    gap = False
    elbow = False
    silhouette = False
    references: int | None = None
    assign = ""

    # check() works these out from the options and the other arguments.
    path = ""  # It is empty in the K form, which reads standard input.
    k: int
    plan: Plan

    def define(self, parser: ArgumentParser) -> None:
        """Add the options that only kmeans.py has."""
        super().define(parser)
        parser.add_argument("--output", choices=["ids", "table", "report", "summary"])
        parser.add_argument("--method", choices=METHODS)
        parser.add_argument("--init", choices=["first", *RANDOM_INITS])
        parser.add_argument("--restarts", type=integer_or_text)
        parser.add_argument("--seed", type=int)
        parser.add_argument("--gap", action="store_true")
        parser.add_argument("--elbow", action="store_true")
        parser.add_argument("--silhouette", action="store_true")
        parser.add_argument("--references", type=integer_or_text)
        parser.add_argument("--assign")

    def check(self) -> None:
        """Refuse a wrong command, and make the plan. Whether there is a FILE picks the defaults."""
        super().check()
        if len(self.words) == 2:
            self.path = self.words[0]
        elif len(self.words) != 1 or not self.words[0][-1:].isdecimal():
            raise UsageError("give a FILE and then K, the number of clusters")
        self.k = checked_count("K", integer_or_text(self.words[-1]))
        if not self.output:
            self.output = "ids" if self.path or self.assign else "report"
        if self.assign and self.output in ("report", "summary"):
            raise UsageError("--assign prints ids or the table")
        rules = list(compress(RULES, [self.gap, self.elbow, self.silhouette]))
        if len(rules) > 1:
            raise UsageError("--gap, --elbow and --silhouette each choose k; give only one")
        if self.references is not None and not self.gap:
            raise UsageError("--references has a meaning only with --gap")
        has_starts = self.init or self.restarts is not None or self.seed is not None
        if self.method != "kmeans" and has_starts:
            raise UsageError("medoids and ward take no option about starts")
        is_shown = self.output == "summary" or bool(self.plot)
        starts = self._starts(bool(rules)) if self.method == "kmeans" else None
        self.plan = Plan(self.method, starts, "".join(rules), self.references, is_shown)

    def _starts(self, chooses_k: bool) -> Starts:
        """How the runs of k-means begin. The FILE form has a fixed seed, and the K form Forgy."""
        init, seed = self.init, self.seed
        if self.path and seed is None:
            seed = FILE_SEED
        if not self.path and not init:
            init = "forgy"
        starts = Starts(init, self.restarts, seed, chooses_k)
        if self.seed is not None:
            starts.require_random("a seed")
        return starts


def cluster_file(job: Job, options: KMeansOptions) -> Text:
    """Read the file, cluster it as the options say, and return the output."""
    table = job.read(options.path or "-")
    size = worker_count(table.n, table.d, shared_work(options.plan, options.k, table.n))
    result = run_in_parallel(size, lambda workers: cluster(table, options.k, options.plan, workers))
    if options.path:
        job.note(choice_in_words(result))
        job.caution_about(table)
    new = job.read(options.assign, clustered=table) if options.assign else None
    return job.finish(table, result, new)


def shared_work(plan: Plan, k: int, n: int) -> float:
    """The work that workers could share, counted in runs of k-means with few clusters."""
    runs = 0.0
    if plan.starts:
        runs = plan.starts.restarts * (1 + k / CLUSTERS_PER_RUN)
    elif plan.method == "medoids":
        runs = n / MEDOID_ROWS_PER_RUN
    if not plan.rule:
        return runs
    return k * (runs + plan.references + (RUNS_PER_SILHOUETTE if plan.wants_silhouettes else 0))


def main(argv: Cells) -> int:
    return run_command(argv, KMeansOptions(), cluster_file)


def launch() -> None:
    """The entry point of the installed command, and of the script."""
    run_as_script(main)


if __name__ == "__main__":
    launch()
