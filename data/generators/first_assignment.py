"""Writes the inputs of the first assignment's general cases, as labeled rows in [0, 1].

    python data/generators/first_assignment.py data/cases/first-assignment

The other cases in that folder are each made for one known mistake. These are for mistakes that
nobody has listed, so they vary in all that a program might take for granted.

For each input it prints the commands that write the right ids beside it. Run those commands from
the project's root, after you add or change an input. The tests then check that rounding decides no
id. If it does, take another seed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from case_files import Input, write_cases
from labeled_rows import normal

Points = list[list[float]]

# ---- Shapes: each gives n points of d columns


def uniform(rng: Random, n: int, d: int) -> Points:
    """Points anywhere in the unit cube."""
    return [[rng.random() for _ in range(d)] for _ in range(n)]


def blobs(rng: Random, n: int, d: int) -> Points:
    """Four blobs, from a dense one to one so wide that it gives noise."""
    middles_and_spreads = list(zip(uniform(rng, 4, d), [0.03, 0.05, 0.08, 0.2]))
    points = []
    for _ in range(n):
        middle, spread = middles_and_spreads[int(4 * rng.random())]
        points.append([min(1.0, max(0.0, x + spread * normal(rng))) for x in middle])
    return points


def corners(rng: Random, n: int, d: int) -> Points:
    """Points near the corners of the unit cube, so that many distances are well above 1."""
    return [[abs(round(x) - 0.2 * rng.random()) for x in point] for point in uniform(rng, n, d)]


def grid(rng: Random, n: int, d: int) -> Points:
    """Multiples of 1/8 from 0 to 1. Many distances are exactly equal, in any arithmetic."""
    return [[int(9 * x) / 8 for x in point] for point in uniform(rng, n, d)]


def near_grid(rng: Random, n: int, d: int) -> Points:
    """Multiples of 0.3, each raised by less than 1E-8. Only doubles tell the distances apart."""
    points = uniform(rng, n, d)
    return [[0.3 * int(4 * x) + rng.random() / 10**8 for x in point] for point in points]


# ---- Traits: each gives the points with one thing changed


def copies(rng: Random, points: Points) -> Points:
    """About half the rows are copies of earlier ones."""
    rows = points[:1]
    for point in points[1:]:
        is_copy = rng.random() < 0.5
        rows.append(rows[int(len(rows) * rng.random())] if is_copy else point)
    return rows


def equal_first_rows(rng: Random, points: Points) -> Points:
    """The second row is a copy of the first, so k-means starts with an empty cluster."""
    return [points[0], points[0], *points[2:]]


def constant_first_column(rng: Random, points: Points) -> Points:
    """The first column is 0.5 throughout."""
    return [[0.5, *point[1:]] for point in points]


def constant_last_column(rng: Random, points: Points) -> Points:
    """The last column is 0 throughout."""
    return [[*point[:-1], 0.0] for point in points]


def in_order(rng: Random, points: Points) -> Points:
    """The rows are sorted, so the first K lie close together and k-means takes many passes."""
    return sorted(points)


def narrow(rng: Random, points: Points) -> Points:
    """All the values are between 0.9 and 0.901."""
    return [[0.9 + x / 1000 for x in point] for point in points]


def tiny(rng: Random, points: Points) -> Points:
    """All the values are below 0.00001."""
    return [[x / 100_000 for x in point] for point in points]


# ---- The cases


class Recipe(NamedTuple):
    """How to make one input, and the K and EPS to run on it."""

    shape: Callable[[Random, int, int], Points]
    n: int
    d: int
    k: int
    eps: str
    seed: int
    traits: Sequence[Callable[[Random, Points], Points]] = ()
    digits: int = 7  # The significant digits of each value.


# The seeds and EPS were searched for runs of several passes, and for several clusters with border
# points and noise. Add a recipe at the end, as its place in the list is its name.
RECIPES = [
    Recipe(uniform, 9, 2, k=9, eps="0.33", seed=1),
    Recipe(blobs, 12, 3, k=1, eps="0.42", seed=2),
    Recipe(uniform, 25, 1, k=4, eps="0.025", seed=4),
    Recipe(uniform, 50, 2, k=12, eps="0.13", seed=13),
    Recipe(uniform, 45, 3, k=5, eps="0.27", seed=1, traits=[in_order]),
    Recipe(blobs, 60, 2, k=6, eps="0.025", seed=5),
    Recipe(blobs, 50, 5, k=3, eps="0.17", seed=12),
    Recipe(corners, 36, 7, k=3, eps="1.1", seed=7),
    Recipe(corners, 30, 24, k=2, eps="2.97", seed=7),
    Recipe(grid, 14, 1, k=3, eps="0.125", seed=36),
    Recipe(grid, 36, 2, k=5, eps="0.125", seed=67),
    Recipe(grid, 16, 2, k=4, eps="0.25", seed=87, traits=[copies]),
    Recipe(uniform, 30, 1, k=3, eps="0.00038", seed=1, traits=[copies]),
    Recipe(uniform, 48, 4, k=7, eps="0.42", seed=7, traits=[copies]),
    Recipe(blobs, 30, 2, k=4, eps="0.047", seed=13, traits=[equal_first_rows]),
    Recipe(
        uniform, 24, 2, k=2, eps="0.064", seed=1, traits=[equal_first_rows, constant_last_column]
    ),
    Recipe(uniform, 40, 3, k=4, eps="0.15", seed=3, traits=[constant_first_column]),
    Recipe(blobs, 40, 4, k=8, eps="0.12", seed=11, traits=[copies, constant_last_column]),
    Recipe(uniform, 40, 2, k=5, eps="0.00014", seed=8, traits=[narrow]),
    Recipe(uniform, 36, 3, k=4, eps="0.0000035", seed=9, traits=[tiny]),
    Recipe(near_grid, 14, 2, k=3, eps="0.3", seed=67, digits=12),
    # In these two, a cluster loses all its points after its center has moved. That is rare.
    Recipe(blobs, 24, 1, k=6, eps="0.02", seed=800),
    Recipe(blobs, 30, 2, k=8, eps="0.07", seed=36, traits=[in_order]),
]

# The inputs take turns at labels that differ in each row, repeat, are numbers, or are all alike.
LABELS = ["row{row}", "class-{cycle}", "{cycle}", "x"]


def rows_of(recipe: Recipe, label: str) -> Iterator[str]:
    """The lines of an input file."""
    rng = Random(recipe.seed)
    points = recipe.shape(rng, recipe.n, recipe.d)
    for trait in recipe.traits:
        points = trait(rng, points)
    for row, point in enumerate(points):
        values = [f"{x:.{recipe.digits}G}" for x in point]
        yield " ".join([label.format(row=row, cycle=row % 3), *values])


def inputs() -> Iterator[Input]:
    """Each recipe's input, for both jobs."""
    for number, recipe in enumerate(RECIPES, 1):
        rows = rows_of(recipe, LABELS[number % len(LABELS)])
        yield Input(f"general-{number:02}", rows, {"kmeans": str(recipe.k), "dbscan": recipe.eps})


if __name__ == "__main__":
    write_cases(inputs(), usage=__doc__)
