"""The SVG: where its marks are, how they look, and what it says."""

import math
import re
import tracemalloc
from itertools import combinations
from random import Random
from xml.etree import ElementTree

import reference
from helpers.support import FLOWERS, CommandTest, dbscan, kmeans, labeled, sample

SVG = "{http://www.w3.org/2000/svg}"
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#c4c4c4"


def numbers(element, *names):
    return tuple(float(element.get(name)) for name in names)


class Picture(CommandTest):
    def draw(self, script, text, *arguments):
        """The picture's texts, and by color the places of the marks in its main panel."""
        self.output(script, self.write(text), *arguments, "--plot", "out.svg")
        self.svg = (self.folder / "out.svg").read_text("utf-8")
        self.assertNotRegex(self.svg, r"\b(nan|inf)\b|<style|class=|h0")  # Qt needs the last three.
        self.root = ElementTree.fromstring(self.svg)
        self.frame = kmeans.Box(
            *numbers(self.root.find(f"{SVG}g/{SVG}rect"), *"xy", "width", "height")
        )
        marks = {}
        for path in self.root.iter(SVG + "path"):
            for x, y in re.findall(r"M([-\d.]+) ([-\d.]+)m", path.get("d")):
                if self.frame.holds(kmeans.Box(float(x), float(y), 0, 0)):
                    marks.setdefault(path.get("fill"), []).append((float(x), float(y)))
        return [element.text or "" for element in self.root.iter(SVG + "text")], marks

    def rings(self):
        places = {numbers(circle, "cx", "cy") for circle in self.root.iter(SVG + "circle")}
        return sorted(place for place in places if place[0] < self.frame.right)

    def test_title_points_centers_axes_and_legend(self):
        texts, marks = self.draw("kmeans", FLOWERS, 2)
        self.assertEqual({color: len(own) for color, own in marks.items()}, {BLUE: 2, ORANGE: 3})
        self.assertEqual(texts[0], "data.txt, by k-means: 2 clusters")
        self.assertLess({"x", "y", "0: 2 rows, 100% a", "1: 3 rows, 67% b"}, set(texts))
        self.assertEqual(len(self.rings()), 2)
        for ring, color in zip(self.rings(), (BLUE, ORANGE)):
            self.assertLess(math.dist(ring, reference.mean(marks[color])), 0.2)
        self.assertIn("<title>row 5, a: cluster 1</title>", self.svg)

    def test_two_columns_have_equal_units_unless_scaled_or_too_unequal(self):
        for width, options, is_equal in [(3, [], True), (3, ["--scale"], False), (100, [], False)]:
            [[a, b]] = self.draw("kmeans", f"a 0 0\nb {width} 1\n", 1, *options)[1].values()
            self.assertEqual(round((b[0] - a[0]) / (a[1] - b[1]), 2) == width, is_equal)

    def test_scaled_columns_are_drawn_in_the_files_units(self):
        for option in ("--scale", "--standardize"):
            texts, _ = self.draw("kmeans", "x,y\n1000,-50\n3000,-10\n2000,-20\n", 1, option)
            self.assertLess({"1000", "2000", "3000", "-50", "-30", "-10"}, set(texts))

    def test_a_notebook_shows_what_save_writes(self):
        """A notebook asks an object for _repr_svg_(), and puts that text into its page."""
        picture = kmeans.kmeans([[0, 0], [9, 9], [1, 0]], 2).plot()
        picture.save(self.folder / "out.svg")
        self.assertEqual(picture._repr_svg_(), (self.folder / "out.svg").read_text())
        root = ElementTree.fromstring(picture._repr_svg_())
        self.assertEqual(root.tag, SVG + "svg")
        self.assertIn("k-means: 2 clusters", [text.text for text in root.iter(SVG + "text")])

    def test_more_columns_go_on_their_principal_components(self):
        """The points lie along three directions at right angles, with variances as 9, 4 and 1."""
        directions = [(3, (1, 2, 2)), (2, (2, 1, -2)), (1, (2, -2, 1))]
        points = [[50.0 + sign * r * x for x in v] for r, v in directions for sign in (1, -1)]
        texts, marks = self.draw("kmeans", labeled(points), 1)
        self.assertIn("component 1: 64.29% of the variance", texts)
        self.assertIn("component 2: 28.57% of the variance", texts)
        self.assertTrue(any(text.startswith("more column 2, less column 4") for text in texts))
        [[a, b, c, d, e, f]] = marks.values()
        self.assertAlmostEqual(math.dist(a, b) / math.dist(c, d), 3 / 2, 2)
        self.assertLess(math.dist(e, f), 1)

    def test_a_profile_shows_what_sets_each_cluster_apart(self):
        """In the first column the clusters are 10 apart, and the deviation is sqrt(100 / 3)."""
        texts, _ = self.draw("kmeans", "p,q,r\n0,1,5\n10,1,5\n0,2,5\n10,2,5\n", 2)
        figures = [text for text in texts if re.fullmatch(r"[-+]\d\.\d", text)]
        self.assertEqual(figures[-6:], ["-1.7", "+0.0", "+0.0", "+1.7", "+0.0", "+0.0"])

    def test_noise_is_grey_and_dbscan_has_no_centers(self):
        texts, marks = self.draw("dbscan", FLOWERS, 5)
        self.assertEqual(len(marks[GREY]), 2)
        self.assertIn("noise: 2 rows", texts)
        self.assertNotIn("circle", self.svg)

    def test_clusters_that_touch_differ_in_color_and_a_short_legend_says_so(self):
        """Each stripe is 1 from the next. Seven colors in turn would give 0 and 7 the same."""
        order = [stripe for pair in zip(range(15), range(15, 30)) for stripe in pair]
        ys = [order.index((i * 7) % 30) for i in range(30)]
        points = [(x / 2, float(y)) for y in ys for x in range(40)]
        texts, marks = self.draw("dbscan", labeled(points), 0.6, "--min-pts", 2)
        colors = {y: color for color, own in marks.items() for _, y in own}
        stripes = [colors[y] for y in sorted(colors)]
        self.assertEqual(len(stripes), 30)
        self.assertFalse(any(a == b for a, b in zip(stripes, stripes[1:])))
        self.assertIn("and 6 smaller clusters", texts)

    def test_memory_follows_the_clusters_when_a_far_row_squeezes_them_together(self):
        """A set of neighbors for each cluster would hold a million ids."""
        result = dbscan.dbscan([*sample("uniform", 1000, 2), (1e6, 1e6)], 0, 1)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        result.plot()
        self.assertLess(tracemalloc.get_traced_memory()[1], 10_000_000)

    def test_no_name_is_over_another_or_outside_the_frame(self):
        rng = Random(1)
        places = [(9, 9), (-9, 0), *((rng.random(), rng.random()) for _ in range(58))]
        self.draw("kmeans", "".join(f"Name{i} {x} {y}\n" for i, (x, y) in enumerate(places)), 3)
        boxes = []
        for text in self.root.iter(SVG + "text"):
            if text.text.startswith("Name"):
                (x, y), width = numbers(text, *"xy"), 6 * len(text.text)
                boxes.append(kmeans.Box(x - width / 2, y - 8, width, 10))
        self.assertEqual(len(boxes), 60)
        self.assertTrue(all(map(self.frame.holds, boxes)))
        self.assertFalse(any(a.meets(b) for a, b in combinations(boxes, 2)))

    def test_wards_dendrogram_and_its_cut(self):
        texts, _ = self.draw("kmeans", "Al 10\nBo 0\nCy 2\nDi 14\n", 2, "--method=ward")
        names = [text for text in texts if text in ["Al", "Bo", "Cy", "Di"]]
        self.assertEqual(names[4:], ["Al", "Di", "Bo", "Cy"])
        forks = re.findall(r'd="M\S+ (\S+)L\S+ (\S+)L\S+ \S+L', self.svg)
        (floor, low), (_, middle), (_, top) = [map(float, fork) for fork in forks]
        self.assertAlmostEqual((floor - top) / (floor - low), math.sqrt(242) / 2, 1)
        ticks = {text.text: float(text.get("y", 0)) for text in self.root.iter(SVG + "text")}
        self.assertAlmostEqual((floor - low) / (ticks["0"] - ticks["10"]), 2 / 10, 2)  # Bo to Cy.
        cut = float(re.search(r'M\S+ (\S+)L[^"]*"[^>]*dasharray', self.svg)[1])
        self.assertTrue(top < cut < middle and "cut at k = 2" in texts)
        texts, _ = self.draw("kmeans", labeled(sample("blobs", 300, 2)), 3, "--method=ward")
        self.assertIn("Dendrogram of the top 59 merges", texts)

    def test_every_method_draws_every_row_in_any_number_of_columns(self):
        for d in (1, 2, 3):
            for line, rings in [
                ("kmeans 3 --log --standardize", 3),
                ("dbscan 0.05", 0),
                ("dbscan 0", 0),
                ("kmeans 3 --method medoids", 3),
            ]:
                script, *arguments = line.split()
                _, marks = self.draw(script, labeled(sample("blobs", 20, d)), *arguments)
                drawn = [place for own in marks.values() for place in own]
                self.assertEqual((len(drawn), len(self.rings())), (20, rings), (d, line))
            self.assertLess(set(self.rings()), set(drawn))  # Medoids are marked on their rows.

    def test_a_sweep_adds_its_curves(self):
        texts, _ = self.draw("kmeans", "a 0\nb 0\nc 5\nd 5\n", 3, "--gap")
        self.assertLess({"log WCSS", "gap, with its standard error", "mean silhouette"}, set(texts))

    def test_extreme_ranges(self):
        for text in (
            "a 1 1\n",
            "a 1e150 -1e150\nb 1e150 1e150\n",
            "a 0 4e15\nb 5e-324 4e15\n",
            "a 1 1 1\nb 1 1 1\n",
            "a 0 0 1e150\nb 0 1e-300 -1e150\n",
        ):
            [marks] = self.draw("kmeans", text, 1)[1].values()
            self.assertEqual(len(marks), text.count("\n"))

    def test_a_large_input_is_thinned(self):
        texts, _ = self.draw("dbscan", labeled(sample("uniform", 20_000, 2)), 1e-4, "--min-pts", 1)
        self.assertRegex(texts[1], r"20,000 rows, thinned to 10,\d\d\d")
        self.assertLess(len(self.svg), 2_000_000)
        self.draw("kmeans", labeled(sample("uniform", 5000, 2)), 1)
        paths = [path.get("d") for path in self.root.iter(SVG + "path")]
        self.assertLess(max(path.count("M") for path in paths), 2000)  # Qt cuts longer ones.

    def test_text_from_the_file_stays_text(self):
        text = b"<b>&x,]]>\x01,k\n7,2,<i>\xff\xef\xbf\xbf\n3,4,&amp;\n"
        texts = "\n".join(self.draw("kmeans", text, 1)[0])
        for words in ("<b>&x", r"]]>\x01", r"<i>\xff\uffff", "&amp;"):
            self.assertIn(words, texts)
