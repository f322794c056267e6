"""Silhouettes are what their definition gives: exactly, or nearly so from a sample."""

import math
import statistics
import unittest
from random import Random
from unittest import mock

import reference
from helpers.support import dbscan, in_threads, kmeans, sample


class Silhouettes(unittest.TestCase):
    def test_few_rows_get_the_exact_figure(self):
        for shape, d, k in [("blobs", 2, 3), ("uniform", 6, 25), ("rings", 2, 60)]:
            points = sample(shape, 120, d)
            result = kmeans.kmeans(points, k)
            exact = statistics.fmean(reference.silhouettes(points, result.ids))
            self.assertAlmostEqual(result.silhouette, exact, 12)

    def test_each_k_that_is_tried_gets_its_own_figures(self):
        points = sample("blobs", 90, 3, groups=4)
        with mock.patch.object(kmeans, "SCORED_TOGETHER", 4):
            plan = kmeans.Plan("ward", None, "silhouette")
            result = in_threads(3, kmeans.cluster, kmeans.dataset_of(points), 10, plan)
        self.assertIsNone(result.choice.silhouettes[0])
        for k, found in enumerate(result.choice.silhouettes[1:], 2):
            ids = kmeans.ward(points, k).ids
            scores = reference.silhouettes(points, ids)
            self.assertAlmostEqual(found.mean, statistics.fmean(scores), 12)
            for j in range(k):
                own = [score for score, i in zip(scores, ids) if i == j]
                self.assertAlmostEqual(found.by_cluster[j], statistics.fmean(own), 12)
        self.assertEqual(k, 10)
        self.assertEqual(result.silhouette, max(s.mean for s in result.choice.silhouettes[1:]))

    def test_choosing_k_measures_no_row_twice_against_another(self):
        """Besides, each row is measured against the 35 middles of the clusterings."""
        n, data = 200, kmeans.dataset_of(sample("uniform", 200, 6))
        results = [kmeans.kmeans(data, k) for k in range(1, 9)]
        with mock.patch.object(kmeans, "dist", wraps=math.dist) as dist:
            in_threads(2, kmeans.silhouettes_of, results)
        self.assertLessEqual(dist.call_count, n * (n + 35))

    def test_noise_has_no_part_and_one_cluster_has_none(self):
        result = dbscan.dbscan([0, 1, 50, 10, 11], 1)
        exact = statistics.fmean(reference.silhouettes([(0,), (1,), (10,), (11,)], [0, 0, 1, 1]))
        self.assertAlmostEqual(result.silhouette, exact)
        self.assertIsNone(kmeans.kmeans([0, 1], 1).silhouette)

    def test_a_sampled_figure_is_not_biased_by_many_clusters(self):
        points = sample("uniform", 3200, 10)
        for k in (2, 100):
            sampled, exact = (kmeans.kmeans(points, k) for _ in "ab")
            with mock.patch.object(kmeans, "MAX_EXACT_WORK", math.inf):
                self.assertFalse(exact.silhouettes.is_sampled)
            self.assertTrue(sampled.silhouettes.is_sampled)
            self.assertAlmostEqual(sampled.silhouette, exact.silhouette, delta=0.005)

    def test_one_hot_columns_give_no_bias(self):
        """Few answers make many copies of a row. Many make all clusters about equally far."""
        rng = Random(1)
        for questions, answers, k in [(3, 4, 3), (4, 25, 6)]:
            rows = [[rng.randrange(answers) for _ in range(questions)] for _ in range(2000)]
            points = [[int(x == answer) for x in row for answer in range(answers)] for row in rows]
            sampled, exact = (kmeans.kmeans(points, k) for _ in "ab")
            with mock.patch.object(kmeans, "MAX_EXACT_WORK", math.inf):
                expected = exact.silhouette
            with mock.patch.object(kmeans, "MAX_EXACT_WORK", 0):
                self.assertAlmostEqual(sampled.silhouette, expected, delta=0.003)

    def test_clusters_far_larger_than_the_sample(self):
        """In [0, 1] beside [1, 2], a point at x has a = x * x - x + 1/2 and b = 3/2 - x."""
        rng = Random(1)
        result = kmeans.kmeans([2 * rng.random() for _ in range(60_000)], 2)
        xs = [(i + 0.5) / 1000 for i in range(1000)]
        exact = statistics.fmean(1 - (x * x - x + 0.5) / (1.5 - x) for x in xs)
        self.assertAlmostEqual(result.silhouette, exact, delta=0.005)
