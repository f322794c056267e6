"""The right answers, in plain loops.

python tests/reference.py kmeans FILE K            the ids, for a file of labeled rows
python tests/reference.py kmeans FILE K --trace    each pass's centers, and the rows that moved
python tests/reference.py dbscan FILE EPS
"""

import itertools
import math
import sys


def read(path):
    with open(path, "rb") as file:
        return [tuple(map(float, line.split()[1:])) for line in file if line.strip()]


def squared(p, q):
    total = 0.0
    for t in range(len(p)):
        total += (p[t] - q[t]) * (p[t] - q[t])
    return total


def distance(p, q):
    return math.sqrt(squared(p, q))


def mean(members):
    totals = [0.0] * len(members[0])
    for point in members:
        for t in range(len(point)):
            totals[t] += point[t]
    return tuple(total / len(members) for total in totals)


def passes(points, centers):
    """After each pass, the ids and the centers. The last is the first assignment seen before."""
    centers = list(centers)
    seen = []
    while True:
        ids = []
        for point in points:
            distances = [squared(point, center) for center in centers]
            ids.append(distances.index(min(distances)))
        for j in range(len(centers)):
            members = [point for point, i in zip(points, ids) if i == j]
            if members:
                centers[j] = mean(members)
        yield ids, list(centers)
        if ids in seen:
            return
        seen.append(ids)


def lloyd(points, centers, patience=10**6):
    """The final ids and centers, or None if that takes so many passes."""
    states = list(itertools.islice(passes(points, centers), patience))
    return states[-1] if len(states) < patience else None


def kmeans(points, k):
    return lloyd(points, points[:k])[0]


def trace(points, k):
    """Lines that show each pass: the centers that it uses, and the rows that it moves."""
    before, centers = ["none"] * len(points), points[:k]
    for number, (ids, moved_centers) in enumerate(passes(points, centers), 1):
        yield f"pass {number}"
        for j, center in enumerate(centers):
            yield f"  center {j}: {' '.join(map(repr, center))}"
        for row, (old, new) in enumerate(zip(before, ids), 1):
            if old != new:
                yield f"  row {row}: {old} -> {new}"
        if ids == before:
            yield "  no row moved"
        before, centers = ids, moved_centers


def dbscan(points, eps, min_pts=None):
    rows = range(len(points))
    min_pts = min_pts or len(points[0]) + 1
    near = [[j for j in rows if distance(points[i], points[j]) <= eps] for i in rows]
    core = [len(neighbors) >= min_pts for neighbors in near]
    ids = [-1] * len(points)
    cluster = 0
    for first in rows:
        if core[first] and ids[first] == -1:
            ids[first] = cluster
            stack = [first]
            while stack:
                for j in near[stack.pop()]:
                    if ids[j] == -1:
                        ids[j] = cluster
                        if core[j]:
                            stack.append(j)
            cluster += 1
    return ids


def total_distance(points, rows):
    return math.fsum(min(distance(point, points[row]) for row in rows) for point in points)


def medoids(points, k):
    """The medoids' rows, ascending: a greedy start, then each row's best swap while one helps."""
    rows, everyone = [], range(len(points))
    while len(rows) < k:
        others = [row for row in everyone if row not in rows]
        totals = [total_distance(points, [*rows, row]) for row in others]
        rows.append(others[totals.index(min(totals))])
    before = None
    while rows != before:
        before = rows
        for row in everyone:
            trials = [[*rows[:j], row, *rows[j + 1 :]] for j in range(k)]
            best = min(trials, key=lambda trial: total_distance(points, trial))
            if total_distance(points, best) < total_distance(points, rows):
                rows = best
    return sorted(rows)


def ward(points, k):
    """The ids. Pass fractions as the coordinates, and nothing is rounded."""

    def wcss(rows):
        columns = zip(*[points[row] for row in rows])
        return sum(sum(x * x for x in xs) - sum(xs) ** 2 / len(xs) for xs in columns)

    clusters = [[row] for row in range(len(points))]
    while len(clusters) > k:
        pairs = itertools.combinations(clusters, 2)
        a, b = min(pairs, key=lambda ab: wcss(ab[0] + ab[1]) - wcss(ab[0]) - wcss(ab[1]))
        a += b
        clusters.remove(b)
    return [next(j for j, rows in enumerate(clusters) if row in rows) for row in range(len(points))]


def silhouettes(points, ids):
    scores = []
    for point, own in zip(points, ids):
        totals = dict.fromkeys(ids, 0)
        for other, j in zip(points, ids):
            totals[j] += distance(point, other)
        if ids.count(own) == 1:
            scores.append(0)
            continue
        inside = totals.pop(own) / (ids.count(own) - 1)
        outside = min(total / ids.count(j) for j, total in totals.items())
        scores.append((outside - inside) / max(inside, outside))
    return scores


def main(job="", path="", argument="", *options):
    if job == "kmeans" and argument and options in [(), ("--trace",)]:
        lines = (trace if options else kmeans)(read(path), int(argument))
    elif job == "dbscan" and argument and not options:
        lines = dbscan(read(path), float(argument))
    else:
        sys.exit(__doc__)
    print(*lines, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
