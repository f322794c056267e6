"""The right answers, in plain loops. As a program: reference.py kmeans|dbscan FILE K|EPS"""

import math
import sys


def squared(p, q):
    total = 0.0
    for t in range(len(p)):
        total += (p[t] - q[t]) * (p[t] - q[t])
    return total


def mean(members):
    totals = [0.0] * len(members[0])
    for point in members:
        for t in range(len(point)):
            totals[t] += point[t]
    return tuple(total / len(members) for total in totals)


def lloyd(points, centers, patience=math.inf):
    """The ids and centers at the first assignment seen before; None after patience passes."""
    centers = list(centers)
    seen = set()
    while len(seen) < patience:
        ids = []
        for point in points:
            distances = [squared(point, center) for center in centers]
            ids.append(distances.index(min(distances)))
        for j in set(ids):
            centers[j] = mean([point for point, i in zip(points, ids) if i == j])
        if tuple(ids) in seen:
            return ids, centers
        seen.add(tuple(ids))
    return None


def kmeans(points, k):
    return lloyd(points, points[:k])[0]


def dbscan(points, eps, min_pts=None):
    rows = range(len(points))
    near = [[j for j in rows if math.sqrt(squared(p, points[j])) <= eps] for p in points]
    core = [len(neighbors) >= (min_pts or len(points[0]) + 1) for neighbors in near]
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


if __name__ == "__main__":
    job, path, argument = sys.argv[1:]
    with open(path, "rb") as file:
        data = [[float(x) for x in line.split()[1:]] for line in file if line.strip()]
    answer = kmeans(data, int(argument)) if job == "kmeans" else dbscan(data, float(argument))
    print(*answer, sep="\n")
