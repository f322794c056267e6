"""DBSCAN gives the reference loops' ids, in memory that follows the input."""

import doctest
import math
import tracemalloc
import unittest
from random import Random
from unittest import mock

import awkward
import reference
from helpers.support import (
    dbscan,
    in_threads,
    kmeans,
    points_of,
    sample,
)

SEEDS = range(700)
FILL = 9.96921e36  # What netCDF writes for a missing value.


def filled(points, share, fill):
    """The points, with the fill in this share of their cells."""
    rng = Random(2)
    return [tuple(fill if rng.random() < share else x for x in point) for point in points]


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
            (1.9, "-4.6; 1.1; 3.0", [-1, 0, 0]),  # Rounding puts neighbors two grid cells apart.
            (1.3, "-37077.100000000595; -2.4; -1.1", [-1, 0, 0]),  # And more so far out.
            (0, ".5; .5; .6", [0, 0, -1]),
            (0, "0; 1e-170; 1", [0, 0, -1]),  # The square underflows to 0.
        ]:
            with self.subTest(rows):
                self.assertEqual(reference.dbscan(points_of(rows), eps), ids)
                self.assertEqual(dbscan.dbscan(points_of(rows), eps).ids, ids)
                for small in (1, 250):  # By leaves, and by pairs.
                    with mock.patch.multiple(
                        dbscan,
                        MAX_GRID_WORK=0,
                        MAX_PAIRWISE_ROWS=small,
                        MAX_PAIRWISE_ROWS_PER_COLUMN=0,
                    ):
                        self.assertEqual(dbscan.dbscan(points_of(rows), eps).ids, ids)

    def test_a_border_point_takes_the_lowest_cluster_and_not_the_earliest_partial_one(self):
        """Rows 1 and 2 are its neighbors. Row 2 is in cluster 0, through another worker's row 0."""
        found = dbscan.PartialClusters()
        found.partials, found.links, found.non_core = [[0], [1], [2]], [(0, 2)], [(3, [1, 2])]
        self.assertEqual(dbscan.ids_of(found, 4, kmeans.SERIAL), [0, 1, 0, 0])

    def test_min_pts(self):
        for min_pts, ids in [(1, [0, 0, 0, 1]), (3, [0, 0, 0, -1]), (4, [-1] * 4)]:
            self.assertEqual(dbscan.dbscan(points_of("0; 1; 2; 9"), 1, min_pts).ids, ids)

    def test_noise_is_in_no_center_and_no_wcss(self):
        result = dbscan.dbscan(points_of("0; 1; 2; 9"), 1)
        self.assertEqual((result.centers, result.wcss), ([(1,)], 2))
        self.assertFalse(hasattr(result, "predict"))

    def test_a_long_chain_needs_no_recursion(self):
        for d in (2, 7):
            chain = [(i, *[0] * (d - 1)) for i in range(5000)]
            self.assertEqual(dbscan.dbscan(chain, 1, 3).ids, [0] * 5000)

    def test_the_example_in_the_docstring(self):
        self.assertEqual(doctest.testmod(dbscan), (0, 1))

    def test_eps_may_be_any_kind_of_number_and_is_never_compared_as_one(self):
        class Single:
            """Like a numpy float32, which warns if it is compared with a large double."""

            def __float__(self):
                return 1.0

        self.assertEqual(dbscan.dbscan([0, 1, 5], Single()).ids, [0, 0, -1])

    def test_bad_arguments(self):
        for arguments in [(-1,), (float("nan"),), (float("inf"),), ("1",), (1j,), (1, 0), (1, 2.5)]:
            with self.subTest(arguments), self.assertRaises(ValueError):
                dbscan.dbscan([[1], [2]], *arguments)
        with self.assertRaises(ValueError):
            dbscan.dbscan([[1], [2, 3]], 1)


class AgainstTheReference(unittest.TestCase):
    def test_awkward_inputs(self):
        self.assertEqual([seed for seed in SEEDS if not awkward.dbscan_agrees(seed)], [])

    def test_the_tolerance_is_needed(self):
        """EPS is each pair's distance, or just under it. Sometimes math.dist rounds otherwise."""
        points = sample("uniform", 300, 6)

        def agree():
            for pair in zip(points, points[1:]):
                distance = reference.distance(*pair)
                for eps, ids in [(distance, [0, 0]), (math.nextafter(distance, 0), [-1, -1])]:
                    yield dbscan.dbscan(pair, eps, 2).ids == ids

        self.assertTrue(all(agree()))
        with mock.patch.object(dbscan, "relative_error", lambda d: 0):
            self.assertFalse(all(agree()))

    def test_a_far_first_row_parts_no_neighbors(self):
        """Their distances from it round to 2 apart, though they are 1 apart."""
        with mock.patch.multiple(dbscan, MAX_GRID_WORK=0, MAX_PAIRWISE_ROWS=1):
            self.assertEqual(dbscan.dbscan([-1e16, 0.5, 1.5], 1, 2).ids, [-1, 0, 0])

    def test_the_grid_is_exact_where_doubles_are_about_eps_apart(self):
        for start in (2.0**52, -(2.0**53), 1e16):
            values = [start + i for i in range(400) if i % 11 < 7]
            for eps in (0.7, 1, 1.9, 2, 3):
                expected = reference.dbscan([(x,) for x in values], eps, 3)
                self.assertEqual(dbscan.dbscan(values, eps, 3).ids, expected)

    def test_far_values_that_differ_in_their_last_bit_share_no_subcell(self):
        """Their quotients by a subcell's width often round to the same double."""
        values = [1.4e20 + i * math.ulp(1.4e20) for i in range(50)]
        self.assertEqual(dbscan.dbscan(values, 0.7, 2).ids, [-1] * 50)

    def test_the_least_eps_of_the_grid_beside_the_largest_values(self):
        for eps in (dbscan.MIN_GRID_EPS, dbscan.MIN_GRID_EPS / 1000):
            points = [(x, 0, 0, 0) for x in (-1e150, 0, eps / 2, 1e150)]
            self.assertEqual(dbscan.dbscan(points, eps, 2).ids, [-1, 0, 0, -1])

    def test_a_worker_sees_what_makes_the_rows_of_its_halo_core(self):
        """In these chains a row needs both its neighbors, and regions end between some rows."""
        points = [(0.9 * i + 0.3 * j, 5 * j) for j in range(3) for i in range(60)]
        result = in_threads(3, dbscan.cluster, kmeans.dataset_of(points), 1, 3)
        self.assertEqual(result.ids, [0] * 60 + [1] * 60 + [2] * 60)

    def test_outliers_beyond_the_last_edge_of_an_index_are_not_taken_for_neighbors(self):
        """They share a bin there. On an arc about the first row, no pivot isolates them."""
        crowd = [(i / 1000, 0) for i in range(300)]
        spoke = [(1 + 0.9 * i, 0) for i in range(10)]
        arc = [(9 * math.cos(angle), 9 * math.sin(angle)) for angle in (0.5, 0.65, 0.8, 0.95)]
        points = [(*point, *[0] * 6) for point in [*crowd, *spoke, *arc]]
        self.assertEqual(dbscan.dbscan(points, 1, 2).ids, [0] * 310 + [-1] * 4)

    def test_inputs_that_take_each_path_at_the_real_sizes(self):
        rng = Random(1)
        slope = [(t, t + side) for side in (0, 1.42, 2.83) for t in (i / 100 for i in range(150))]
        for name, points, eps, min_pts in [
            ("dense subcells barely apart and barely touching", slope, 1, 5),
            ("those lines in the leaf search", slope, 1, 70),
            ("dense and sparse subcells", sample("blobs", 600, 2), 0.02, 5),
            ("a large MinPts", sample("blobs", 800, 2), 0.05, 100),
            ("four columns", sample("blobs", 400, 4), 0.05, 5),
            ("eight columns", sample("blobs", 500, 8, groups=2), 0.09, 5),
            ("outlier", [*sample("blobs", 300, 6, groups=1), (1e15,) * 6], 0.07, 5),
            ("many columns", [[rng.randrange(2) for _ in range(150)] for _ in range(40)], 8, 5),
        ]:
            with self.subTest(name):
                expected = reference.dbscan(points, eps, min_pts)
                self.assertEqual(dbscan.dbscan(points, eps, min_pts).ids, expected)


class Work(unittest.TestCase):
    """Far values leave the ids right, and add little to the count of distances measured."""

    def distances_measured(self, points, eps, min_pts=None):
        with mock.patch.object(dbscan, "dist", wraps=math.dist) as dist:
            ids = dbscan.dbscan(points, eps, min_pts).ids
        self.assertEqual(ids, reference.dbscan(points, eps, min_pts))
        return dist.call_count

    def test_far_values_leave_the_grid_on(self):
        """On under 250 rows, the other search would measure every pair."""
        for d, eps in [(1, 0.003), (2, 0.04), (4, 0.15)]:
            points = sample("uniform", 240, d)
            for name, odd in [
                ("one far row", [*points, (1e20,) * d]),
                ("the farthest rows", [(-1e150,) * d, *points, (1e150,) * d]),
                ("a fill", filled(points, 0.3, FILL)),
                ("heavy tails", [[x / (1.001 - x) ** 6 for x in point] for point in points]),
            ]:
                with self.subTest(name, d=d):
                    self.assertLess(self.distances_measured(odd, eps), 20 * len(odd))

    def test_the_leaf_index_proves_neighbors_beside_a_fill_and_beside_outliers(self):
        """Otherwise it would measure MinPts distances for each row."""
        points = sample("blobs", 400, 3, groups=1)
        x, y, z = points[0]
        for name, odd in [
            ("a column of fills", [(*point, FILL) for point in points]),
            ("outliers", [*points, *[(x + 0.4 * i, y, z) for i in range(1, 9)]]),
        ]:
            with self.subTest(name):
                self.assertLess(self.distances_measured(odd, 0.5, 100), 20 * len(odd))

    def test_wide_rows_get_an_index_only_where_it_saves_measuring(self):
        """In 300 columns of standard deviation 1, nearly all distances are from 22 to 27."""
        rng = Random(1)
        points = [[rng.gauss(0, 1) for _ in range(300)] for _ in range(260)]
        for eps, min_pts, is_indexed in [
            (12, 5, True),
            (22, 5, False),
            (27, 5, True),
            (27, 200, False),
        ]:
            with mock.patch.object(dbscan, "search_leaves", wraps=dbscan.search_leaves) as spy:
                dbscan.dbscan(points, eps, min_pts)
            self.assertEqual(spy.called, is_indexed, (eps, min_pts))
        self.assertLess(self.distances_measured(points, 22, 3), 0.52 * len(points) ** 2)
        self.assertLess(self.distances_measured(points[:4] * 65, 27), 5 * len(points))

    def test_neighbors_that_are_spread_over_many_leaves_earn_no_index(self):
        """A row has 100 neighbors on average, but only 40 in a leaf of 200 rows. One is a copy."""
        rng = Random(1)
        points = [[rng.gauss(0, 1) for _ in range(1500)] for _ in range(500)]
        eps = math.sqrt(2 * 1500) - 0.84  # The distances' standard deviation is 1.
        test = dbscan.NeighborTest(list(zip(*points, points[0])), eps)
        self.assertFalse(dbscan.index_pays(test, range(501), min_pts=4))

    def test_many_wide_rows_that_are_nearly_all_neighbors_earn_an_index(self):
        """MinPts is the default. Measuring all pairs would also keep them all."""
        rng = Random(1)
        points = [[rng.gauss(0, 1) for _ in range(150)] for _ in range(1500)]
        test = dbscan.NeighborTest(list(zip(*points)), math.sqrt(2 * 150) + 2)
        self.assertTrue(dbscan.index_pays(test, range(1500), min_pts=151))
        self.assertFalse(dbscan.index_pays(test, range(400), min_pts=151))

    def test_far_rows_hide_no_isolated_sets(self):
        points = [(10.0 * (i % 6) + i / 1000,) * 6 for i in range(600)]
        far = [(1e20,) * 6, (FILL,) * 6]
        for odd in ([*points, *far], [*far, *points]):
            small_sets, other_rows = dbscan.isolated_sets(dbscan.NeighborTest(list(zip(*odd)), 1))
            self.assertEqual((sorted(map(len, small_sets)), other_rows), ([1, 1, *[100] * 6], []))


class Memory(unittest.TestCase):
    def test_neighborhoods_are_not_stored(self):
        """Here they would take 8 bytes for each of 9 million pairs."""
        for d in (2, 6):
            points = sample("uniform", 3000, d)
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            self.assertEqual(dbscan.dbscan(points, 3).ids, [0] * 3000)
            self.assertLess(tracemalloc.get_traced_memory()[1], 10_000_000)
