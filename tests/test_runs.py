"""Starts, restarts, and choosing k."""

import math
import statistics
import unittest
from collections import Counter
from random import Random
from unittest import mock

import awkward
import reference
from support import kmeans, points_of, sample


def space_of(points):
    return kmeans.Space(kmeans.columns_of(points))


def corners(count, seed=1):
    """Tight blobs of 15 points, at so many places of a 3 x 3 lattice."""
    rng = Random(seed)
    places = [(0, 0), (2, 2), (0, 2), (2, 0), (1, 1), (0, 1), (1, 0)][:count]
    return [(x + rng.gauss(0, 0.05), y + rng.gauss(0, 0.05)) for x, y in places * 15]


def plain_plus_plus(points, k, rng):
    """Greedy k-means++ with no shortcuts, drawing from rng in the same order."""
    centers = [points[int(rng.random() * len(points))]]
    while len(centers) < k:
        weights = [min(reference.squared(p, c) for c in centers) for p in points]
        trials = (
            rng.choices(points, weights, k=2 + int(math.log(k))) if any(weights) else points[-1:]
        )
        gains = [
            math.fsum(max(0, w - reference.squared(p, trial)) for p, w in zip(points, weights))
            for trial in trials
        ]
        centers.append(trials[gains.index(max(gains))])
    return centers


class Starts(unittest.TestCase):
    def test_forgy_draws_different_rows_uniformly(self):
        space, rng = space_of([[0], [1], [2], [3]]), Random(1)
        draws = Counter(tuple(kmeans.forgy(space, 2, rng)) for _ in range(2400))
        self.assertEqual(len(draws), 4 * 3)
        self.assertTrue(all(a != b and 150 < times < 250 for (a, b), times in draws.items()))

    def test_forgy_takes_equal_points_from_different_rows(self):
        self.assertEqual(kmeans.forgy(space_of([[5]] * 3), 3, Random(1)), [(5,)] * 3)

    def test_plus_plus_equals_the_plain_version(self):
        for seed in range(150):
            points = awkward.points_for(Random(seed))
            k = min(len(points), 2 + seed % 7)
            with self.subTest(seed), mock.patch.object(kmeans, "LEAF", 8):
                centers = kmeans.plus_plus(space_of(points), k, Random(seed))
                self.assertEqual(centers, plain_plus_plus(points, k, Random(seed)))

    def test_a_run_is_lloyds_algorithm_from_its_start(self):
        points = sample("uniform", 80, 2)
        space = space_of(points)
        for init, start in kmeans.STARTS.items():
            ids, _ = reference.lloyd(points, start(space, 5, Random("seed 5")))
            self.assertEqual(kmeans.one_run(space, 5, init, "seed").ids, ids)


class Restarts(unittest.TestCase):
    def test_the_lowest_wcss_wins_and_the_earliest_among_equals(self):
        space = space_of(corners(5))
        for seed in range(5):
            runs = [kmeans.one_run(space, 5, "forgy", f"{seed} {i}") for i in range(12)]
            best = min(runs, key=lambda run: run.wcss)
            self.assertEqual(kmeans.best_of(space, 5, "forgy", 12, seed).ids, best.ids)

    def test_a_seed_repeats_a_run_and_no_seed_does_not(self):
        points = sample("uniform", 60, 2)
        for seed, different in [(4, 1), (None, 3)]:
            runs = {tuple(kmeans.kmeans(points, 12, init="forgy", seed=seed).ids) for _ in "abc"}
            self.assertEqual(len(runs), different)

    def test_bad_arguments(self):
        for options in [{"init": "first", "restarts": 2}, {"init": "random"}, {"restarts": 0}]:
            with self.subTest(options), self.assertRaises(ValueError):
                kmeans.kmeans([[1], [2]], 1, **options)


class ChoosingK(unittest.TestCase):
    def test_both_rules_find_well_separated_blobs(self):
        for count in (2, 4, 7):
            curves = kmeans.sweep(space_of(corners(count)), 10, references=20)
            self.assertEqual((curves.largest_gap(), curves.elbow()), (count, count))

    def test_the_gap_is_the_mean_of_the_logs(self):
        curves = kmeans.Curves([math.e], [[1, math.e**4]])
        self.assertAlmostEqual(curves.gaps[0], (0 + 4) / 2 - 1)
        self.assertAlmostEqual(curves.errors[0], 2 * math.sqrt(1 + 1 / 2))

    def test_reference_sets_span_each_columns_range(self):
        space = space_of([(1000 + 6 * (i % 2), -50 + 12 * (i % 3 == 0)) for i in range(100)])
        wcss = [kmeans.reference_wcss(space, 1, "forgy", seed)[0] for seed in range(100)]
        self.assertAlmostEqual(statistics.fmean(wcss), 99 * (6**2 + 12**2) / 12, delta=40)

    def test_a_reference_sets_wcss_is_that_of_the_plain_loops(self):
        for n in (4, 60):
            random = Random("name").random
            points = list(zip(*[[(random() - 0.5) * size for _ in range(n)] for size in (3, 8)]))
            space = space_of([(4e9, 1), (4e9 + 3, 9)] * (n // 2))
            for k, wcss in enumerate(kmeans.reference_wcss(space, 4, "first", "name"), 1):
                ids, centers = reference.lloyd(points, points[:k])
                squares = [reference.squared(p, centers[j]) for p, j in zip(points, ids)]
                self.assertAlmostEqual(wcss, math.fsum(squares), delta=1e-11 * wcss)

    def test_a_wcss_of_zero_is_an_infinite_gap_and_wins(self):
        curves = kmeans.sweep(space_of(points_of("0; 1; 5; 0; 1; 5")), 6, references=5)
        self.assertEqual(curves.wcss, [28, 1, 0])  # k stops at the number of distinct points.
        self.assertEqual((curves.gaps[-1], curves.largest_gap(), curves.elbow()), (math.inf, 3, 3))

    def test_k_stays_below_the_number_of_points_but_may_be_one(self):
        for rows, most, tried in [("1; 2; 4", 3, 2), ("7", 1, 1), ("7; 7; 7", 3, 1)]:
            curves = kmeans.sweep(space_of(points_of(rows)), most, references=3)
            self.assertEqual(len(curves.gaps), tried)
            self.assertFalse(any(map(math.isnan, curves.gaps + curves.errors)))

    def test_equals_go_to_the_smallest_k(self):
        self.assertEqual(kmeans.Curves([4, 2, 2], [[4], [8], [8]]).largest_gap(), 2)
        for wcss in ([5], [5, 1], [3, 3, 3], [100, 99, 1]):  # Nothing lies below the line.
            self.assertEqual(kmeans.Curves(wcss).elbow(), 1)

    def test_the_elbow_is_found_on_the_logs(self):
        self.assertEqual(kmeans.Curves([1000, 100, 10, 1, 0.9, 0.8]).elbow(), 4)
