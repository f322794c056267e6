"""DBSCAN gives the reference loops' ids, in memory that follows the input."""

import doctest
import tracemalloc
import unittest
from random import Random
from unittest import mock

import awkward
import reference
from support import dbscan, points_of, sample

SEEDS = range(1000)


class KnownAnswers(unittest.TestCase):
    def test_small_cases(self):
        shared_border = ".25 0 0; .5 0 0; 0 0 0; .25 .25 0; .75 0 0; 1 0 0; .75 .25 0"
        for eps, rows, ids in [
            (0.25, "0; .25; .5", [0, 0, 0]),  # EPS is inclusive.
            (0.25, ".25 .5; .5 .75; .75 .5; .5 .25; .5 .5", [0] * 5),  # Early noise becomes border.
            (0.25, "0 0 0; .25 0 0; .5 0 0; .75 0 0; 1 0 0", [-1] * 5),
            (0.25, shared_border, [0, 0, 0, 0, 1, 1, 1]),
            (0.1, "0 0; 0 0; 0 0; 1 1", [0, 0, 0, -1]),  # Duplicates count.
            (2, "4000000000; 4000000001; 4000000005", [0, 0, -1]),
            (0, ".5; .5; .6", [0, 0, -1]),
            (0, "0; 1e-170; 1", [0, 0, -1]),  # The square underflows to 0.
        ]:
            with self.subTest(rows):
                self.assertEqual(reference.dbscan(points_of(rows), eps), ids)
                self.assertEqual(dbscan.dbscan(points_of(rows), eps).ids, ids)
                with mock.patch.object(dbscan, "GRID_DIMENSIONS", 0):
                    self.assertEqual(dbscan.dbscan(points_of(rows), eps).ids, ids)

    def test_min_pts(self):
        for min_pts, ids in [(1, [0, 0, 0, 1]), (3, [0, 0, 0, -1]), (4, [-1] * 4)]:
            self.assertEqual(dbscan.dbscan(points_of("0; 1; 2; 9"), 1, min_pts).ids, ids)

    def test_noise_is_in_no_center_and_no_wcss(self):
        result = dbscan.dbscan(points_of("0; 1; 2; 9"), 1)
        self.assertEqual((result.centers, result.wcss), ([(1,)], 2))

    def test_a_long_chain_needs_no_recursion(self):
        for d in (2, 7):
            chain = [(i, *[0] * (d - 1)) for i in range(5000)]
            self.assertEqual(dbscan.dbscan(chain, 1, 3).ids, [0] * 5000)

    def test_the_example_in_the_docstring(self):
        self.assertEqual(doctest.testmod(dbscan), (0, 1))

    def test_bad_arguments(self):
        for arguments in [(-1,), (float("nan"),), (float("inf"),), ("1",), (1j,), (1, 0), (1, 2.5)]:
            with self.subTest(arguments), self.assertRaises(ValueError):
                dbscan.dbscan([[1], [2]], *arguments)
        with self.assertRaises(ValueError):
            dbscan.dbscan([[1], [2, 3]], 1)


class AgainstTheReference(unittest.TestCase):
    def test_awkward_inputs(self):
        self.assertEqual([seed for seed in SEEDS if not awkward.dbscan_agrees(seed)], [])

    def test_the_comparison_fails_without_the_margin(self):
        with mock.patch.object(dbscan, "slop", lambda d: 0):
            self.assertFalse(all(map(awkward.dbscan_agrees, SEEDS)))

    def test_inputs_that_take_each_path_at_the_real_sizes(self):
        rng = Random(1)
        slope = [(t, t + side) for side in (0, 1.42, 2.83) for t in (i / 100 for i in range(150))]
        for name, points, eps in [
            ("full cells barely apart and barely touching", slope, 1),
            ("dense and sparse cells", sample("blobs", 700, 2), 0.02),
            ("four columns", sample("blobs", 500, 4), 0.05),
            ("clumps", sample("blobs", 700, 8, groups=2), 0.09),
            ("outlier", [*sample("blobs", 400, 6, groups=1), (1e15,) * 6], 0.07),
            ("many columns", [[rng.randrange(2) for _ in range(150)] for _ in range(40)], 8),
        ]:
            with self.subTest(name), mock.patch.object(dbscan, "SMALL_BLOCK", 30):
                self.assertEqual(
                    dbscan.dbscan(points, eps, 5).ids, reference.dbscan(points, eps, 5)
                )


class Memory(unittest.TestCase):
    def test_neighborhoods_are_not_stored(self):
        """Here they would take 8 bytes for each of 9 million pairs."""
        for d in (2, 6):
            points = sample("uniform", 3000, d)
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            self.assertEqual(dbscan.dbscan(points, 3).ids, [0] * 3000)
            self.assertLess(tracemalloc.get_traced_memory()[1], 10_000_000)
