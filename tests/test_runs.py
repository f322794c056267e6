"""Starts, restarts, and choosing k."""

import math
import statistics
import unittest
from collections import Counter
from random import Random
from unittest import mock

import reference
from helpers.support import kmeans, points_of, sample


def corners(count, seed=1):
    """Tight blobs of 15 points, at so many places of a 3 x 3 lattice."""
    rng = Random(seed)
    places = [(0, 0), (2, 2), (0, 2), (2, 0), (1, 1), (0, 1), (1, 0)][:count]
    return [(x + rng.gauss(0, 0.05), y + rng.gauss(0, 0.05)) for x, y in places * 15]


def plain_forgy(points, k, rng):
    rows = []
    while len(rows) < k:
        if (row := int(rng.random() * len(points))) not in rows:
            rows.append(row)
    return [points[row] for row in rows]


def plain_plus_plus(points, k, rng):
    """Greedy k-means++ with no shortcuts, drawing from rng in the same order."""
    centers = rng.choices(points)
    while len(centers) < k:
        costs = [min(reference.squared(p, c) for c in centers) for p in points]
        trials = rng.choices(points, costs, k=2 + int(math.log(k)))
        totals = [
            math.fsum(min(cost, reference.squared(p, trial)) for p, cost in zip(points, costs))
            for trial in trials
        ]
        centers.append(trials[totals.index(min(totals))])
    return centers


def plain_runs(points, k, start, seed, restarts):
    """Each restart's WCSS and ids. A run's generator is named by the seed, its number and k."""
    for number in range(restarts):
        ids, centers = reference.lloyd(points, start(points, k, Random(f"{seed} {number} {k}")))
        yield math.fsum(reference.squared(p, centers[j]) for p, j in zip(points, ids)), ids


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
