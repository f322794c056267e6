"""Results that earlier versions pickled open whole."""

import pickle
import unittest

from helpers.support import ROOT


def stored(version):
    return pickle.loads((ROOT / f"tests/helpers/results-{version}.pickle").read_bytes())


class Pickles(unittest.TestCase):
    """Each list has the results of k-means, medoids, Ward, a sweep and DBSCAN."""

    def test_two_groups_of_three_points(self):
        for results in (stored("3.0.0"), stored("4.0.0")["plain"], stored("5.0.0")["plain"]):
            self.assertEqual((len(results), results[1].medoids), (5, [0, 1]))
            for result in results:
                self.assertEqual(result.ids[:2] * 3, result.ids)
                self.assertAlmostEqual(result.wcss, 8 / 3)
                self.assertAlmostEqual(max(result.distances), 0.9, delta=0.2)
                self.assertEqual([round(x) for x in result.centers[result.ids[1]]], [9, 9])
                self.assertRegex(result.summary(), "rows? [12]")
                self.assertIn("2 clusters", str(result.plot()))
            for result in results[:4]:
                self.assertEqual(result.predict([[1, 1], [7, 7]]), result.ids[:2])
            self.assertEqual(results[1].centers, [(0, 0), (9, 9)])

    def test_a_file_and_a_frame_that_were_loaded_with_logs_and_scaling(self):
        """Rows p to v are (0, 0), (99, 9999), a gap, (3, 0), (9999, 99), (0, 3) and (999, 999)."""
        for version in ("4.0.0", "5.0.0"):
            with self.subTest(version):
                self.assert_loaded_results(stored(version)["loaded"])

    def assert_loaded_results(self, results):
        self.assertEqual(len(results), 10)
        for result in [*results, *pickle.loads(pickle.dumps(results))]:
            low, high = result.ids[:2]
            self.assertEqual(result.ids, [low, high, None, low, high, low, high])
            self.assertRegex(result.summary(), r"(?s)Label +kind.*(central|medoid): v.*high +low")
            self.assertEqual([x is None for x in result.distances], [j is None for j in result.ids])
            self.assertIn("100% high", str(result.plot()))
            if hasattr(result, "predict"):
                self.assertEqual(result.predict([[900, 800], [None, 1], [1, 2]]), [high, None, low])
        self.assertEqual([round(x, 9) for x in results[0].centers[1]], [999, 999])
        self.assertRegex(results[0].summary(), "Lines left out +1\n")
        self.assertIn("shops.csv", str(results[0].plot()))
