"""Where a run of k-means begins, and which of several runs wins."""

import math
import unittest
from collections import Counter
from random import Random
from unittest import mock

import reference
from helpers.plain_starts import corners, plain_forgy, plain_plus_plus, plain_runs
from helpers.support import kmeans, points_of, sample


class Starts(unittest.TestCase):
    def test_forgy_draws_different_rows_uniformly(self):
        runs = (kmeans.kmeans([0, 1, 2], 3, init="forgy", seed=seed) for seed in range(600))
        draws = Counter(tuple(run.ids) for run in runs)  # Here the ids show the rows drawn.
        self.assertEqual({tuple(sorted(ids)) for ids in draws}, {(0, 1, 2)})
        self.assertTrue(len(draws) == 6 and all(70 < times < 130 for times in draws.values()))

    def test_starts_take_equal_points_if_they_must(self):
        for init in ("forgy", "kmeans++"):
            self.assertEqual(kmeans.kmeans([5] * 3, 3, init=init).centers, [(5,)] * 3)

    def test_a_sample_does_not_miss_a_small_far_cluster(self):
        points = [*sample("uniform", 30_000, 2), *[(60.0, 60.0)] * 3]
        for seed in range(3):
            ids = kmeans.kmeans(points, 2, init="kmeans++", seed=seed).ids
            self.assertEqual(sorted(Counter(ids).values()), [3, 30_000])

    def test_seeding_looks_at_the_widest_columns(self):
        """Only the first column shows the eight groups, and one run finds them all."""
        rng = Random(1)
        noise = kmeans.SEEDING_COLUMNS
        points = [[10 * (i % 8), *(rng.random() / 100 for _ in range(noise))] for i in range(48)]
        for seed in range(3):
            ids = kmeans.kmeans(points, 8, init="k-means++", seed=seed).ids
            self.assertEqual((len(set(ids)), ids), (8, ids[:8] * 6))

    def test_many_centers_are_those_of_the_plain_loop_for_far_less_work(self):
        points = [*sample("uniform", 600, 2), (1e20, 0.0), (1e20, 1e20)]
        space = kmeans.PreparedPoints(list(zip(*points)), kmeans.SERIAL)
        with mock.patch.object(kmeans, "dist", side_effect=math.dist) as dist:
            rows = kmeans.kmeans_plus_plus(space, 40, "name")
        self.assertEqual([points[i] for i in rows], plain_plus_plus(points, 40, Random("name")))
        self.assertLess(dist.call_count, 0.6 * 40 * 5 * 600)  # Plainly, 5 trials for each center.

    def test_a_sample_with_too_few_different_points_gives_way_to_all(self):
        points = [0] * 9000 + [1e6, 1e-6]
        self.assertEqual(kmeans.kmeans(points, 3, init="kmeans++", seed=1).wcss, 0)


class Restarts(unittest.TestCase):
    def test_the_lowest_wcss_wins_and_the_earliest_among_equals(self):
        for points in (corners(5), sample("uniform", 50, 3)):
            for init, start in [("forgy", plain_forgy), ("kmeans++", plain_plus_plus)]:
                for seed in range(4):
                    runs = list(plain_runs(points, 5, start, seed, 8))
                    best, ids = min(runs, key=lambda run: run[0])
                    result = kmeans.kmeans(points, 5, init=init, restarts=8, seed=seed)
                    self.assertEqual(result.ids, ids)
                    reached = [wcss for wcss, _ in runs].count(best)
                    self.assertEqual(result.reached, reached)

    def test_runs_that_differ_only_by_rounding_all_reach_the_best(self):
        """Two sides of a square have the same WCSS, and one corner alone has a third more."""
        points = points_of("1.1 1.1; 1.1 1.2; 1.2 1.1; 1.2 1.2")
        halves = sum(sum(ids) == 2 for _, ids in plain_runs(points, 2, plain_forgy, 1, 8))
        result = kmeans.kmeans(points, 2, init="forgy", restarts=8, seed=1)
        self.assertEqual((result.reached, halves), (5, 5))

    def test_a_score_is_right_to_8_digits_despite_cancelling_and_the_centers_errors(self):
        rng = Random(1)
        inputs = [  # Whole numbers give exact centers, so there only cancelling matters.
            *([10**a * (i % 2) + rng.randrange(9) + 0.0 for i in range(42)] for a in range(2, 9)),
            *([10.0**b + i % 2 + rng.random() / 9 for i in range(42)] for b in range(13)),
        ]
        for values in inputs:
            points = list(zip(values))
            ids, centers = reference.lloyd(points, points[:2])
            wcss = math.fsum(reference.squared(p, centers[j]) for p, j in zip(points, ids))
            run = kmeans.lloyd(kmeans.PreparedPoints(list(zip(*points)), kmeans.SERIAL), points[:2])
            self.assertAlmostEqual(run.wcss(), wcss, delta=wcss * 1e-8, msg=values[:2])

    def test_a_seed_is_a_whole_number_or_text(self):
        for seed in (Random(1), 1.5, [1], b"1"):
            with self.assertRaisesRegex(ValueError, "seed"):
                kmeans.kmeans([1, 2], 1, init="forgy", seed=seed)

    def test_a_seed_repeats_a_run_and_no_seed_does_not(self):
        points = sample("uniform", 60, 2)
        for seed, different in [(0, 1), (None, 3)]:
            runs = {tuple(kmeans.kmeans(points, 12, init="forgy", seed=seed).ids) for _ in "abc"}
            self.assertEqual(len(runs), different)
