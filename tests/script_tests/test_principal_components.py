"""The plot's two principal components are what their definition gives."""

import math
import unittest
from itertools import product
from random import Random
from unittest import mock

from helpers.support import kmeans


def components(points):
    return kmeans.components(kmeans.dataset_of(points))


def mirrored(vector, normal):
    """A reflection keeps lengths and right angles, and lines nothing up with the columns."""
    factor = 2 * math.fsum(x * y for x, y in zip(vector, normal)) / math.hypot(*normal) ** 2
    return [x - factor * y for x, y in zip(vector, normal)]


class Components(unittest.TestCase):
    def test_points_on_a_line(self):
        first, second = components([(1, 1, 9), (2, 2, 8), (8, 8, 2), (9, 9, 1)])
        self.assertAlmostEqual(math.dist(first.weights, [x / 3**0.5 for x in (1, 1, -1)]), 0)
        self.assertEqual((round(first.share, 9), round(second.share, 9)), (1, 0))

    def test_what_rounding_leaves_of_a_line_is_no_component(self):
        _, second = components([(1e9 + 0.1 * i, 0.3 * i, 7 - 0.7 * i) for i in range(500)])
        self.assertEqual((second.weights, second.share), ([0, 0, 0], 0))

    def test_the_second_keeps_its_direction_beside_a_far_larger_first(self):
        """Age follows the price a little. The rest of it, with the rooms, lies along (4, 3)."""
        for size in (1e3, 1e5, 1e9, 1e14, 1e37):
            points = [
                (size * (3 + a), 40 + 2 * a + 8 * b + 0.3 * c, 9 + 6 * b - 0.4 * c)
                for a, b, c in product((-1, 1), repeat=3)
            ]
            for columns in (3, 12):  # With more rows than columns, and with fewer.
                _, second = components([(*point, *[0] * (columns - 3)) for point in points])
                price, age, rooms = second.weights[:3]
                self.assertAlmostEqual(
                    math.dist([price * size, age, rooms], [-1.6, 0.8, 0.6]), 0, 3
                )
                self.assertAlmostEqual(second.share * size * size, 100, 1)

    def test_equal_variances_give_two_directions_at_a_right_angle(self):
        first, second = components(list(product((0, 1), repeat=3)))
        self.assertAlmostEqual(math.dist([first.share, second.share], [1 / 3] * 2), 0)
        self.assertAlmostEqual(math.dist(first.weights, second.weights), 2**0.5)

    def test_close_variances_are_told_apart_with_more_rows_or_more_columns(self):
        for seed in range(30):
            rng = Random(seed)
            d = rng.choice([3, 8, 40])
            radii = sorted([1 + rng.random() / 100 for _ in range(rng.randint(2, d))], reverse=True)
            normal = [rng.gauss(0, 1) for _ in range(d)]
            axes = [mirrored([t == i for t in range(d)], normal) for i in range(len(radii))]
            points = [[7 + s * r * x for x in v] for r, v in zip(radii, axes) for s in (1, -1)]
            with mock.patch.object(kmeans, "CHUNK_VALUES", 50):
                found = components(points)
            for component, radius, axis in zip(found, radii, axes):
                self.assertAlmostEqual(component.share, (radius / math.hypot(*radii)) ** 2, 9)
                cosine = math.fsum(x * y for x, y in zip(component.weights, axis))
                self.assertAlmostEqual(abs(cosine), 1, 4)
