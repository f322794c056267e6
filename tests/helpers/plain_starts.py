"""Random starts and restarts in plain loops, with the draws that kmeans.py makes for a seed."""

import math
from random import Random

import reference


def corners(count, seed=1):
    """Tight blobs of 15 points, at so many places of a 3 x 3 lattice."""
    rng = Random(seed)
    places = [(0, 0), (2, 2), (0, 2), (2, 0), (1, 1), (0, 1), (1, 0)][:count]
    return [(x + rng.gauss(0, 0.05), y + rng.gauss(0, 0.05)) for x, y in places * 15]


def plain_forgy(points, k, rng):
    rows = []
    while len(rows) < k:
        if (row := int(rng.random() * len(points))) not in rows:
            rows.append(row)
    return [points[row] for row in rows]


def plain_plus_plus(points, k, rng):
    """Greedy k-means++ with no shortcuts, drawing from rng in the same order."""
    centers = rng.choices(points)
    while len(centers) < k:
        costs = [min(reference.squared(p, c) for c in centers) for p in points]
        trials = rng.choices(points, costs, k=2 + int(math.log(k)))
        totals = [
            math.fsum(min(cost, reference.squared(p, trial)) for p, cost in zip(points, costs))
            for trial in trials
        ]
        centers.append(trials[totals.index(min(totals))])
    return centers


def plain_runs(points, k, start, seed, restarts):
    """Each restart's WCSS and ids. A run's generator is named by the seed, its number and k."""
    for number in range(restarts):
        ids, centers = reference.lloyd(points, start(points, k, Random(f"{seed} {number} {k}")))
        yield math.fsum(reference.squared(p, centers[j]) for p, j in zip(points, ids)), ids
