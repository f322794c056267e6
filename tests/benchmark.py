"""Whole-process time and peak memory: python tests/benchmark.py [PART...] [--rows N]

peers     blobs and data shaped like real work, beside SciPy and scikit-learn if installed
features  each format, option and Python call on N and 100 N rows, against the plain run
shapes    further kinds of input, and those that trip naive speed-ups
growth    DBSCAN on n and on 10 n rows

Each time is the best of up to 3 runs. Nothing here passes or fails.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.limits import measure
from helpers import benchmark_shapes
from helpers.support import ROOT, command

ROWS = "points = [list(map(float, line.split()[1:])) for line in open(sys.argv[1])]"
ARRAY = (
    "import numpy; d = len(open(sys.argv[1]).readline().split()); "
    "X = numpy.loadtxt(sys.argv[1], usecols=range(1, d), ndmin=2)"
)
SKLEARN = "from sklearn.cluster import DBSCAN, KMeans; from sklearn.metrics import silhouette_score"
# kmeans2 has no test for the end of a run, so it is called one pass at a time until no id changes.
SCIPY = """
from scipy.cluster.vq import kmeans2
centers, ids, before = X[:{k}], -1, -2
while not numpy.array_equal(ids, before):
    before = ids
    centers, ids = kmeans2(X, centers, iter=1, minit="matrix", check_finite=False)
print(*ids.tolist(), sep="\\n")
"""
BEST_SILHOUETTE = (
    "max((KMeans(k, n_init=10, tol=0, max_iter=10**6).fit_predict(X) "
    "for k in range(2, {max_k} + 1)), key=lambda ids: silhouette_score(X, ids, sample_size=5000))"
)
FORMATS = {  # The head of the file, and a row.
    "counted": ("% 3 dimensions\n% {n} points\n", "{} {} {}\n"),
    "bare": ("", "{} {} {}\n"),
    "csv": ("x,y,z,kind\n", "{},{},{},p\n"),
    "german": ("x;y;z;Art\n", '{};{};{};"p"\n'),
    "arff": ("@relation r\n" + "@attribute x real\n" * 3 + "@data\n", "{},{},{}\n"),
}
# A case is a shape, its rows and columns, and commands without their FILE.
PEERS = [
    ("blobs", 1000, 10, "kmeans 5; kmeans 8 --silhouette; dbscan 0.15"),
    ("ratings", 2500, 12, "kmeans 8 --silhouette"),
    ("blobs", 100_000, 2, "kmeans 10; kmeans 10 --restarts 10; dbscan 0.005"),
    ("pixels", 100_000, 3, "kmeans 16; kmeans 8 --silhouette"),
    ("amounts", 50_000, 5, "kmeans 8; kmeans 8 --restarts 10; dbscan 5"),
    ("ratings", 30_000, 40, "kmeans 12"),
    ("places", 100_000, 2, "kmeans 30; dbscan 0.05 --min-pts 100"),
    ("topics", 3000, 300, "kmeans 20; dbscan 0.2 --min-pts 2"),
]
SHAPES = [
    ("pixels", 300_000, 3, "kmeans 8"),
    ("amounts", 200_000, 4, "kmeans 12"),
    ("ratings", 20_000, 100, "kmeans 10"),
    ("places", 300_000, 2, "kmeans 100"),
    ("sentinels", 100_000, 5, "kmeans 10; dbscan 0.03"),
    ("clicks", 100_000, 4, "kmeans 12"),
    ("one_zero", 4000, 600, "kmeans 2; dbscan 1"),
    ("copies", 200_000, 2, "kmeans 10; kmeans 100; dbscan 0.1; dbscan 0"),
    ("diagonals", 200_000, 2, "dbscan 0.007; dbscan 0.007 --min-pts 100"),
    ("blobs", 100_000, 2, "kmeans 10 --elbow; kmeans 1000; dbscan --suggest"),
    ("blobs", 1_000_000, 2, "kmeans 10; dbscan 0.002"),
    ("blobs", 5000, 2, "kmeans 10 --method medoids"),
    ("blobs", 20_000, 2, "kmeans 10 --method ward"),
    ("topics", 2000, 400, "kmeans 5; kmeans 5 --plot PLOT"),
    ("topics", 2500, 1536, "dbscan 0.1"),
]
GROWTH = [
    (shape, factor * n, d, line)
    for shape, n, d, line in [
        ("amounts", 30_000, 1, "dbscan 1 --min-pts 1000"),
        ("places", 20_000, 2, "dbscan 0.05 --min-pts 200"),
        ("pixels", 20_000, 3, "dbscan 3 --min-pts 20"),
        ("sentinels", 5000, 10, "dbscan 0.1 --min-pts 10"),
        ("ratings", 2000, 40, "dbscan 4 --min-pts 5"),
        ("topics", 400, 1500, "dbscan 0.2 --min-pts 2"),
    ]
    for factor in (1, 10)
]


def timed(argv):
    """Seconds and megabytes, or None."""
    runs = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 3:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        status, *cost = measure(list(map(str, argv)), 60, 4096, **quiet)
        if status:
            return None
        runs.append(cost)
    return min(runs)


def show(name, cost, remark=""):
    cells = f"{cost[0]:7.2f} s {cost[1]:5.0f} MB" if cost else " failed, or past 60 s or 4 GB"
    print(f"{name:66}{cells}  {remark}", flush=True)


def write(path, shape, n, d, head="", line=None):
    line = line or "p" + " {}" * d + "\n"
    with path.open("w") as file:
        file.write(head.format(n=n))
        for point in benchmark_shapes.points(shape, n, d):
            text = line.format(*point)
            file.write(text.replace(".", ",") if ";" in line else text)
    return path


def ours(line, path):
    script, *words = line.split()
    places = {"PLOT": path.with_name("plot.svg"), "NEW": path.with_name("new")}
    return command(script, path, *[places.get(word, word) for word in words])


def scikit_learn(line, path):
    script, value, *options = line.split()
    if script == "dbscan":
        ids = f"DBSCAN({value}, min_samples={options[1] if options else 'd'}).fit_predict(X)"
    elif options == ["--silhouette"]:
        ids = BEST_SILHOUETTE.format(max_k=value)
    elif options:
        ids = f"KMeans({value}, n_init={options[1]}, tol=0, max_iter=10**6).fit_predict(X)"
    else:
        ids = f"KMeans({value}, init=X[:{value}], n_init=1, tol=0, max_iter=10**6).fit_predict(X)"
    code = f"import sys; {ARRAY}; {SKLEARN}; print(*{ids}.tolist(), sep='\\n')"
    return [sys.executable, "-c", code, path]


def scipy(line, path):
    """SciPy's command for one run of k-means. It has none for the other lines."""
    script, k, *options = line.split()
    if script != "kmeans" or options:
        return None
    return [sys.executable, "-c", f"import sys; {ARRAY}{SCIPY.format(k=k)}", path]


def installed_peers():
    """Each peer's name, and the function that gives its command."""
    peers = [("SciPy", "scipy", scipy), ("scikit-learn", "sklearn", scikit_learn)]
    return [(name, peer) for name, module, peer in peers if importlib.util.find_spec(module)]


def run_cases(folder, cases, peers=()):
    for shape, n, d, lines in cases:
        path = write(folder / "rows", shape, n, d)
        for line in lines.split("; "):
            cost = timed(ours(line, path))
            remarks = []
            for name, peer in peers:
                if cost and (argv := peer(line, path)) and (theirs := timed(argv)):
                    remarks.append(f"{name} {theirs[0]:.2f} s, {theirs[0] / cost[0]:.1f}x ours")
            show(f"{shape} {n:,} x {d}: {line}", cost, "; ".join(remarks))


def features(folder, n):
    path = write(folder / "rows", "blobs", n, 3)
    write(folder / "new", "blobs", n // 10, 3)
    eps = round(0.6 / n ** (1 / 3), 4)
    plain = {line: timed(ours(line, path)) for line in ("kmeans 7", f"dbscan {eps}")}

    def compare(name, argv, line="kmeans 7"):
        cost = timed(argv)
        show(f"{n:,} x 3: {name}", cost, cost and f"{cost[0] / plain[line][0]:.2f}x the plain run")

    for line, cost in plain.items():
        show(f"{n:,} x 3: {line}", cost)
        for option in ("--output table", "--output summary", "--plot PLOT", "--standardize"):
            compare(f"{line} {option}", ours(f"{line} {option}", path), line)
    for name, (head, line) in FORMATS.items():
        compare(f"from {name}", ours("kmeans 7", write(folder / name, "blobs", n, 3, head, line)))
    options = ["--output report", "--assign NEW", "--init kmeans++", "--restarts 10"]
    options += ["--gap --restarts 2 --references 3", "--silhouette"]
    calls = ["kmeans(points, 7)", "kmeans(points, 7).predict(points)"]
    calls += ["kmeans(points, 7, restarts=10)", "sweep(points, 7, restarts=2, references=3)"]
    calls += ["sweep(points, 7, rule='silhouette')"]
    if n <= 5000:
        for method in ("medoids", "ward"):
            options += [f"--method {method}", f"--method {method} --silhouette"]
            calls += [f"{method}(points, 7)", f"sweep(points, 7, method={method!r})"]
    for option in options:
        compare(f"kmeans 7 {option}", ours(f"kmeans 7 {option}", path))
    start = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from kmeans import *; {ROWS}"
    for call in calls:
        compare(call, [sys.executable, "-c", f"{start}; {call}", path])
    code = f"{start}; from dbscan import *; dbscan(points, {eps})"
    compare(f"dbscan(points, {eps})", [sys.executable, "-c", code, path], f"dbscan {eps}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--rows", type=int, default=2000, help="N; default 2000")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = {
            "peers": lambda: run_cases(folder, PEERS, installed_peers()),
            "features": lambda: [features(folder, options.rows * factor) for factor in (1, 100)],
            "shapes": lambda: run_cases(folder, SHAPES),
            "growth": lambda: run_cases(folder, GROWTH),
        }
        if set(options.parts) - set(parts):
            parser.error(f"a PART is one of: {', '.join(parts)}")
        for part in options.parts or parts:
            parts[part]()


if __name__ == "__main__":
    main()
