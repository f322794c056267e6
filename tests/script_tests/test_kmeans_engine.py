"""One run of k-means gives the reference loops' ids."""

import doctest
import unittest
from random import Random
from unittest import mock

import awkward
import reference
from helpers.support import kmeans, points_of, sample

SEEDS = range(700)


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

    def test_a_cluster_that_empties_keeps_its_true_center(self):
        points = points_of(".6; 2.9; .3; 2.1; .5; 2.1; 1.7; 2.3")
        result = kmeans.kmeans(points, 3)
        self.assertEqual((result.ids, result.centers), reference.lloyd(points, points[:3]))
        self.assertEqual(len(set(result.ids)), 2)

    def test_a_huge_fraction_among_whole_numbers_is_not_rounded(self):
        """The squared distances of the last point are 1.36, 1.16 and 1.16."""
        centers = [[70_000, 1], [70_001, 1], [70_001, -1]]
        ids = kmeans.kmeans(centers, 3).predict([[1, 0]] * 9 + centers + [[70_000.6, 0]])
        self.assertEqual(ids[-1], 1)

    def test_centers_wcss_and_passes(self):
        result = kmeans.kmeans([[0, 0], [2, 0], [10, 4], [12, 4]], 2)
        self.assertEqual(result.ids, [0, 0, 1, 1])  # Pass 1 gives 0 1 1 1; pass 3 changes nothing.
        self.assertEqual((result.centers, result.wcss), ([(1, 0), (11, 4)], 4))
        self.assertEqual((result.passes, repr(result)), (3, "<k-means: n 4, k 2, wcss 4>"))

    def test_the_example_in_the_docstring(self):
        self.assertEqual(doctest.testmod(kmeans), (0, 1))


class EveryRunEnds(unittest.TestCase):
    def test_a_cycle_ends_at_the_first_assignment_that_comes_again(self):
        points = points_of(".4; .4; .4; .4; .1; .7; .7; .4; .1")
        self.assertEqual(kmeans.kmeans(points, 4).ids, reference.kmeans(points, 4))

    def test_hashes_that_collide_do_not_end_a_run(self):
        points = sample("uniform", 200, 2)
        with mock.patch.object(kmeans, "hash", lambda totals: 7, create=True):
            self.assertEqual(kmeans.kmeans(points, 5).ids, reference.kmeans(points, 5))

    def test_a_run_that_wanders_names_scale(self):
        rng = Random(1)
        points = [[1e15 + 0.125 * rng.randrange(8) for _ in range(3)] for _ in range(100)]
        with mock.patch.object(kmeans, "WCSS_CHECK_PASSES", 50):
            self.assertIsNone(reference.lloyd(points, points[:8], patience=300))
            with self.assertRaisesRegex(ValueError, "scale=True"):
                kmeans.kmeans(points, 8)

    def test_a_long_run_that_does_not_wander_goes_on(self):
        """Two far rows share a cluster, whose WCSS dwarfs the fall in all the others."""
        for step, far in [(1 / 300, 1e20), (1e-14, 1.0), (1 / 300, 2.0)]:
            points = [*((i * step, 0.0) for i in range(300)), (far, 0.0), (far, far)]
            with self.subTest(far), mock.patch.object(kmeans, "WCSS_CHECK_PASSES", 5):
                self.assertEqual(kmeans.kmeans(points, 8).ids, reference.kmeans(points, 8))


class AgainstTheReference(unittest.TestCase):
    def test_awkward_inputs(self):
        self.assertEqual([seed for seed in SEEDS if awkward.kmeans_agrees(seed) is False], [])

    def test_inputs_that_fill_several_blocks_of_the_real_size(self):
        rng = Random(1)
        for name, points, k in [
            ("blobs", sample("blobs", 4000, 2, groups=6, spread=0.02), 5),
            ("wide", sample("blobs", 4500, 6, groups=2, spread=0.1), 2),
            ("lattice", [(rng.randrange(11) / 10, rng.randrange(11) / 10) for _ in range(3000)], 7),
            ("timestamps", [(1.7e9 + 60 * i, rng.random()) for i in range(1500)], 3),
            ("heavy tails", [[rng.lognormvariate(0, 3) for _ in "xyzw"] for _ in range(1500)], 3),
            ("every scale", [(4.0**-i,) * 5 for i in range(-240, 240)] * 3, 2),
            ("one zero to a row", [[int(i != j) for j in range(60)] for i in range(1500)], 2),
            (
                "fill values",
                [[rng.choice([-9999, rng.random()]) for _ in "xy"] for _ in range(2000)],
                9,
            ),
            ("a huge value", [*sample("uniform", 1500, 2), (0.5, 1e20)], 4),
            ("odd times that tie", [(1_700_000_000_001.0 + 33 * i,) for i in range(12_000)], 2),
            ("margins", sample("uniform", 700, 12), 11),
            (
                "squares that underflow",
                [(x * 1e-160, y * 1e-160) for x, y in sample("uniform", 900, 2)],
                5,
            ),
            ("k is n", sample("uniform", 200, 2), 200),
        ]:
            with self.subTest(name):
                self.assertEqual(kmeans.kmeans(points, k).ids, reference.kmeans(points, k))


class Work(unittest.TestCase):
    def test_outliers_and_fill_values_leave_few_points_in_doubt(self):
        """A point in doubt is measured alone, at many times the cost of one in the lanes."""
        rng = Random(1)

        def filled(points, share, fill):
            return [[fill if rng.random() < share else x for x in point] for point in points]

        for name, points in [
            ("one far row", [*sample("uniform", 1500, 8), (1e20,) * 8]),
            ("-9999 in a third of the cells", filled(sample("uniform", 1500, 2), 0.3, -9999)),
            ("a huge fill in most rows", filled(sample("uniform", 1500, 20), 0.05, 9.96921e36)),
        ]:
            settle = kmeans.Pass._settle
            with mock.patch.object(
                kmeans.Pass, "_settle", autospec=True, side_effect=settle
            ) as spy:
                passes = kmeans.kmeans(points, 30).passes
            self.assertLess(spy.call_count, passes * len(points) / 8, name)

    def test_copies_of_a_usual_value_are_not_in_doubt_one_by_one(self):
        """The first k rows are nearly all the usual one, so several centers tie on it."""
        rng = Random(1)
        for usual, d in [([0], 1), ([19.99], 1), ([0, 50], 1), ([0], 3), ([0.1], 12)]:
            points = [
                [
                    rng.choice(usual) if rng.random() < 0.98 else rng.expovariate(0.01)
                    for _ in range(d)
                ]
                for _ in range(1500)
            ]
            with mock.patch.object(kmeans, "points_at", wraps=kmeans.points_at) as spy:
                result = kmeans.kmeans(points, 8)
            self.assertEqual(result.ids, reference.kmeans(points, 8))
            fetched = sum(len(call.args[1]) for call in spy.call_args_list)
            self.assertLess(fetched, 1.5 * len(points), (usual, d))

    def test_values_that_each_have_some_copies_get_no_blocks_of_their_own(self):
        """Such as prices in cents. Every block costs time in every pass."""
        rng = Random(1)
        prices = [rng.randrange(200) / 100 for _ in range(30_000)]
        blocks = list(kmeans.blocks_of([prices], kmeans.SERIAL))
        self.assertLess(len(blocks), 2 * len(prices) / kmeans.block_size([prices]))

    def test_skewed_amounts_seldom_need_exact_centers(self):
        """Making a center exact adds up all its members again, which costs more than a pass.

        The centers' errors grow with the rows. They are inflated here to those of a million rows.
        """
        n, error, make_exact = 10_000, kmeans.MeanErrorBound.error, kmeans.Run._make_exact
        inflated = mock.patch.object(
            kmeans.MeanErrorBound, "error", lambda *of: 10_000 * error(*of)
        )
        sizes = []

        def counting(run, clusters):
            sizes.extend(kmeans.RunningSums.size(run.totals[j]) for j in clusters)
            make_exact(run, clusters)

        for rng in map(Random, range(4)):
            incomes = [round(rng.lognormvariate(0, 1.5), 5) for _ in range(n)]
            claims = [*(round(rng.paretovariate(1.16) - 1, 5) for _ in range(n)), 20_000.5]
            for name, points in [("incomes", incomes), ("claims", claims)]:
                sizes.clear()
                with inflated, mock.patch.object(kmeans.Run, "_make_exact", counting):
                    passes = kmeans.kmeans(points, 8).passes
                self.assertLess(sum(sizes), passes * n / 3, name)


class Margins(unittest.TestCase):
    """With any one margin at zero, the comparison above must find a wrong answer."""

    def assert_caught(self, patch):
        def is_wrong(seed):
            try:
                return awkward.kmeans_agrees(seed) is False
            except (ArithmeticError, RuntimeError, ValueError):
                return False  # Only wrong ids count.

        with patch:
            self.assertTrue(any(map(is_wrong, SEEDS)))

    def test_the_lanes_margin(self):
        self.assert_caught(mock.patch.object(kmeans, "LANE_ERROR", 0))

    def test_the_margin_for_a_centers_error(self):
        self.assert_caught(mock.patch.object(kmeans.MeanErrorBound, "error", lambda *_: 0))

    def test_the_movements_of_the_margins(self):
        def halved(margins, *arguments, advance=kmeans.Margins._advance):
            margins.movements = {j: x / 2 for j, x in margins.movements.items()}
            return advance(margins, *arguments)

        self.assert_caught(mock.patch.object(kmeans.Margins, "_advance", halved))

    def test_the_margin_for_distances(self):
        self.assert_caught(mock.patch.object(kmeans, "relative_error", lambda d: 0))
