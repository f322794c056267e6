"""Whole-process time and peak memory: python tests/benchmark.py [features|shapes] [--rows N]

features  each format, start, output and search, on N, 10 N and 100 N rows
shapes    inputs that trip naive speed-ups: duplicates, lattices, outliers, large K or EPS

Where scikit-learn is installed, it is timed on the same file. Nothing here passes or fails.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from measure import measure
from support import ROOT, command, generate

ROWS = "points = [list(map(float, line.split()[1:])) for line in open(sys.argv[1])]"
ARRAY = (
    "import numpy; d = len(open(sys.argv[1]).readline().split()); "
    "X = numpy.loadtxt(sys.argv[1], usecols=range(1, d), ndmin=2); "
    "from sklearn.cluster import DBSCAN, KMeans"
)
FORMATS = {  # The head of the file, and a row.
    "rows": ("", "{0} {1} {2} {3}\n"),
    "counted": ("% 3 dimensions\n% {n} points\n", "{1} {2} {3}\n"),
    "csv": ("x,y,z,kind\n", "{1},{2},{3},{0}\n"),
    "german": ("x;y;z;Art\n", '{1};{2};{3};"{0}"\n'),
    "spaces": ('"x" "y" "z"\n', '"{0}" {1} {2} {3}\n'),
    "arff": (
        "@relation r\n" + "@attribute x real\n" * 3 + "@attribute c string\n@data\n",
        "{1},{2},{3},{0}\n",
    ),
}


def first_k(k):
    return f"KMeans({k}, init=X[:{k}], n_init=1, tol=0, max_iter=10**6)"


def by_density(eps):
    return f"DBSCAN({eps}, min_samples=d)"


def timed(argv):
    """The best of up to 3 runs, as seconds and megabytes, or None."""
    runs = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 2:
        status, *cost = measure(
            argv, 60, 4096, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        if status:
            return None
        runs.append(cost)
    return min(runs)


def show(name, argv, path, peer=None):
    costs = [timed(argv)]
    if peer and importlib.util.find_spec("sklearn"):
        code = f"import sys; {ARRAY}; print(*{peer}.fit_predict(X).tolist(), sep='\\n')"
        costs.append(timed([sys.executable, "-c", code, path]))
    cells = [
        f"{cost[0]:7.2f} s {cost[1]:5.0f} MB" if cost else " past 60 s or 4 GB" for cost in costs
    ]
    ratio = f"  {costs[1][0] / costs[0][0]:5.1f}x" if costs[1:] and all(costs) else ""
    print(f"{name:44}{'   '.join(cells)}{ratio}", flush=True)


def write(path, rows, head="", line=None):
    with path.open("w") as file:
        file.write(head)
        for label, point in rows:
            text = (line or "{} " * len(point) + "{}\n").format(label, *point)
            file.write(text.replace(".", ",") if path.name == "german" else text)
    return path


def features(folder, n):
    print(f"\n{n:,} rows")
    path = folder / "rows"
    for name, (head, line) in FORMATS.items():
        write(folder / name, generate("blobs", n, 3, 7, 11, 0.06), head.format(n=n), line)
        argv = command("kmeans", folder / name, 7)
        show(f"kmeans 7, from {name}", argv, path, first_k(7) if name == "rows" else None)
    for options, peer in [
        ("--init forgy", "KMeans(7, init='random', n_init=1, tol=0)"),
        ("--init kmeans++", "KMeans(7, n_init=1, tol=0)"),
        ("--restarts 10", "KMeans(7, n_init=10, tol=0)"),
        ("--elbow --restarts 3", None),
        ("--gap --restarts 3 --references 4", None),
        ("--scale", None),
        ("--output report", None),
        ("--output summary", None),
        ("--plot", None),
    ]:
        words = [*options.split(), *[folder / "plot.svg"] * (options == "--plot")]
        show(f"kmeans 7 {options}", command("kmeans", path, 7, "--seed", 1, *words), path, peer)
    eps = round(0.6 / n ** (1 / 3), 4)
    for options in ("", "--min-pts 30", "--output summary"):
        argv = command("dbscan", path, eps, *options.split())
        show(f"dbscan {eps} {options}", argv, path, None if options else by_density(eps))
    for module, call in [("kmeans", "7"), ("kmeans", "7, restarts=10, seed=1"), ("dbscan", eps)]:
        call = f"{module}.{module}(points, {call})"
        code = f"import sys; sys.path.insert(0, {str(ROOT)!r}); import {module}; {ROWS}; {call}"
        show(call[7:], [sys.executable, "-c", code, path], path)
    wide = write(folder / "wide", generate("blobs", n // 2, 12, 9, 11))
    show("kmeans 9, half the rows in 12 columns", command("kmeans", wide, 9), wide, first_k(9))
    show("dbscan 0.14, the same", command("dbscan", wide, 0.14), wide, by_density(0.14))


def shapes(folder):
    rng = Random(5)
    few = [(rng.random(), rng.random()) for _ in range(25)]

    def blobs(n, d, move=lambda row, point: point):
        return (move(row, point) for row, (_, point) in enumerate(generate("blobs", n, d, 10, 5)))

    def uniform(n, d):
        return (point for _, point in generate("uniform", n, d, seed=5))

    def outlier(row, point):
        return (1e12,) * len(point) if row == 77 else point

    for name, points, runs in [
        ("25 distinct points", (rng.choice(few) for _ in range(100_000)), "k10 k100 d0.1"),
        (
            "0.1 lattice",
            ((round(x, 1), round(y, 1)) for x, y in uniform(100_000, 2)),
            "k10 k50 d0.1",
        ),
        ("30,000 sorted values", ((i / 30_000,) for i in range(30_000)), "k10 k30"),
        ("10,000 x 2", uniform(10_000, 2), "k1000 k10000"),
        ("200,000 x 2", uniform(200_000, 2), "k1000 d0.1 d0"),
        ("200,000 copies", ((0.5, 0.5) for _ in range(200_000)), "k10 d0.1"),
        ("a chain of 200,000", ((i / 200_000, 0.5) for i in range(200_000)), "d0.000006"),
        ("100,000 x 2, an outlier", blobs(100_000, 2, outlier), "k10 d0.005"),
        (
            "100,000 x 2, offset 4e9",
            blobs(100_000, 2, lambda _, p: (p[0] + 4e9, p[1])),
            "k10 d0.005",
        ),
        ("100,000 x 2, mixed scales", blobs(100_000, 2, lambda _, p: (p[0] * 1e6, p[1])), "k10 d5"),
        ("20,000 x 8, an outlier", blobs(20_000, 8, outlier), "k20 d0.1"),
        ("30,000 x 10", uniform(30_000, 10), "d2 d0.5"),
        ("50,000 x 5", uniform(50_000, 5), "k8 d0.1 d0.4"),
        ("2,000 x 500", blobs(2000, 500), "k10 d1.25"),
    ]:
        path = write(folder / "shape", (("p", point) for point in points))
        for run in runs.split():
            script, peer = ("kmeans", first_k) if run[0] == "k" else ("dbscan", by_density)
            show(f"{name}: {script} {run[1:]}", command(script, path, run[1:]), path, peer(run[1:]))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=["features", "shapes"])
    parser.add_argument("--rows", type=int, default=2000, help="N; default 2000")
    options = parser.parse_args()
    print(f"{'ours':>54}{'scikit-learn':>29}")
    with tempfile.TemporaryDirectory() as folder:
        for factor in (1, 10, 100) if options.part != "shapes" else ():
            features(Path(folder), options.rows * factor)
        if options.part != "features":
            shapes(Path(folder))


if __name__ == "__main__":
    main()
