"""The table and the picture of dbscan.py --suggest."""

import re
from collections import Counter
from random import Random
from unittest import mock

import reference
from helpers.support import (
    ROOT,
    CommandTest,
    dbscan,
    kmeans,
    labeled,
    sample,
)

FILL = 9.96921e36  # What netCDF writes for a missing value.


class Suggest(CommandTest):
    def entries(self, *arguments):
        """Each line of the tables, as MinPts, EPS, large clusters, and the percentage outside."""
        self.text = self.output("dbscan", *arguments, "--suggest")
        lines = re.findall(r"(?m)^ +(\d+) +(\S+) +(\d+) +(\S+)% ", self.text)
        return [(int(m), float(eps), int(count), float(share)) for m, eps, count, share in lines]

    def test_each_entry_is_what_that_eps_gives_from_a_tenth_core_on(self):
        points = sample("blobs", 250, 2)
        entries = self.entries(self.write(labeled(points)), "--min-pts", 2)
        for min_pts, eps, count, outside in entries[::3]:
            sizes = Counter(reference.dbscan(points, eps, min_pts))
            large = [size for j, size in sizes.items() if j >= 0 and size >= 2.5]
            self.assertEqual((count, outside), (len(large), round(100 - sum(large) / 2.5, 1)))
        needed = sorted(sorted(reference.distance(p, q) for q in points)[1] for p in points)
        ends = [float(f"{eps:.2g}") for eps in (needed[24], 1.5 * needed[247])]
        self.assertEqual((len(entries), [entries[0][1], entries[-1][1]]), (15, ends))

    def test_it_finds_the_two_rings_and_draws_the_distances(self):
        entries = self.entries(ROOT / "data/rings.txt", "--plot", "out.svg")
        self.assertEqual({entry[0] for entry in entries}, {3, 9})  # 27 is over a twentieth of 400.
        self.assertIn((2, 0), [entry[2:] for entry in entries])
        self.assertRegex((self.folder / "out.svg").read_text(), "(?s)becomes core.*MinPts 9")

    def test_a_sample_says_so_and_its_values_hold_for_all_the_rows(self):
        points = sample("blobs", 3000, 2, groups=4, spread=0.02)
        with mock.patch.multiple(dbscan, TRIAL_VALUES=2000, CORE_DISTANCE_WORK=4 * 10**7):
            suggestions = dbscan.suggestions_for(kmeans.dataset_of(points), 27, kmeans.SERIAL)
        self.assertIn(
            "sample of 1,000 of the 3,000 rows", "".join(dbscan.suggestions_text(suggestions))
        )
        for trial in suggestions.trials[27][::3]:
            noise = dbscan.dbscan(points, trial.eps, 27).ids.count(-1)
            self.assertAlmostEqual(trial.noise, noise / 3000, delta=0.08)
        self.assertRegex("".join(dbscan.suggestions_text(suggestions)), "outside +noise\n")

    def test_clusters_under_a_hundredth_of_the_rows_show_in_what_a_run_gives(self):
        """One crowd of 100 rows, 100 triples and 100 lone rows, all far from each other."""
        points = [(i / 1000,) for i in range(100)]
        points += [(10.0 * i + j / 1000,) for i in range(1, 101) for j in range(3)]
        points += [(-10.0 * i,) for i in range(1, 101)]
        self.entries(self.write(labeled(points)), "--min-pts", 3)
        lines = [line.split() for line in self.text.splitlines()[5:]]
        plateau = [line[2:] for line in lines if 0.003 < float(line[1]) < 9]
        self.assertGreater(len(plateau), 5)
        self.assertEqual(plateau, [["1", "80.0%", "101", "20.0%"]] * len(plateau))

    def test_it_finds_hot_spots_where_most_rows_are_noise(self):
        rng = Random(1)
        spots = [(rng.gauss(x, 0.004), rng.gauss(x, 0.004)) for x in (0.2, 0.5, 0.8) * 50]
        name = self.write(labeled([*spots, *sample("uniform", 850, 2)]))
        entries = self.entries(name, "--min-pts", 9)
        self.assertGreaterEqual(sum(count == 3 and share > 80 for *_, count, share in entries), 5)

    def test_far_rows_stretch_neither_the_table_nor_the_picture(self):
        points = sample("blobs", 250, 2)
        far = [(FILL / i, -9999) for i in range(1, 9)]
        plain = self.entries(self.write(labeled(points)), "--min-pts", 3)
        odd = self.entries(self.write(labeled(points + far)), "--min-pts", 3, "--plot", "out.svg")
        self.assertEqual([entry[:3] for entry in odd], [entry[:3] for entry in plain])
        picture = (self.folder / "out.svg").read_text()
        self.assertIn(f"rows that need over {odd[-1][1]} are not drawn", picture)
        self.assertNotIn("e+", picture)

    def test_scaling_and_copies(self):
        name = self.write("a 0\nb 0\nc 0\nd 50\ne 1000\nf 1000\n")
        self.assertEqual(self.entries(name, "--scale")[0], (2, 0.05, 2, 0))
        self.assertEqual(self.entries(self.write("a 7\nb 7\n")), [(2, 0, 1, 0)])
