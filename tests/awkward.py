"""Seeded awkward inputs, on which the fast code must agree with the reference loops.

The unit tests try a few hundred. For a long run: python tests/awkward.py FIRST_SEED COUNT
"""

import math
import sys
from random import Random
from unittest import mock

import reference
from helpers.support import SHAPES, dbscan, generate, in_threads, kmeans

SPECIAL_COLUMNS = [
    lambda rng, row: rng.randrange(256),
    lambda rng, row: rng.randrange(-(2**49), 2**49),
    lambda rng, row: 1_700_000_000 + 60 * row,
    lambda rng, row: 1.7e18 + 6e10 * row,
    lambda rng, row: 1_700_000_000_001 + 33 * row,
    lambda rng, row: 2**47 + 200 * row,  # Its sums are exact for small clusters only.
    lambda rng, row: 1.7e12,
    lambda rng, row: 1e9 + 0.1,
    lambda rng, row: rng.choice([1e20, -9.97e36]) if rng.random() < 0.05 else rng.random(),
    lambda rng, row: 70_000.6 if rng.random() < 0.05 else rng.randrange(3),  # A huge fraction.
    lambda rng, row: round(rng.lognormvariate(3, 3), 2),  # A heavy tail.
    lambda rng, row: rng.choice([-1, 1, 0.3]) if rng.random() < 0.05 else 0,
]


def points_for(rng):
    n = rng.choice([rng.randint(1, 12), rng.randint(10, 60), rng.randint(50, 160)])
    d = rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 5, 8, rng.randint(1, 30)])
    if rng.random() < 0.03:  # Wide rows.
        n, d = min(n, 40), rng.randint(31, 200)
    if rng.random() < 0.5:
        step, levels = rng.choice([1, 0.25, 0.1, 0.3, 1 / 3]), rng.choice([2, 3, 5, 11, 40])
        points = [[rng.randrange(levels) * step for _ in range(d)] for _ in range(n)]
    else:
        rows = generate(rng.choice(SHAPES), n, d, rng.randint(1, 6), rng.getrandbits(32), 0.02)
        points = [list(point) for _, point in rows]
    if rng.random() < 0.25:  # Whole numbers, timestamps, constants, fill values, or mostly zeros.
        for t in rng.sample(range(d), rng.randint(1, d)):
            column = rng.choice(SPECIAL_COLUMNS)
            for row, point in enumerate(points):
                point[t] = column(rng, row)
    if rng.random() < 0.2:  # Duplicates.
        few = points[: rng.randint(1, 12)]
        points = [list(rng.choice(few)) for _ in points]
    if rng.random() < 0.15:  # Near ties.
        size = 10.0 ** -rng.randint(4, 17)
        points = [[x + size * rng.randint(-2, 2) for x in point] for point in points]
    if rng.random() < 0.15:  # Mixed scales.
        scales = [10.0 ** rng.randint(-9, 9) for _ in range(d)]
        points = [[x * scale for x, scale in zip(point, scales)] for point in points]
    elif rng.random() < 0.15:  # The ends of the range, where squares underflow.
        scale = rng.choice([1e-320, 1e-200, 1e-162, 1e-160, 1e-158, 1e-140, 1e-138, 1e100, 1e148])
        points = [[x * scale for x in point] for point in points]
    if rng.random() < 0.3:  # An offset.
        offset = rng.choice([-0.5, -7, 1e3, 4e9, -1e12, 1e15])
        points = [[x + offset for x in point] for point in points]
    if rng.random() < 0.15:  # An outlier.
        rng.choice(points)[rng.randrange(d)] = rng.choice([1e3, -1e9, 1e17, 1e20, 1e150, -1e150])
    if rng.random() < 0.15:  # A fill value, in few cells or in many.
        fill, share = rng.choice([9.96921e36, 1e20, -9999, 2**31 - 0.5]), rng.choice([0.02, 0.3])
        points = [[fill if rng.random() < share else x for x in point] for point in points]
    if rng.random() < 0.1:  # Far rows.
        for point in rng.choices(points, k=3):
            point[:] = [rng.choice([x, 1e20, 1e9 + 0.5]) for x in point]
    if rng.random() < 0.2:
        points.sort()
    return [tuple(max(-1e150, min(float(x), 1e150)) for x in point) for point in points]


def kmeans_agrees(seed):
    """Small blocks make these small inputs take every path that large ones do.

    None where the reference wanders, as rounding can make it do. Our run must still end.
    """
    rng = Random(seed)
    points = points_for(rng)
    k = rng.randint(1, min(len(points), rng.choice([3, 6, 12, 30, 60])))
    if seed % 250 == 249:  # Centers that start at one end of a line take hundreds of passes.
        start, step = rng.choice([(0, 0.1), (1_700_000_000_001, 33), (2**47, 200)])
        points, k = [(float(start + step * i), rng.random() / 100) for i in range(1500)], 14
    expected = reference.lloyd(points, points[:k], patience=2 * kmeans.WCSS_CHECK_PASSES)
    size = rng.choice([1, 4, 16, 1000])
    sizes = {
        "BLOCK_ROWS": size,
        "UNSPLIT_FACTOR": rng.choice([1, 6]),
        "SAMPLE_SIZE": rng.choice([2, 32]),
    }
    if seed % 2:
        sizes |= {"MIN_SAMPLED_COPIES": 2}
    if rng.random() < 0.5:
        sizes |= {
            "MARGIN_PASSES": rng.randint(1, 3),
            "MARGIN_WORK": rng.choice([1, 20]),
            "MARGIN_ROWS": 1,
        }
    with mock.patch.multiple(kmeans, **sizes):
        try:
            if rng.random() < 0.8:
                result = kmeans.kmeans(points, k)
            else:
                plan = kmeans.Plan("kmeans", kmeans.Starts("first", 1, None))
                result = in_threads(3, kmeans.cluster, kmeans.dataset_of(points), k, plan)
        except kmeans.InputError:
            return expected and False
    return expected and (result.ids, result.centers) == expected


def dbscan_agrees(seed):
    """EPS is mostly the distance of some close pair, or one rounding step from it."""
    rng = Random(seed)
    points = points_for(rng)
    point = rng.choice(points)
    distances = sorted(math.sqrt(reference.squared(point, other)) for other in points)
    distance = distances[min(len(distances) - 1, rng.choice([1, 2, 3, 5, 10, 40, 100]))]
    lattice_eps = 0.5 / dbscan.eps_bounds(1, len(point))[1]  # Grid cells are then about 0.5 wide.
    near = [math.nextafter(distance, 0), distance * 1.3, distance / 2]
    eps = rng.choice([distance, distance, distance, *near, lattice_eps, 0, 1e308])
    min_pts = rng.choice([None, None, 1, 2, rng.randint(1, 20), rng.randint(1, len(points))])
    sizes = {
        "LEAF_ROWS_PER_COLUMN": rng.choice([1, 4, 250]),
        "MAX_PAIRWISE_ROWS": rng.choice([1, 5, 250]),
        "MEASURED_COLUMNS": rng.choice([0, 25]),
        "SHORT_LIST": rng.randint(1, 3),
        "MAX_GRID_WORK": rng.choice([0, 250, 4000]) if len(point) < 6 else 0,
    }
    sizes["MAX_PAIRWISE_ROWS_PER_COLUMN"] = rng.choice([0, 0, 0, 10])
    with mock.patch.multiple(dbscan, **sizes):
        if rng.random() < 0.5:
            ids = dbscan.dbscan(points, eps, min_pts).ids
        else:
            data = kmeans.dataset_of(points)
            ids = in_threads(3, dbscan.cluster, data, eps, min_pts or len(point) + 1).ids
    return ids == reference.dbscan(points, eps, min_pts)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    failed = False
    for agrees in (kmeans_agrees, dbscan_agrees):
        verdicts = {seed: agrees(seed) for seed in range(first, first + count)}
        wrong = [seed for seed, verdict in verdicts.items() if verdict is False]
        endless = sum(verdict is None for verdict in verdicts.values())
        print(f"{agrees.__name__}: {count} inputs, {endless} left out as endless, wrong: {wrong}")
        failed |= bool(wrong)
    sys.exit(failed)
