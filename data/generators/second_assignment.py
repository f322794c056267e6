"""Writes the inputs of the second assignment's cases, as counted points.

    python data/generators/second_assignment.py data/cases/second-assignment

For each input it prints the command that writes a right report beside it. Run those commands
from the project's root, after you add or change an input.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from case_files import Input, write_cases
from labeled_rows import generate, normal

Points = list[tuple[float, ...]]
Cases = Iterator[tuple[str, int, Points]]


def points_of(
    shape: str, n: int, d: int, groups: int = 1, seed: int = 1, spread: float = 0.04
) -> Points:
    """Generated points, without their labels."""
    return [point for _, point in generate(shape, n, d, groups, seed, spread)]


def stretched(points: Points, factor: float, shift: float = 0) -> Points:
    """The points with each coordinate multiplied, shifted and rounded."""
    return [tuple(round(x * factor + shift, 6) for x in point) for point in points]


def moved(points: Points, shifts: Sequence[float]) -> Points:
    """The points with each column shifted by its own amount."""
    return [tuple(round(x + shift, 6) for x, shift in zip(point, shifts)) for point in points]


def with_constant_columns(points: Points) -> Points:
    """The points between a first column that is 5 throughout and a last one that is 0."""
    return [(5.0, *point, 0.0) for point in points]


def blobs_in_a_row(sizes: dict[int, int], spreads: list[float], seed: int) -> Points:
    """Blobs along the first column, their points in a random order.

    sizes maps each blob's position to its number of points. spreads has each column's standard
    deviation within a blob.
    """
    rng = Random(seed)
    points = []
    for position, size in sizes.items():
        for _ in range(size):
            point = [spread * normal(rng) for spread in spreads]
            point[0] += position
            points.append(tuple(round(x, 6) for x in point))
    return sorted(points, key=lambda _: rng.random())


def forgy_cases() -> Cases:
    """Each case's name, K and points. Uniform points take many passes from nearly any start."""
    yield "line", 3, points_of("uniform", 60, 1)
    yield "square", 5, points_of("uniform", 150, 2)
    yield "five-dimensions", 4, points_of("uniform", 100, 5)
    yield "one-center", 1, points_of("uniform", 10, 2)
    yield "large-and-negative", 4, stretched(points_of("uniform", 80, 2, seed=2), 2000, -1000)
    yield "tiny", 3, stretched(points_of("uniform", 60, 2, seed=3), 0.001)
    # Only a large K shows whether the start was random: see check_start() in the harness.
    yield "eight-centers", 8, points_of("uniform", 64, 2, seed=4)
    yield "ten-centers", 10, points_of("uniform", 80, 2, seed=5)
    yield "as-many-centers-as-points", 12, points_of("uniform", 12, 3, seed=6)
    yield "constant-columns", 5, with_constant_columns(points_of("uniform", 90, 2, seed=7))
    yield "long-line", 7, points_of("uniform", 400, 1, seed=10)
    yield "twenty-dimensions", 2, points_of("uniform", 40, 20, seed=8)
    yield "far-from-zero", 3, stretched(points_of("uniform", 60, 3, seed=9), 10, 1000)
    # Nearly every start has two equal rows, and so an empty cluster. The mean of equal whole
    # numbers is exact, so rounding cannot make a run cycle.
    distinct = [(round(x), round(y)) for x, y in stretched(points_of("uniform", 9, 2), 200, -100)]
    yield "copies", 7, [point for count, point in enumerate(distinct, 2) for _ in range(count)]


def restarts_cases() -> Cases:
    """Each case's name, K and points.

    Of all the ways to pick K rows, 60% to 63% lead to the best WCSS, and the others end at least
    2% above it: the seeds were searched for that. So 10 runs all miss on some case once in 550
    gradings, and a single run passes all 25 cases once in 100,000. There are many inputs, rather
    than many runs on a few, so that these odds hold for a program with a fixed seed too.
    """
    for seed in (62, 90, 185, 372):
        yield f"three-of-four-{seed}", 3, points_of("blobs", 30, 2, 4, seed, 0.05)
    for seed in (23, 140, 157, 166):
        yield f"four-of-four-{seed}", 4, points_of("blobs", 24, 2, 4, seed, 0.04)
    for seed in (39, 53, 59, 100):
        yield f"three-of-five-{seed}", 3, points_of("blobs", 30, 3, 5, seed, 0.05)
    for seed in (66, 82, 129, 246):
        square = points_of("uniform", 30, 2, seed=seed)
        yield f"halves-{seed}", 2, square
        # A change of scale leaves those shares as they are. So does a constant column, below.
        yield f"halves-{seed}-large", 2, stretched(square, 10**6, -(10**6))
        yield f"halves-{seed}-tiny", 2, stretched(square, 0.001)
    yield "halves-constant-columns", 2, with_constant_columns(points_of("uniform", 30, 2, seed=129))


def gap_cases() -> Cases:
    """Each case's name, largest k and points.

    The seeds were searched for a gap that is clearly largest at the number of blobs, and for blobs
    that one run finds more often than not.
    """
    yield "one-blob", 4, points_of("blobs", 60, 2, 1, 92, 0.05)
    pair = points_of("blobs", 60, 2, 2, 98, 0.03)
    yield "two-blobs", 6, pair
    yield "three-blobs", 6, points_of("blobs", 60, 2, 3, 54, 0.02)
    # Past four blobs the gap falls too little for a program with few reference sets. So here K is
    # the answer, which also catches a loop that ends before K.
    yield "four-blobs", 4, points_of("blobs", 60, 2, 4, 379, 0.02)
    # A second center divides the WCSS by 2.7 for the one blob, and by only 2.2 for the two. So no
    # rule that looks at the WCSS alone gets both right. In the long blob, and in the rows below,
    # the columns have very unequal ranges, which the reference sets must follow.
    long_blob = blobs_in_a_row({0: 60}, [200, 1], 2)
    wide_pair = blobs_in_a_row({0: 15, 7: 15}, [1] * 10, 6)
    yield "one-long-blob", 4, long_blob
    yield "two-blobs-in-ten-dimensions", 2, wide_pair
    # A shift changes no gap, unless the reference sets reach to 0. Then the long blob's are drawn
    # in a square, which makes k too large, and the two blobs' in a long box, which makes it 1.
    for side, sign in [("above", 1), ("below", -1)]:
        yield f"one-long-blob-far-{side}-zero", 4, moved(long_blob, [sign * 9000, sign * 9000])
        yield f"two-blobs-far-{side}-zero", 2, moved(wide_pair, [0] * 9 + [sign * 200])
    # A scale changes no gap either, nor does a constant column.
    yield "two-blobs-tiny", 4, stretched(pair, 0.001)
    yield "two-blobs-constant-columns", 4, with_constant_columns(pair)
    # In a row of blobs the gap falls once before it rises to its largest value.
    yield "three-in-a-row", 5, blobs_in_a_row({0: 16, 300: 26, 600: 16}, [20, 1, 1, 1], 14)
    yield "four-in-a-row", 7, blobs_in_a_row({0: 15, 300: 15, 600: 15, 900: 15}, [20, 20], 114)
    # A range that is found by a faulty loop, such as "high = max(low, x)", ends at the last row.
    # Where the rows are sorted it then lacks the long column, and k comes out too large.
    for seed in (3, 4):
        rising = sorted(blobs_in_a_row({0: 50}, [200, 1, 1, 1, 1], seed))
        yield f"one-long-blob-rising-{seed}", 3, rising
        yield f"one-long-blob-falling-{seed}", 3, rising[::-1]
    # As in restarts_cases(), 60% to 64% of the runs find these blobs. So a program with no
    # restarts, or one that prints a fresh run, passes all of them about once in 50 gradings.
    for seed in (41, 109, 167, 175, 248, 286, 689, 692):
        yield f"four-that-one-run-may-miss-{seed}", 4, points_of("blobs", 24, 3, 4, seed, 0.015)


CASES = {"forgy": forgy_cases, "restarts": restarts_cases, "gap": gap_cases}


def counted(points: Points) -> Iterator[str]:
    """The lines of an input file. Six decimals hold each coordinate exactly."""
    yield f"% {len(points[0])} dimensions"
    yield f"% {len(points)} points"
    for point in points:
        yield " ".join(f"{x:.6f}" for x in point)


def inputs() -> Iterator[Input]:
    """Each case's input."""
    for job, cases in CASES.items():
        for name, k, points in cases():
            yield Input(name, counted(points), {job: str(k)})


if __name__ == "__main__":
    write_cases(inputs(), usage=__doc__)
