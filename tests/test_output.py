"""The report, the summary and the picture."""

import math
import os
import re
import sys
import unittest
from xml.etree import ElementTree

import reference
from support import CommandTest, counted, kmeans, labeled, sample

SVG = "{http://www.w3.org/2000/svg}"
FLOWERS = "n,x,y,kind\n1,0,0,a\n2,10,100,b\n3,2,0,a\n4,12,100,b\n5,11,103,a\n"


class Report(CommandTest):
    def test_the_format(self):
        self.assertEqual(
            self.output("kmeans", self.write("a 0 1\nb 8 .1\nc 1 1\n"), 2, "--output", "report"),
            "% 2 dimensions\n% 3 points\n% 2 clusters/centroids\n"
            "% 0.5 within-cluster sum of squares\n"
            "0 0.5 1.0\n1 8.0 0.1\n0 0.0 1.0\n1 8.0 0.1\n0 1.0 1.0\n",
        )

    def test_centers_and_wcss_belong_to_the_ids(self):
        points = [(x / 3, y * 7) for x, y in sample("blobs", 90, 2)]
        for options in ("", "--restarts 5", "--gap --references 5", "--elbow", "--scale"):
            with self.subTest(options):
                lines = self.output(
                    "kmeans", 6, *options.split(), stdin=counted(points)
                ).splitlines()
                k, wcss = int(lines[2].split()[1]), float(lines[3].split()[1])
                rows = [(int(j), tuple(map(float, xs))) for j, *xs in map(str.split, lines[4:])]
                self.assertEqual([point for _, point in rows[k:]], points)
                self.assertEqual([j for j, _ in rows[:k]], list(range(k)))
                for j, center in rows[:k]:
                    if members := [point for i, point in rows[k:] if i == j]:
                        self.assertEqual(center, reference.mean(members))
                units = [max(xs) - min(xs) if options == "--scale" else 1 for xs in zip(*points)]
                offsets = [zip(point, rows[j][1], units) for j, point in rows[k:]]
                squares = [((x - c) / unit) ** 2 for offset in offsets for x, c, unit in offset]
                self.assertAlmostEqual(wcss, math.fsum(squares), places=11)


class Scale(CommandTest):
    def test_columns_run_from_0_to_1_and_a_constant_one_is_0(self):
        self.assertEqual(kmeans.scaled([[2, 4, 10], [7, 7, 7]]), [[0, 0.25, 1], [0, 0, 0]])

    def test_eps_and_distances_are_in_scaled_units(self):
        name = self.write("a 0 0\nb 10 1\nc 1000 0\nd 20 0\ne 990 1\n")
        self.assertEqual(self.output("dbscan", name, 25).split(), ["0", "0", "-1", "0", "-1"])
        scaled = self.output("dbscan", name, 0.05, "--scale", "--min-pts", 2)
        self.assertEqual(scaled.split(), ["0", "-1", "-1", "0", "-1"])


class Summary(CommandTest):
    def summary(self, script, text, *arguments):
        output = self.output(script, self.write(text), *arguments, "--output", "summary")
        self.assertLessEqual(max(map(len, output.splitlines())), 80)
        return output

    def test_the_whole_text(self):
        self.assertEqual(
            self.summary("kmeans", FLOWERS, 2).splitlines(),
            [
                "Read      data.txt: 5 rows, as a table separated by commas",
                "Columns   x, y",
                "Label     kind",
                "Left out  n",
                "Method    k-means, k = 2, from the first K rows",
                "Passes    2",
                "Clusters  2",
                "WCSS      10",
                "",
                "cluster  size   x    y",
                "      0     2   1    0",
                "      1     3  11  101",
                "",
                # (2 - 4 * 4 / 10) / (4 - 4 * 4 / 10), from the pairs of rows.
                "Classes against clusters: adjusted Rand index 0.1667",
                "",
                "cluster  a  b",
                "      0  2  0",
                "      1  1  2",
            ],
        )

    def test_noise_and_empty_clusters(self):
        self.assertIn("Noise     2 of the rows", self.summary("dbscan", FLOWERS, 5))
        self.assertIn("Clusters  0", self.summary("dbscan", FLOWERS, 0))
        self.assertIn("Empty     1\n", self.summary("kmeans", "a 1\nb 1\nc 5\n", 3))

    def test_the_seed_shown_repeats_the_run(self):
        text, options = labeled(sample("uniform", 50, 2)), (9, "--init", "forgy")
        first = self.summary("kmeans", text, *options)
        seed = re.search(r"seed\s+(\d+)", first)[1]
        self.assertEqual(self.summary("kmeans", text, *options, "--seed", seed), first)

    def test_a_row_for_each_k(self):
        text = "a 0\nb 1\nc 10\nd 11\ne 0.5\nf 10.5\n"
        gap = self.summary("kmeans", text, 3, "--gap", "--seed", 1)
        self.assertRegex(gap, r"k +WCSS +gap +standard error\n +1 +151 .*\nchosen: 2 +1 .*\n +3 ")
        self.assertRegex(self.summary("kmeans", text, 3, "--elbow"), r"k +WCSS\n.*\nchosen: 2 +1\n")

    def test_many_columns_and_many_labels_stay_readable(self):
        points = sample("blobs", 200, 25)
        for classes, words in [(200, "Every label is different"), (199, "(169 more)")]:
            text = "".join(f"name{i % classes}{labeled([p])}" for i, p in enumerate(points))
            output = self.summary("kmeans", text, 3)
            self.assertIn(words, output)
            self.assertLess(output.count("\n"), 80)

    def test_labels_cannot_drive_a_terminal(self):
        output = self.summary("kmeans", b"\x1b[2J 1\n\x1b[2J 2\n\xff 9\n", 2)
        self.assertIn(r"cluster  \x1b[2J  \xff", output)


class Picture(CommandTest):
    def draw(self, script, text, *arguments, name="data.txt"):
        """The picture's tree, its texts, and how many marks there are of each style."""
        self.output(script, self.write(text, name), *arguments, "--plot", "out.svg")
        root = ElementTree.parse(self.folder / "out.svg").getroot()
        self.assertEqual(
            {e.tag.removeprefix(SVG) for e in root} - {"circle"}, {"rect", "text", "path"}
        )
        marks = {}
        for path in root.iter(SVG + "path"):
            self.assertNotRegex(path.get("d"), "nan|inf")
            if path.get("stroke-linecap"):
                style = path.get("stroke"), re.search("[mh].", path.get("d"))[0]
                marks[style] = marks.get(style, -1) + path.get("d").count("M")  # Less the legend's.
        return root, "\n".join(e.text or "" for e in root.iter(SVG + "text")), marks

    def test_points_centers_axes_and_legend(self):
        root, texts, marks = self.draw("kmeans", FLOWERS, 2)
        self.assertEqual(marks, {("#0072b2", "h0"): 2, ("#e69f00", "h0"): 3})
        self.assertLess({"x", "y", "0: 2, mostly a", "1: 3, mostly b"}, set(texts.split("\n")))
        low, high = [(float(c.get("cx")), float(c.get("cy"))) for c in root.iter(SVG + "circle")]
        self.assertTrue(low[0] < high[0] and low[1] > high[1])

    def test_noise_is_grey(self):
        _, texts, marks = self.draw("dbscan", FLOWERS, 5)
        self.assertEqual(marks["#b4b4b4", "h0"], 2)
        self.assertIn("noise: 2", texts)

    def test_it_says_what_it_shows(self):
        for d, words in [(1, "height is only for spacing"), (10, "first 2 of 10 columns")]:
            self.assertIn(words, self.draw("kmeans", labeled(sample("blobs", 30, d)), 2)[1])
        texts = self.draw("kmeans", "a 0\nb 0\nc 5\nd 5\n", 3, "--gap")[1]
        for words in ("log WCSS", "gap and its standard error", "k (chosen: 2)"):
            self.assertIn(words, texts)

    def test_extreme_ranges(self):
        for text in ("a 1 1\n", "a 1e150 -1e150\nb 1e150 1e150\n", "a 0 4e15\nb 5e-324 4e15\n"):
            self.assertEqual(sum(self.draw("kmeans", text, 1)[2].values()), text.count("\n"))

    def test_a_large_input_is_thinned(self):
        _, texts, _ = self.draw(
            "dbscan", labeled(sample("uniform", 40_000, 2)), 0.002, "--min-pts", 1
        )
        self.assertRegex(texts, r"Thinned to [\d,]+ of 40,000 points")
        self.assertLess((self.folder / "out.svg").stat().st_size, 2_000_000)

    @unittest.skipUnless(sys.platform == "linux", "needs a file system that takes any name")
    def test_text_from_the_file_stays_text(self):
        text = b"<b>&x,]]>\x01,k\n7,2,<i>\xff\xef\xbf\xbf\n3,4,<i>\xff\xef\xbf\xbf\n"
        texts = self.draw("kmeans", text, 1, name=os.fsdecode(b"<a>&\x02\xff.csv"))[1]
        for words in ("<b>&x", r"]]>\x01", r"<i>\xff\uffff", r"<a>&\x02"):
            self.assertIn(words, texts)
