"""The reference loops with each usual mistake put in. data/ has a case of each name."""

from pathlib import Path

import reference

SOURCE = Path(reference.__file__).read_text()
CHOICE = "ids.append(distances.index(min(distances)))"
END = "if ids in seen:"
MOVE = "            if members:\n"
NEAR = "distance(points[i], points[j]) <= eps"

# For each name, pairs of a piece of the reference and what the wrong program has in its place.
MISTAKES = {
    "kmeans": {
        "tie-goes-to-higher-id": [
            (CHOICE, "ids.append(len(centers) - 1 - distances[::-1].index(min(distances)))")
        ],
        "tied-point-stays-put": [
            (
                CHOICE,
                "old = seen[-1][len(ids)] if seen else 0; "
                "ids.append(old if distances[old] == min(distances) "
                "else distances.index(min(distances)))",
            )
        ],
        "near-tie-taken-for-a-tie": [
            (CHOICE, "ids.append([x < min(distances) + 1e-12 for x in distances].index(True))")
        ],
        "stops-after-too-few-passes": [(END, "if ids in seen or len(seen) == 99:")],
        "stops-at-a-tolerance": [
            ("        ids = []\n", "        ids, old = [], list(centers)\n"),
            (END, "if ids in seen or max(map(distance, old, centers)) < 1e-6:"),
        ],
        "never-ends-in-a-cycle": [(END, "if ids in seen[-1:]:")],
        "empty-cluster-is-dropped": [
            (MOVE, f"            centers[j] = (1e9,) * len(points[0])\n{MOVE}")
        ],
        "empty-cluster-moves-to-zero": [
            (MOVE, f"            centers[j] = (0.0,) * len(points[0])\n{MOVE}")
        ],
        "ids-are-renumbered": [
            (
                "return lloyd(points, points[:k])[0]",
                "ids = lloyd(points, points[:k])[0]; "
                "return [list(dict.fromkeys(ids)).index(j) for j in ids]",
            )
        ],
        "start-skips-equal-rows": [
            ("lloyd(points, points[:k])", "lloyd(points, list(dict.fromkeys(points))[:k])")
        ],
        "centers-move-within-a-pass": [
            (
                CHOICE,
                f"{CHOICE}; centers[ids[-1]] = "
                "mean([p for p, j in zip(points, ids) if j == ids[-1]])",
            )
        ],
        "distance-is-not-euclidean": [("(p[t] - q[t]) * (p[t] - q[t])", "abs(p[t] - q[t])")],
        "distance-is-added-backwards": [("in range(len(p)):", "in reversed(range(len(p))):")],
        "mean-is-added-backwards": [("for point in members:", "for point in members[::-1]:")],
        "mean-is-not-divided-last": [
            ("+= point[t]", "+= point[t] / len(members)"),
            ("total / len(members) for", "total for"),
        ],
        "floats-in-place-of-doubles": [
            ("import math\n", "import array, math\n"),
            ("tuple(map(float, line", "tuple(array.array('f', map(float, line"),
            ("[1:])) for line", "[1:]))) for line"),
        ],
        "label-is-a-coordinate": [("line.split()[1:]", "line.split()")],
    },
    "dbscan": {
        "eps-is-exclusive": [(NEAR, NEAR.replace("<=", "<"))],
        "eps-is-compared-with-the-square": [(NEAR, NEAR.replace("distance", "squared"))],
        "point-is-not-its-own-neighbor": [(NEAR, f"i != j and {NEAR}")],
        "duplicates-count-once": [("len(neighbors) >=", "len({points[j] for j in neighbors}) >=")],
        "min-pts-is-too-low": [("len(points[0]) + 1", "len(points[0])")],
        "min-pts-ignores-the-dimensions": [("len(points[0]) + 1", "3")],
        "numbered-by-first-row-not-first-core": [
            (
                "    return ids\n\n\ndef total",
                "    order = [j for j in dict.fromkeys(ids) if j >= 0]\n"
                "    return [order.index(j) if j >= 0 else j for j in ids]\n\n\ndef total",
            )
        ],
        "later-cluster-steals-a-border-point": [
            ("if ids[j] == -1:", "if ids[j] == -1 or not core[j]:")
        ],
        "grows-through-a-border-point": [("if core[j]:", "if True:")],
        "early-noise-stays-noise": [
            ("if ids[j] == -1:", "if ids[j] == -1 and (core[j] or j > first):")
        ],
        "stops-growing-after-one-step": [("if core[j]:", "if False:")],
    },
}

# Programs that round otherwise, but that the course would call right.
RIGHT = {
    "kmeans": [("[squared(point, center) for", "[distance(point, center) for")],
    "dbscan": [(NEAR, "squared(points[i], points[j]) <= eps * eps")],
}


def program(job, changes):
    """A function from a file and K or EPS to the changed reference's ids; None if it never ends."""
    source = SOURCE.replace("patience=10**6", "patience=400")
    for old, new in changes:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    module = {"__name__": "changed"}
    exec(source, module)

    def run(path, argument):
        points = module["read"](path)
        if job == "dbscan":
            return module["dbscan"](points, float(argument))
        k = int(argument)
        return module["lloyd"](points, points[:k]) and module["kmeans"](points, k)

    return run
