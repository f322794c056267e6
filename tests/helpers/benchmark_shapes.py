"""Seeded points for the benchmark. Each shape yields n points of d values."""

import math
from random import Random

from helpers.support import generate


def points(shape, n, d):
    for point in globals()[shape](Random(shape), n, d):
        yield [round(x, 6) for x in point]


def blobs(rng, n, d):
    return (point for _, point in generate("blobs", n, d, groups=10, seed=5))


def pixels(rng, n, d):
    """Whole numbers up to 255, in runs of one color that changes slowly."""
    for row in range(n):
        if row % 400 == 0:
            color = [rng.uniform(30, 220) for _ in range(d)]
        color = [x + rng.gauss(0, 0.7) for x in color]
        yield [min(255, max(0, round(x + rng.gauss(0, 2)))) for x in color]


def amounts(rng, n, d):
    """Money, with Pareto tails."""
    for _ in range(n):
        wealth = rng.paretovariate(1.5)
        yield [round(20 * wealth * rng.expovariate(1), 2) for _ in range(d)]


def ratings(rng, n, d):
    """Answers from 1 to 5, by people of six overlapping kinds."""
    kinds = [[rng.gauss(3, 0.5) for _ in range(d)] for _ in range(6)]
    for _ in range(n):
        yield [min(5, max(1, round(rng.gauss(x, 1)))) for x in rng.choice(kinds)]


def places(rng, n, d):
    """Positions in towns whose sizes follow Zipf's law."""
    towns = [[rng.uniform(40, 50) for _ in range(d)] for _ in range(300)]
    for town in rng.choices(towns, [1 / rank for rank in range(1, 301)], k=n):
        spread = 0.05 * rng.expovariate(1)
        yield [rng.gauss(x, spread) for x in town]


def topics(rng, n, d):
    """Unit vectors about 30 directions. One in ten nearly repeats an earlier one."""
    directions = [[rng.gauss(0, 1) for _ in range(d)] for _ in range(30)]
    for row in range(n):
        if row % 10 != 9:
            base = [rng.gauss(x, 1) for x in rng.choice(directions)]
        point = [rng.gauss(x, 0.05) for x in base]
        length = math.hypot(*point)
        yield [x / length for x in point]


def sentinels(rng, n, d):
    """Blobs in which one value in a hundred is 999999, for unknown."""
    for point in blobs(rng, n, d):
        yield [999_999 if rng.random() < 0.01 else x for x in point]


def clicks(rng, n, d):
    """Times in milliseconds that come in bursts, beside small counts."""
    time = 1.7e12
    for _ in range(n):
        time += round(100 * rng.paretovariate(1.2))
        yield [time, *(int(rng.expovariate(0.5)) for _ in range(d - 1))]


def one_zero(rng, n, d):
    return ([int(row != t) for t in range(d)] for row in range(n))


def copies(rng, n, d):
    return rng.choices([[rng.random() for _ in range(d)] for _ in range(25)], k=n)


def diagonals(rng, n, d):
    """Two dense lines, 0.00707 apart."""
    for row in range(n):
        along = rng.random()
        yield [along + 0.01 * (row % 2), *[along] * (d - 1)]
