"""Where rounding decides an instructor's case, any right arithmetic passes, and no other ids do."""

import itertools
import unittest
from fractions import Fraction
from random import Random

import reference
from harness import rounding
from harness.wrong_programs import Program
from helpers.harness_support import EPS_SQUARED, FSUM, MATH_DIST, ROUND_OTHERWISE, RUNNING_MEAN
from helpers.support import points_of

EXACT = [("total = 0.0", "total = 0"), ("totals = [0.0]", "totals = [0]")]


def grid_points(rng, most_rows, steps):
    """Points with coordinates that are multiples of 1 / steps, so that many distances tie."""
    n, d = rng.randint(3, most_rows), rng.randint(1, 3)
    return [tuple(rng.randint(0, steps) / steps for _ in range(d)) for _ in range(n)]


def possible_ids(job, rows, argument):
    """All the ids that pass on a small case, each as text."""
    points = points_of(rows)
    return [
        " ".join(map(str, ids))
        for ids in itertools.product(range(-1, 3), repeat=len(points))
        if rounding.are_possible(list(ids), job, points, argument)
    ]


class Rounding(unittest.TestCase):
    def count_other_ids(self, job, trials, argument_for):
        """Check that each arithmetic passes. Return how often its ids were not the reference's."""
        arithmetics = [MATH_DIST, EPS_SQUARED, FSUM, RUNNING_MEAN]
        arithmetics += [changes for name, changes in ROUND_OTHERWISE.items() if "-is-" in name]
        programs = [Program(changes) for changes in arithmetics]
        exact = Program([*EXACT, ("<= eps]", "<= eps + 1e-9]")])
        rng, count = Random(1), 0
        for _ in range(trials):
            points, argument = grid_points(rng, 25, 10), argument_for(rng)
            decimals = [tuple(Fraction(str(x)) for x in point) for point in points]
            outputs = {tuple(program.answer(job, points, argument, 1)) for program in programs}
            outputs.add(tuple(exact.answer(job, decimals, argument, 1)))
            count += len(outputs) - 1
            for output in outputs:
                ids = [int(line) for line in output]
                self.assertTrue(rounding.are_possible(ids, job, points, argument), (points, ids))
        return count

    def test_any_arithmetic_passes_kmeans(self):
        self.assertGreater(self.count_other_ids("kmeans", 300, lambda rng: rng.choice("23")), 10)

    def test_any_arithmetic_passes_dbscan(self):
        count = self.count_other_ids("dbscan", 80, lambda rng: rng.choice([".1", ".2", ".3", ".5"]))
        self.assertGreater(count, 10)

    def test_only_the_comparison_in_doubt_may_go_either_way(self):
        self.assertEqual(possible_ids("kmeans", ".1 0; .3 0; .2 .1", "2"), ["0 1 0", "0 1 1"])
        self.assertEqual(possible_ids("dbscan", ".1; .4; .9; .9", ".3"), ["-1 -1 0 0", "0 0 1 1"])

    def test_a_tie_without_rounding_keeps_its_rule(self):
        self.assertEqual(possible_ids("kmeans", "0; 1; .5", "2"), ["0 1 0"])
        self.assertEqual(possible_ids("kmeans", "0; .25; .75", "2"), ["0 0 1"])
        self.assertEqual(possible_ids("kmeans", ".1; .1; .7", "2"), ["1 1 0"])
        self.assertEqual(possible_ids("dbscan", "0; .25; .5", ".25"), ["0 0 0"])

    def test_where_nothing_is_in_doubt_no_other_ids_pass(self):
        rng = Random(1)
        for _ in range(100):
            points = [(rng.random(), rng.random()) for _ in range(14)]
            for job, argument in [("kmeans", "3"), ("dbscan", ".25")]:
                right = [int(line) for line in reference.answer(job, points, argument)]
                one_moved = list(right)
                one_moved[rng.randrange(len(right))] = rng.randint(-1, 2)
                swapped = [{0: 1, 1: 0}.get(j, j) for j in right]
                merged = [min(j, 0) for j in right]
                for ids in [right, one_moved, swapped, merged]:
                    passes = rounding.are_possible(ids, job, points, argument)
                    self.assertEqual(passes, ids == right, (points, ids))
