"""What the harness's tests share: running it, and right programs that differ from the reference."""

import itertools
import os
import shutil
import sys
import unittest

from harness import rounding
from harness.wrong_programs import END, MEAN, NEAR, POINT, SQUARES
from helpers.support import ROOT, CommandTest

needs_java = unittest.skipUnless(shutil.which("javac") and shutil.which("java"), "needs a JDK")

# Two cases that the submissions below pass: with K 1 each id is 0, and with K 2 each row is alone.
CASES = {
    "cases/two.txt": "a 0\nb 1\n",
    "cases/two.kmeans-1.out": "0\n0\n",
    "cases/two.kmeans-2.out": "0\n1\n",
}
PYTHON = "import sys; print(0); print(int(sys.argv[2]) - 1)"
JAVA = """public class KMeans {
    public static void main(String[] args) { System.out.println("0\\n" + Ids.last(args[1])); }
}
"""
JAVA_HELPER = "class Ids { static int last(String k) { return Integer.parseInt(k) - 1; } }"

# Changes to reference.py that the assignments allow, but that give other ids where rounding
# decides. data/cases/rounding has a case of each name, which only this project's scripts must pass.
ROUND_OTHERWISE = {
    "never-ends-in-a-cycle": [(END, "if ids in seen[-1:] or len(seen) == 999:")],
    "no-tie-in-doubles": [
        (POINT, "from decimal import Decimal; point = tuple(Decimal(x.decode()) for x in fields)"),
        ("total = 0.0", "total = 0"),
        ("totals = [0.0]", "totals = [0]"),
    ],
    "distance-is-added-backwards": [("in range(len(p)):", "in reversed(range(len(p))):")],
    "mean-is-added-backwards": [("for point in members:", "for point in members[::-1]:")],
    "mean-is-not-divided-last": [
        ("+= point[t]", "+= point[t] / len(members)"),
        (MEAN, "return tuple(totals)"),
    ],
}

# More changes of that kind.
MATH_DIST = [
    (SQUARES, "[math.dist(point, center) for"),
    (NEAR, "math.dist(points[i], points[j]) <= eps"),
]
EPS_SQUARED = [(NEAR, "squared(points[i], points[j]) <= eps * eps")]
FSUM = [(MEAN, "return tuple(math.fsum(xs) / len(xs) for xs in zip(*members))")]
RUNNING_MEAN = [
    ("for point in members:", "for count, point in enumerate(members, 1):"),
    ("+= point[t]", "+= (point[t] - totals[t]) / count"),
    (MEAN, "return tuple(totals)"),
]


def rounding_decides(job, points, argument):
    """Whether some comparison in the job kmeans or dbscan could go either way."""
    if job == "dbscan":
        check = rounding.DBSCANCheck(points, float(argument))
        return not all(
            check.are_certain_neighbors(point, points[other])
            for row, point in enumerate(points)
            for other in check.possible_neighbors(row)
        )
    search = rounding.KMeansSearch(points, [0] * len(points))
    members, is_settled = tuple((point,) for point in points[: int(argument)]), False
    while not is_settled:
        first_way, *other_ways = itertools.islice(search.next_passes(members), 2)
        if other_ways:
            return True
        _, members, is_settled = first_way
    return False


@unittest.skipUnless(os.name == "posix" and shutil.which("sh"), "needs a POSIX shell")
class HarnessTest(CommandTest):
    """Runs autograde.sh in a scratch folder."""

    def run_harness(self, *arguments, script=ROOT / "tests/autograde.sh", **settings):
        defaults = {"PYTHON": sys.executable, "CASES": "", "CLASS": "", "RESULTS": ""}
        return self.launch(["sh", script, *arguments], env={**os.environ, **defaults, **settings})

    def grade(self, *arguments, **settings):
        """The exit status, and all that was printed."""
        done = self.run_harness(*arguments, **settings)
        return done.returncode, done.stdout + done.stderr

    def write_files(self, files):
        """Write each path's content, making the folders on the way."""
        for path, content in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            self.write(content, path)
