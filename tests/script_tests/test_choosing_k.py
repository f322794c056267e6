"""The gap statistic, the elbow and the silhouette, as rules that choose k."""

import math
import statistics
import unittest
from random import Random

import reference
from helpers.plain_starts import corners, plain_forgy, plain_runs
from helpers.support import kmeans, points_of, sample


class ChoosingK(unittest.TestCase):
    def test_both_rules_find_well_separated_blobs(self):
        for count in (2, 4, 7):
            for rule in ("elbow", "gap"):
                result = kmeans.sweep(corners(count), 9, rule=rule, references=10, seed=1)
                self.assertEqual((result.k, len(set(result.ids))), (count, count))

    def test_k_itself_can_win_and_the_result_says_so(self):
        for rule in ("elbow", "gap"):
            result = kmeans.sweep(corners(4), 4, rule=rule, references=10, seed=1)
            self.assertEqual(result.k, 4)
            self.assertIn("limit", result.summary())

    def test_gaps_and_errors_are_those_of_the_plain_loops(self):
        points = [(1000 + x, 3 * y) for x, y in corners(3)]
        widths = [max(xs) - min(xs) for xs in zip(*points)]
        result = kmeans.sweep(points, 4, init="forgy", restarts=2, references=3, seed=7)
        gaps, errors = [], []
        for k in range(1, 5):
            logs = []
            for number in range(3):
                rng = Random(f"7 reference {number}")
                uniform = list(zip(*[[rng.random() * width for _ in points] for width in widths]))
                start = plain_forgy(uniform, k, Random(f"7 {-1 - number} {k}"))
                ids, centers = reference.lloyd(uniform, start)
                logs.append(
                    math.log(sum(map(reference.squared, uniform, (centers[j] for j in ids))))
                )
            lowest, _ = min(plain_runs(points, k, plain_forgy, 7, 2))
            gaps.append(statistics.fmean(logs) - math.log(lowest))
            errors.append(statistics.pstdev(logs) * math.sqrt(1 + 1 / 3))
        for got, expected in zip(result.choice.gaps + result.choice.errors, gaps + errors):
            self.assertAlmostEqual(got, expected)
        self.assertEqual(result.k, 1 + gaps.index(max(gaps)))
        first = next((k for k in range(1, 4) if gaps[k - 1] >= gaps[k] - errors[k]), 4)
        self.assertEqual(result.choice.tibshirani(), first)

    def test_a_hundred_reference_sets_by_default(self):
        default, hundred = (
            kmeans.sweep([0, 1, 5, 7], 2, seed=1, **options).choice.gaps
            for options in ({}, {"references": 100})
        )
        self.assertEqual(default, hundred)

    def test_a_wcss_of_zero_is_an_infinite_gap_and_wins(self):
        points = points_of("0; 1; 5; 0; 1; 5")
        result = kmeans.sweep(points, 6, references=5, seed=1)
        wcss = [round(x, 9) for x in result.choice.wcss]
        self.assertEqual(wcss, [28, 1, 0])  # k stops at the number of distinct points.
        self.assertEqual((result.choice.gaps[-1], result.k), (math.inf, 3))
        self.assertEqual(kmeans.sweep(points, 6, rule="elbow").k, 3)

    def test_k_stays_below_the_number_of_points_but_may_be_one(self):
        for rows, most, tried in [("1; 2; 4", 3, 2), ("7", 1, 1), ("7; 7; 7", 3, 1)]:
            gaps = kmeans.sweep(points_of(rows), most, references=3).choice.gaps
            self.assertEqual(len(gaps), tried)
            self.assertFalse(any(map(math.isnan, gaps)))

    def test_tibshiranis_rule_allows_one_standard_error(self):
        choice = kmeans.Choice("gap", 4)
        choice.gaps, choice.errors = [0.1, 0.5, 0.55, 0.9], [0.3, 0.01, 0.06, 0.01]
        self.assertEqual((choice.tibshirani(), choice.best()), (2, 4))

    def test_the_elbow_is_the_sharpest_bend_of_the_logs(self):
        for wcss, most, k in [
            ([1000, 100, 10, 1, 0.9, 0.8], 5, 4),
            ([64, 16, 8, 2, 1.5], 4, 4),  # The logs fall by 2, 1, 2 and 0.4 halvings.
            ([64, 16, 8, 2, 1.5], 3, 2),
            ([8, 8, 8, 8], 3, 2),  # The smallest among equals.
            ([9, 1, 0], 3, 3),
            ([5], 1, 1),
            ([5, 1], 3, 2),  # The data allow no bend.
        ]:
            choice = kmeans.Choice("elbow", most)
            choice.wcss = wcss
            self.assertEqual(choice.best(), k, (wcss, most))

    def test_the_elbow_does_not_follow_the_limit(self):
        ks = {kmeans.sweep(corners(4), most, rule="elbow", seed=1).k for most in (5, 10, 25)}
        self.assertEqual(ks, {4})

    def test_one_cloud_has_no_clear_elbow(self):
        cloud = sample("blobs", 300, 3, groups=1)
        self.assertIn("no clear elbow", kmeans.sweep(cloud, 6, rule="elbow", seed=1).summary())
        self.assertNotIn("clear", kmeans.sweep(corners(3), 6, rule="elbow", seed=1).summary())

    def test_a_bend_is_clear_from_a_fifth_on(self):
        result = kmeans.sweep(corners(3), 2, rule="elbow", seed=1)
        for bend, is_clear in [(0.19, False), (0.21, True)]:
            result.choice.wcss = [math.exp(1 + bend), math.exp(0.5), 1]
            self.assertEqual("no clear elbow" not in result.summary(), is_clear)

    def test_every_method_can_choose_by_the_elbow_or_the_silhouette(self):
        for method, name in [("kmeans", "k-means"), ("medoids", "k-medoids"), ("ward", "Ward")]:
            for rule in ("elbow", "silhouette"):
                result = kmeans.sweep(corners(4), 7, rule=rule, method=method, seed=1)
                self.assertEqual((result.method, result.k, result.choice.rule), (name, 4, rule))

    def test_bad_plans(self):
        for options in [
            {"rule": "best"},
            {"method": "single"},
            {"rule": "gap", "method": "ward"},
            {"init": "first", "restarts": 1},
            {"references": 0},
        ]:
            with self.subTest(options), self.assertRaises(ValueError):
                kmeans.sweep([1, 2, 3], 2, **options)
