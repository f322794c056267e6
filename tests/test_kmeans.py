"""One run of k-means gives the reference loops' ids."""

import doctest
import pickle
import unittest
from decimal import Decimal
from fractions import Fraction
from random import Random
from unittest import mock

import awkward
import reference
from support import kmeans, points_of, sample

SEEDS = range(1200)


class KnownAnswers(unittest.TestCase):
    def test_small_cases(self):
        for k, rows, ids in [
            (2, "0.9; 0.01; 0.95; 0.2; 0.11", [0, 1, 0, 1, 1]),
            (2, "0; 1; .5", [0, 1, 0]),  # A tie.
            (2, "0; .25; .75", [0, 0, 1]),  # A tie takes a point from a higher cluster.
            (2, ".1; .3; .2", [0, 1, 1]),  # No tie in doubles.
            (2, ".5 .5625; .0625 .75; 0 0", [0, 1, 0]),  # A tie that math.dist can miss.
            (3, ".5; .5; .5; 1", [1, 1, 1, 0]),  # An empty cluster comes back.
            (2, ".1; .1; .1", [0, 0, 0]),  # A rounded mean.
            (2, "0; 1e-6; 2e-6; 3e-6; 1e-5; 1.1e-5", [0, 0, 0, 0, 1, 1]),  # No tolerance.
            (2, "1e-200; 2e-200", [0, 0]),  # Every square underflows, so all is a tie.
            (2, "-1e150; 1e150; 9e149", [0, 1, 1]),
        ]:
            with self.subTest(rows):
                self.assertEqual(reference.kmeans(points_of(rows), k), ids)
                self.assertEqual(kmeans.kmeans(points_of(rows), k).ids, ids)

    def test_a_cycle_ends_at_the_first_assignment_that_comes_again(self):
        points = points_of(".4; .4; .4; .4; .1; .7; .7; .4; .1")
        self.assertEqual(kmeans.kmeans(points, 4).ids, reference.kmeans(points, 4))

    def test_fingerprints_that_collide_do_not_end_a_run(self):
        points = sample("uniform", 200, 2)
        with mock.patch.object(kmeans.Clusters, "fingerprint", lambda self: 7):
            self.assertEqual(kmeans.kmeans(points, 5).ids, reference.kmeans(points, 5))

    def test_centers_wcss_and_passes(self):
        result = kmeans.kmeans([[0, 0], [2, 0], [10, 4], [12, 4]], 2)
        self.assertEqual(result.ids, [0, 0, 1, 1])  # Pass 1 gives 0 1 1 1; pass 3 changes nothing.
        self.assertEqual((result.centers, result.wcss, result.passes), ([(1, 0), (11, 4)], 4, 3))

    def test_a_result_can_be_pickled(self):
        copy = pickle.loads(pickle.dumps(kmeans.kmeans([[0], [5], [7]], 2)))
        self.assertEqual((copy.ids, copy.centers), ([0, 1, 1], [(0,), (6,)]))

    def test_the_example_in_the_docstring(self):
        self.assertEqual(doctest.testmod(kmeans), (0, 1))


class AgainstTheReference(unittest.TestCase):
    def test_awkward_inputs(self):
        self.assertEqual([seed for seed in SEEDS if not awkward.kmeans_agrees(seed)], [])

    def test_inputs_that_fill_several_blocks_of_the_real_size(self):
        rng = Random(1)
        for name, points, k in [
            ("blobs", sample("blobs", 5000, 2, groups=6, spread=0.02), 5),
            ("clumps", sample("blobs", 900, 12, groups=5), 7),
            ("wide", sample("blobs", 3200, 5, groups=2, spread=0.1), 2),
            ("lattice", [(rng.randrange(11) / 10, rng.randrange(11) / 10) for _ in range(3000)], 7),
            ("sorted", [(i / 2000,) for i in range(2000)], 4),
            ("outlier", [*sample("blobs", 2000, 3), (1e12, 0.0, 0.0)], 4),
            ("every scale", [(4.0**-i,) * 5 for i in range(-240, 240)] * 3, 2),
            ("k is n", sample("uniform", 300, 2), 300),
        ]:
            with self.subTest(name):
                self.assertEqual(kmeans.kmeans(points, k).ids, reference.kmeans(points, k))


class Margins(unittest.TestCase):
    """With any one margin at zero, the comparison above must find a wrong answer."""

    def assert_caught(self, patch):
        def agrees(seed):
            try:
                return awkward.kmeans_agrees(seed)
            except ZeroDivisionError:
                return True  # Only wrong ids count.

        with patch:
            self.assertFalse(all(map(agrees, SEEDS)))

    def test_the_lanes_margin(self):
        self.assert_caught(mock.patch.object(kmeans, "LANE_ERROR", 0))

    def test_the_margin_for_drift(self):
        no_drift = property(lambda self: 1e-300, lambda self, value: None)
        self.assert_caught(mock.patch.object(kmeans.Tally, "drift", no_drift, create=True))

    def test_the_margin_for_distances(self):
        self.assert_caught(mock.patch.object(kmeans, "slop", lambda d: 0))


class Arguments(unittest.TestCase):
    def test_any_sequences_of_numbers(self):
        points = (range(2), [Decimal(9), Fraction(19, 2)], (True, 0.5))
        self.assertEqual(kmeans.kmeans(iter(points), 2).ids, [0, 1, 0])

    def test_bad_points(self):
        nan, inf = float("nan"), float("inf")
        for points in [
            *([], [[]], [1, 2], None, [[1], [1, 2]], ["12", "34"], [b"12"], [["1"]], [[None]]),
            *([[nan]], [[1], [inf]], [[1.1e150]], [[10**400]], [[1j]], [{1: 2}], [{1, 2}]),
        ]:
            with self.subTest(points), self.assertRaises(ValueError):
                kmeans.kmeans(points, 1)

    def test_bad_k(self):
        for k in [0, -1, 3, 1.5, "2", None]:
            with self.subTest(k), self.assertRaisesRegex(ValueError, "from 1 to 2"):
                kmeans.kmeans([[1], [2]], k)
