"""k-medoids and Ward's method give what their definitions give."""

import math
import tracemalloc
import unittest
from fractions import Fraction
from random import Random

import awkward
import reference
from helpers.support import kmeans, sample


def scattered(seed):
    """Points with no ties, and a k."""
    rng = Random(seed)
    n, d = rng.randint(3, 24), rng.choice([2, 3, 7])
    return [tuple(rng.gauss(0, 1) for _ in range(d)) for _ in range(n)], rng.randint(1, min(n, 5))


class Both(unittest.TestCase):
    def test_awkward_inputs_give_k_clusters_in_the_order_of_their_first_rows(self):
        for seed in range(120):
            rng = Random(seed)
            points = awkward.points_for(rng)[:50]
            k = rng.choice([1, len(points), rng.randint(1, len(points))])
            for method in (kmeans.medoids, kmeans.ward):
                with self.subTest(seed, method=method.__name__):
                    self.assertEqual(list(dict.fromkeys(method(points, k).ids)), list(range(k)))

    def test_too_many_rows_are_refused(self):
        for method, n in [(kmeans.medoids, 10_001), (kmeans.ward, 20_001)]:
            with self.assertRaisesRegex(ValueError, f"at most {n - 1:,} rows"):
                method(range(n), 2)
            rows = [[0.5] * 20] * 1_000_000
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            self.assertRaises(ValueError, method, rows, 2)
            self.assertLess(tracemalloc.get_traced_memory()[1], 100_000)
            tracemalloc.stop()

    def test_no_matrix_is_kept(self):
        """Here half of one would take 8 bytes for each of 125,000 pairs."""
        points = sample("blobs", 500, 2)
        for method in (kmeans.medoids, kmeans.ward):
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            method(points, 3)
            self.assertLess(tracemalloc.get_traced_memory()[1], 900_000)


class Medoids(unittest.TestCase):
    def test_a_case_by_hand(self):
        result = kmeans.medoids([30, 0, 1, 5, 31, 39], 2)
        self.assertEqual((result.ids, result.medoids), ([0, 1, 1, 1, 0, 0], [4, 2]))
        self.assertEqual((result.centers, result.distance), ([(31,), (1,)], 14))
        self.assertEqual(result.predict([15.9, 16]), [1, 0])

    def test_it_ends_where_the_plain_version_does(self):
        for seed in range(60):
            points, k = scattered(seed)
            rows = kmeans.medoids(points, k).medoids
            self.assertAlmostEqual(
                reference.total_distance(points, rows),
                reference.total_distance(points, reference.medoids(points, k)),
            )

    def test_each_points_nearest_two_medoids_are_right_after_every_swap(self):
        rng, points = Random(1), sample("uniform", 40, 2)
        chosen = kmeans.MedoidSet(kmeans.dataset_of(points))
        for turn, row in enumerate(rng.sample(range(40), 25)):
            chosen.place(turn % 5, row)
            if turn > 0:
                for i, point in enumerate(points):
                    distances = sorted(math.dist(point, points[row]) for row in chosen.rows)
                    kept = [chosen.nearest_distances[i], chosen.second_distances[i]]
                    self.assertEqual(kept, distances[:2])

    def test_no_swap_helps_and_each_row_is_with_its_nearest_medoid(self):
        for seed in range(60):
            rng = Random(seed)
            points = awkward.points_for(rng)[:20]
            result = kmeans.medoids(points, rng.randint(1, min(len(points), 4)))
            rows = result.medoids
            total = reference.total_distance(points, rows)
            own = map(reference.distance, points, (points[rows[j]] for j in result.ids))
            self.assertEqual(math.fsum(own), total)
            for j in range(len(rows)):
                for row in range(len(points)):
                    other = reference.total_distance(points, [*rows[:j], row, *rows[j + 1 :]])
                    self.assertGreaterEqual(other + 1e-140, total * (1 - 1e-9), seed)


class Ward(unittest.TestCase):
    def test_a_case_by_hand(self):
        result = kmeans.ward([10, 0, 2, 14], 2)
        self.assertEqual(
            (result.ids, result.centers, result.wcss), ([0, 1, 1, 0], [(12,), (1,)], 10)
        )
        merges = [(merge.cost, merge.first, merge.second) for merge in result.merges]
        self.assertEqual(merges, [(2, 1, 2), (8, 0, 3), (121, 0, 1)])
        self.assertEqual(result.predict([6, 7]), [1, 0])

    def test_it_merges_as_the_definition_does(self):
        for seed in range(60):
            points, k = scattered(seed)
            self.assertEqual(kmeans.ward(points, k).ids, reference.ward(points, k))

    def test_an_offset_changes_no_cluster_of_whole_numbers(self):
        for seed in range(30):
            rng = Random(seed)
            points = [[rng.randrange(12) for _ in "xy"] for _ in range(60)]
            moved = [[x + 10**13 for x in point] for point in points]
            self.assertEqual(kmeans.ward(moved, 7).ids, kmeans.ward(points, 7).ids)

    def test_a_merge_sorts_after_those_that_made_its_clusters(self):
        """The corners of a simplex all merge at one cost, so only rounding tells them apart."""
        for n, size in [(n, size) for n in range(3, 12) for size in (0.1, 0.3, 0.7, 1e-170)]:
            corners = [[size * (i == t) for t in range(n)] for i in range(n)]
            gone = set()
            for merge in kmeans.ward(corners, 1).merges:
                self.assertFalse({merge.first, merge.second} & gone, (n, size))
                gone.add(merge.second)
        zigzag = [0, 3e-170, 1e-170, 2e-170, 5e-170, 4e-170]  # Every square underflows to 0.
        for k in range(1, 7):
            self.assertEqual(len(set(kmeans.ward(zigzag, k).ids)), k)

    def test_equal_merges_that_nothing_rounds_go_in_the_order_of_first_rows(self):
        for values in ([0, 1, 2, 3], [3, 1, 2, 0, 7, 6], [5, 5, 0, 5, 0, 9, 9]):
            points = [(Fraction(x),) for x in values]
            for k in range(1, len(values) + 1):
                self.assertEqual(kmeans.ward(points, k).ids, reference.ward(points, k), (values, k))
