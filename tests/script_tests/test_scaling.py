"""--scale, --standardize and --log."""

import math
import statistics
from random import Random

import reference
from helpers.support import CommandTest, dbscan, kmeans, labeled, sample


class Scale(CommandTest):
    def test_each_scaling_gives_what_the_scaled_file_gives(self):
        points = [(x * 1000, y, 0.1) for x, y in sample("uniform", 40, 2)]
        for option, unit in [
            ("--scale", lambda xs: (min(xs), max(xs) - min(xs))),
            ("--standardize", lambda xs: (statistics.mean(xs), statistics.stdev(xs))),
        ]:
            units = list(map(unit, zip(*points)))
            moved = [[(x - a) / (b or 1) for x, (a, b) in zip(point, units)] for point in points]
            ids, centers = reference.lloyd(moved, moved[:4])
            report = self.output(
                "kmeans", self.write(labeled(points)), 4, option, "--output=report"
            )
            lines = [line.split() for line in report.splitlines()]
            self.assertEqual([int(line[0]) for line in lines[8:]], ids)
            wcss = sum(reference.squared(p, centers[j]) for p, j in zip(moved, ids))
            self.assertAlmostEqual(float(lines[3][1]), wcss)

    def test_a_column_that_is_constant_but_for_rounding_becomes_0(self):
        for a, b in [(0.3, 0.1 + 0.2), (3e20, 3.0000000000000007e20), (1 - 6e-16, 1 + 9e-16)]:
            name = self.write(labeled([(0, a), (9, a), (4, b), (5, b), (6, a), (3, b)]))
            for option in ("--scale", "--standardize"):
                self.assertEqual(self.output("kmeans", name, 2, option).split(), [*"010110"])
        name = self.write(labeled([(1e15 + x / 8,) for x in (0, 7, 1, 6)]))
        self.assertEqual(self.output("kmeans", name, 2, "--scale").split(), [*"0101"])

    def test_logs_come_before_any_scaling(self):
        amounts = [(0, 3), (5000, 2), (90, 800), (1, 1), (300, 5), (2, 600)]
        logs = self.write(labeled([map(math.log1p, point) for point in amounts]), "logs.txt")
        name = self.write(labeled(amounts))
        for options in ([], ["--standardize"]):
            ids = self.output("kmeans", name, 3, "--log", *options, "--assign", name)
            self.assertEqual(ids, self.output("kmeans", logs, 3, *options))
            self.assertEqual(ids.split(), [*"012012"])

    def test_with_logs_the_report_and_the_summary_have_the_centers_in_use(self):
        """1 + x is 1, 100, 10**4 and 10**6, so the geometric means are 10 and 10**5."""
        name = self.write("a 0\nb 999999\nc 99\nd 9999\n")
        for options in ([], ["--scale"], ["--standardize"]):
            lines = self.output(
                "kmeans", name, 2, "--log", *options, "--output=report"
            ).splitlines()
            self.assertEqual([round(float(line[2:]), 6) for line in lines[4:6]], [9, 99999])
            summary = self.output("kmeans", name, 2, "--log", *options, "--output=summary")
            self.assertRegex(summary, r"geometric.*\n.*\n +0 .* 9\n +1 .* 99999\n +all .* 999\n")

    def test_with_logs_each_center_is_in_its_own_cluster(self):
        """At first, the mean of the logarithms of 1 + x is a fifth of that of 100."""
        data = kmeans.load([0, 99, 0, 0, 0], log=True)
        for result in (kmeans.kmeans(data, 1), kmeans.ward(data, 1), dbscan.dbscan(data, 9)):
            self.assertAlmostEqual(result.centers[0][0], 100**0.2 - 1)
        rng = Random(1)
        data = kmeans.load([[rng.lognormvariate(0, 4) for _ in "xyz"] for _ in range(99)], log=True)
        result = kmeans.kmeans(data, 6)
        self.assertEqual(result.predict(result.centers), list(range(6)))
        again = kmeans.kmeans(data, 6, init=result.centers)
        self.assertEqual((again.ids, again.passes), (result.ids, 2))

    def test_the_logarithm_of_a_negative_value_keeps_its_sign(self):
        """As logarithms, -1000 and -100 are 2.3 apart, and -100 and 100 are 9.2 apart."""
        name = self.write("a -1000\nb 100\nc -100\nd 1000\n")
        self.assertEqual(self.output("dbscan", name, 2.3, "--log").split(), [*"0101"])
        self.assertEqual(self.output("dbscan", name, 2.2, "--log").split(), ["-1"] * 4)
        empty = self.output("kmeans", self.write("a -7\nb -7\n"), 2, "--log", "--output=report")
        self.assertAlmostEqual(float(empty.splitlines()[5].split()[1]), -7)

    def test_eps_and_distances_are_in_scaled_units(self):
        name = self.write("a 0 0\nb 10 1\nc 1000 0\nd 20 0\ne 990 1\n")
        self.assertEqual(self.output("dbscan", name, 25).split(), ["0", "0", "-1", "0", "-1"])
        scaled = self.output("dbscan", name, 0.05, "--scale", "--min-pts", 2)
        self.assertEqual(scaled.split(), ["0", "-1", "-1", "0", "-1"])
