"""What the Python calls take, what they refuse, and what they leave alone."""

import copy
import gc
import pickle
import tracemalloc
import unittest
from datetime import date
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import reference
from helpers.frames import Tensor, array
from helpers.support import dbscan, kmeans, sample


class Calls(unittest.TestCase):
    def test_the_kinds_of_points(self):
        rows = [[0, 1], [9, 9.5], [1, 0.5]]
        mixed = iter((range(2), [Decimal(9), Fraction(19, 2)], (True, 0.5)))
        for points in (rows, mixed, [0, 9, 1], array(rows, (3, 2)), Tensor(rows)):
            self.assertEqual(kmeans.kmeans(points, 2).ids, [0, 1, 0])

    def test_results_come_through_pickle_and_copy(self):
        points = sample("blobs", 30, 2)
        calls = (kmeans.kmeans, kmeans.medoids, kmeans.ward, kmeans.sweep)
        for result in [*(call(points, 3) for call in calls), dbscan.dbscan(points, 0.1)]:
            for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
                for field in ("ids", "k", "centers", "wcss"):
                    self.assertEqual(getattr(twin, field), getattr(result, field))

    def test_an_error_names_the_row_and_the_column(self):
        for points, words in [
            ([[1, 2], [3, None]], "row 1, column 1: None is not a number; kmeans.load"),
            ([1, float("nan")], "row 1, column 0: nan is not a number; kmeans.load"),
            ("data.csv", "to read a file, call kmeans.load"),
            (SimpleNamespace(shape=(2, 2), nnz=1), "sparse"),
            ([[1, 2], [3, 4], [5]], "row 2"),
        ]:
            with self.assertRaisesRegex(ValueError, words):
                kmeans.kmeans(points, 1)

    def test_mappings_and_dates_are_no_points(self):
        class Instant(float):
            """Like numpy's datetime64, which converts to its nanoseconds."""

            dtype = SimpleNamespace(kind="M")

        times = array([1, 2], (2,), kind="M")
        for points in ({1: 5, 2: 6}, [[1], {2: 3}], times, [1, Instant(2)], [date(2020, 1, 1)]):
            with self.subTest(points), self.assertRaises(ValueError):
                kmeans.kmeans(points, 1)

    def test_a_call_leaves_the_garbage_collector_as_it_was(self):
        self.addCleanup(gc.enable)
        for switch, is_on in [(gc.disable, False), (gc.enable, True)]:
            switch()
            kmeans.kmeans([1, 2], 1)
            self.assertRaises(ValueError, dbscan.dbscan, [None], 1)
            self.assertEqual(gc.isenabled(), is_on)

    def test_given_centers(self):
        points = sample("uniform", 60, 2)
        centers = [(0.9, 0.9), (0.1, 0.2), (5.0, 5.0)]
        result = kmeans.kmeans(points, 3, init=centers)
        self.assertEqual((result.ids, result.centers), reference.lloyd(points, centers))

    def test_predict_takes_the_nearest_center_and_the_lowest_on_a_tie(self):
        self.assertEqual(kmeans.kmeans([4, 0, 4], 2).predict([2, 1.9, 2.1, -1e150]), [0, 1, 0, 0])
        result, others = kmeans.kmeans(sample("blobs", 90, 3), 4), sample("uniform", 2000, 3)
        self.assertEqual(result.predict(others), next(reference.passes(others, result.centers))[0])
        with self.assertRaisesRegex(ValueError, "needs 3 coordinates, .* not 2"):
            result.predict([[1, 2]])

    def test_bad_points(self):
        nan, inf = float("nan"), float("inf")
        for points in [
            *([], [[]], None, [[1], [1, 2]], [1, [2]], ["12", "34"], [b"12"], [["1"]], [[None]]),
            *([[nan]], [[1], [inf]], [[1.1e150]], [[10**400]], [[1j]], [{1: 2}], [{1, 2}], "12"),
        ]:
            with self.subTest(points), self.assertRaises(ValueError):
                kmeans.kmeans(points, 1)

    def test_too_many_points_are_refused_before_they_are_copied(self):
        row = [0.5] * 784
        for points in ([row] * 60_000, (row for _ in range(10**9)), array(None, (60_000, 784))):
            tracemalloc.start()
            self.addCleanup(tracemalloc.stop)
            with self.assertRaisesRegex(ValueError, "20,000,000 values"):
                kmeans.kmeans(points, 2)
            self.assertLess(tracemalloc.get_traced_memory()[1], 2_000_000)

    def test_bad_k(self):
        for call in (kmeans.kmeans, kmeans.medoids, kmeans.ward, kmeans.sweep):
            for k in [0, -1, 3, 1.5, "2", None]:
                with self.subTest(k), self.assertRaisesRegex(ValueError, "from 1 to 2"):
                    call([[1], [2]], k)

    def test_bad_starts(self):
        for options in [
            *({"init": init, "restarts": 2} for init in ("first", [[1]])),
            *({"init": init} for init in ("random", [[1], [2]], [[1, 2]], 5)),
            {"restarts": 0},
        ]:
            with self.subTest(options), self.assertRaises(ValueError):
                kmeans.kmeans([[1], [2]], 1, **options)
