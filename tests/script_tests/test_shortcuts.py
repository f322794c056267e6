"""Every threshold at which a script changes its way of working, against the plain way.

Each table below lists thresholds, and the values to which each is moved. With every value the
answer must be the plain one or, for a sample, as near to it as is promised. Moving a threshold
must also change the calls that are made, or the input has not reached that shortcut.
"""

import contextlib
import cProfile
import io
import math
import os
import re
import statistics
import unittest
from random import Random
from unittest import mock

import reference
from helpers.support import CommandTest, dbscan, kmeans, labeled, read, sample

HUGE = 10**12

ENGINE = {
    "BLOCK_ROWS": [1, 400],
    "MAX_SPLIT_DIRECTIONS": [0, 9],
    "MAX_PART_SHARE": [0, 1],
    "UNSPLIT_FACTOR": [1, 20],
    "SAMPLE_SIZE": [2, 500],
    "OUTLIER_FACTOR": [2, HUGE],
    "NEIGHBOR_RANK": [1, 99],
    "MIN_SAMPLED_COPIES": [2, HUGE],
    "HUGE_FACTOR": [1, HUGE],
    "MAX_DOUBTS": [0, HUGE],
    "MARGIN_PASSES": [1, HUGE],
    "MARGIN_WORK": [1, HUGE],
    "MARGIN_ROWS": [1, HUGE],
    "WCSS_CHECK_PASSES": [2, HUGE],
}
RESTARTS = {"MIN_WCSS": [0, HUGE]}
SEEDING = {"SEEDING_ROWS": [20, HUGE], "SEEDING_COLUMNS": [2, HUGE]}
MEDOIDS = {"ROWS_PER_ROUND": [1, 5, HUGE]}
WARD = {"INITIAL_NEIGHBORS": [2, HUGE]}
CHOOSING_K = {"SCORED_TOGETHER": [1, 2, 16], "MAX_EXACT_WORK": [0, HUGE], "PAIR_WORK": [1, HUGE]}
SILHOUETTES = {
    "SCORED_ROWS": [600, 6000],
    "MANY_CLUSTERS": [3, 200],
    "MIN_SCORED_MEMBERS": [1, 50],
    "SUBSAMPLE_WORK": [700, HUGE],
    "MIN_SUBSAMPLE": [20, HUGE],
    "OVERSAMPLING": [1, 4],
    "MIN_CLUSTER_SAMPLE": [100, HUGE],
    "NEAREST_CLUSTERS": [2, HUGE],
}
WORKERS = {
    "WORK_PER_PROCESS": [1, HUGE],
    "MAX_PROCESSES": [1, 3],
    "MAX_TOTAL_BYTES": [1, HUGE],
    "PROCESS_BYTES": [1, HUGE],
    "VALUE_BYTES": [1, HUGE],
    "ROW_VALUES": [0, HUGE],
}
# Each estimate of work, with a command whose number of workers it decides.
ESTIMATES = {
    "CLUSTERS_PER_RUN": ([20, 1 / HUGE], "kmeans 4 --restarts 3"),
    "MEDOID_ROWS_PER_RUN": ([50, 1 / HUGE], "kmeans 4 --method medoids"),
    "RUNS_PER_SILHOUETTE": ([5, HUGE], "kmeans 4 --method ward --silhouette"),
    "RUNS_PER_SEARCH": ([5, HUGE], "dbscan 0.05"),
}
READING = {
    "CHUNK_BYTES": [1, 50, 10**6],
    "BATCH_ROWS": [1, 7, 10**6],
    "HEAD_LINES": [2, HUGE],
    "HEAD_LETTERS": [1, HUGE],
    "HEAD_EXTRA_LINES": [0, HUGE],
    "FIRST_CELLS": [2, HUGE],
    "FIRST_BYTES": [30, HUGE],
}
COMPONENTS = {
    "CHUNK_VALUES": [1, HUGE],
    "MAX_DEFLATED_SHARE": [0, 1],
    "LANCZOS_TOLERANCE": [0, 1e-4],
}
PICTURE = {"MARKERS_PER_PATH": [7, HUGE], "MAX_TOOLTIPS": [0, HUGE]}
THINNING = {"MAX_DRAWN_POINTS": [5, HUGE]}
GRID = {
    "MAX_GRID_WORK": [0, HUGE],
    "MIN_GRID_EPS": [1e-140, HUGE],
    "SHORT_LIST": [1, HUGE],
    "REGION_STRIPS": [1, 50],
    "REGION_SAMPLE": [1, HUGE],
}
LEAVES = {
    "MAX_PAIRWISE_ROWS": [1, HUGE],
    "PAIRWISE_COLUMNS": [0.01, HUGE],
    "MIN_SPLIT_SHARE": [0.001, 0.49],
    "LEAF_ROWS_PER_COLUMN": [1, HUGE],
    "MAX_LEAF_VALUES": [100, HUGE],
    "SPREAD_SAMPLE": [2, HUGE],
    "STAGE_COLUMNS": [2, 24],
    "MEASURED_COLUMNS": [0, HUGE],
}
INDEX_OR_PAIRS = {
    "MAX_PAIRWISE_ROWS_PER_COLUMN": [0, HUGE],
    "SAMPLED_ROWS": [2, HUGE],
    "BREAK_EVEN_COLUMNS": [1 / HUGE, HUGE],
    "DENSE_FACTOR": [0, HUGE],
    "EARLY_STOP_FACTOR": [0, HUGE],
    "NEIGHBORS_PER_COLUMN": [0, HUGE],
}
SUGGESTIONS = {
    "TRIAL_VALUES": [600, HUGE],
    "WIDE_TRIAL_ROWS": [500, HUGE],
    "MIN_TRIAL_ROWS": [300, HUGE],
    "CORE_DISTANCE_WORK": [0, 10**6],
    "MIN_MEASURED_ROWS": [50, 100],
    "MIN_SAMPLE_MIN_PTS": [8, 14],
}
# The scripts' other numbers choose no way of working. They define the answer, a limit, the layout
# of the output, or the arithmetic itself.
OTHER_NUMBERS = """
    RESTARTS REFERENCES FILE_SEED NOISE CLEAR_BEND TIE_FACTOR WCSS_TIE_FACTOR DISTINCT_SHARE
    MAX_YEAR_STEP WORDS_PER_NUMBER KEY_RANGE_FACTOR MAX_DECIMALS MIN_OTHERS_IF_UNNAMED
    MIN_OTHERS_IF_INEXACT MIN_TYPED_NAMES EPS_COUNT FIRST_CORE_SHARE FAR_JUMP MIN_CLUSTER_SHARE

    MAX_VALUES MAX_BYTES MAX_MAGNITUDE MAX_SCORED_CLUSTERS MAX_ROUNDING_SHARE

    MAX_EXAMPLES MIN_RAND_INDEX PAGE_WIDTH NAME_WIDTH MAX_CLASSES MIN_CONTRAST DOMINANT_SHARE
    PANEL_WIDTH MAX_NAMED_ROWS MAX_MARKED_CENTERS MAX_DENDROGRAM_LEAVES MAX_LEGEND_CLUSTERS
    MAX_PROFILE_COLUMNS EQUAL_UNITS_RATIO TOUCHING_PIXELS

    MIN_LENGTH FLAG ROUNDING_SHIFT STEPS_PER_RADIUS MAX_SCORE LANE_ERROR BIN_EDGES BIN_ERROR
    MAX_TERM WINDOWS_CLOSED_PIPE
""".split()  # noqa: SIM905


@contextlib.contextmanager
def moved(thresholds):
    """A context in which these thresholds, of either script, have these values."""
    with contextlib.ExitStack() as stack:
        for name, value in thresholds.items():
            script = kmeans if hasattr(kmeans, name) else dbscan
            stack.enter_context(mock.patch.object(script, name, value))
        yield


def calls_made(check):
    """How often each of the scripts' functions is called by check(), and what each one calls."""
    profile = cProfile.Profile()
    profile.runcall(check)
    return {
        (entry.code, entry.callcount, sum(inner.callcount for inner in entry.calls or ()))
        for entry in profile.getstats()
        if getattr(entry.code, "co_filename", "") in (kmeans.__file__, dbscan.__file__)
    }


class ShortcutTest(CommandTest):
    def assert_holds(self, thresholds, check, **others):
        """check() passes with each threshold at each of its values, and the others as given."""
        with moved(others):
            check()  # The first call may import modules, and so make other calls.
        for name, values in thresholds.items():
            with self.subTest(name):
                calls = []
                for value in values:
                    with moved(others | {name: value}):
                        calls.append(calls_made(check))
                self.assertTrue(calls[0] != calls[-1], "the threshold was never reached")


class TheList(unittest.TestCase):
    def test_it_has_every_number_of_both_scripts(self):
        tables = [table for table in globals().values() if isinstance(table, dict)]
        listed = {name for table in tables for name in table if name.isupper()}
        numbers = {
            name
            for script in (kmeans, dbscan)
            for name, value in vars(script).items()
            if name.isupper() and type(value) in (int, float)
        }
        self.assertEqual(numbers, listed | set(OTHER_NUMBERS))


class KMeans(ShortcutTest):
    def test_the_engine(self):
        rng = Random(1)

        def amount():
            return 0.1 if rng.random() < 0.8 else round(rng.lognormvariate(3, 2), 2)

        amounts = [(amount(), amount()) for _ in range(200)]
        inputs = [sample("uniform", 150, 6), sample("blobs", 150, 2), amounts]
        expected = [reference.lloyd(points, points[:7]) for points in inputs]

        def check():
            results = [kmeans.kmeans(points, 7) for points in inputs]
            self.assertEqual([(result.ids, result.centers) for result in results], expected)

        small = {"BLOCK_ROWS": 20, "MARGIN_WORK": 20, "MARGIN_ROWS": 5}
        self.assert_holds(ENGINE, check, **small)

    def test_the_wcss_that_compares_runs(self):
        points = sample("uniform", 60, 2)
        wcss = reference.within_squares(points, *reference.lloyd(points, points[:4]))
        prepared = kmeans.PreparedPoints(list(zip(*points)), kmeans.SERIAL)
        self.assert_holds(
            RESTARTS,
            lambda: self.assertAlmostEqual(kmeans.lloyd(prepared, points[:4]).wcss(), wcss),
        )

    def test_seeding_finds_groups_that_are_far_apart(self):
        rng = Random(1)
        points = [(i % 6 * 100, *(rng.random() for _ in "yzw")) for i in range(300)]

        def check():
            for seed in range(5):
                ids = kmeans.kmeans(points, 6, init="kmeans++", seed=seed).ids
                self.assertEqual((len(set(ids)), ids), (6, ids[:6] * 50))

        self.assert_holds(SEEDING, check)

    def test_seeding_finds_k_different_points_that_its_sample_lacks(self):
        for k in (2, 3, 5):
            column = [0.0] * 400 + [1000.0 * j for j in range(1, k - 1)] + [1e-6]
            prepared = kmeans.PreparedPoints([column], kmeans.SERIAL)
            for seed in range(10):
                with moved({"SEEDING_ROWS": 20}):
                    rows = kmeans.kmeans_plus_plus(prepared, k, str(seed))
                self.assertEqual({column[row] for row in rows}, set(column))


class OtherMethods(ShortcutTest):
    def test_medoids(self):
        points = sample("uniform", 30, 2)
        rows = reference.medoids(points, 4)
        self.assert_holds(
            MEDOIDS, lambda: self.assertCountEqual(kmeans.medoids(points, 4).medoids, rows)
        )

    def test_ward(self):
        points = sample("uniform", 30, 3)
        ids = reference.ward(points, 5)
        self.assert_holds(WARD, lambda: self.assertEqual(kmeans.ward(points, 5).ids, ids))


class ChoosingK(ShortcutTest):
    def test_each_rule_gives_the_clustering_for_its_k(self):
        rng = Random(1)
        points = [(i % 3 + rng.random() / 9, i % 3 % 2 + rng.random() / 9) for i in range(30)]

        def check():
            for rule in ("gap", "elbow", "silhouette"):
                result = kmeans.sweep(points, 5, rule=rule, restarts=2, references=2, seed=1)
                self.assertEqual((result.k, len(set(result.ids))), (3, 3))
                self.assertEqual(result.ids, result.ids[:3] * 10)

        self.assert_holds(CHOOSING_K, check)

    def test_work_that_is_shared_among_all_k_changes_no_clustering(self):
        for seed in range(6):
            points = sample("uniform", 40, 2, seed=seed)
            for method, alone in [
                ("medoids", kmeans.medoids),
                ("ward", kmeans.ward),
                ("kmeans", lambda points, k: kmeans.kmeans(points, k, restarts=2, seed=1)),
            ]:
                result = kmeans.sweep(points, 7, rule="elbow", method=method, restarts=2, seed=1)
                self.assertEqual(result.choice.wcss, [alone(points, k).wcss for k in range(1, 9)])

    def test_a_sampled_silhouette_is_right_to_a_hundredth(self):
        points = sample("blobs", 1000, 3, groups=6, spread=0.08)
        result = kmeans.kmeans(points, 5)
        exact = statistics.fmean(reference.silhouettes(points, result.ids))

        def check():
            [found] = kmeans.silhouettes_of([result], kmeans.SERIAL)
            self.assertTrue(found.is_sampled)
            self.assertAlmostEqual(found.mean, exact, delta=0.01)

        small = {"SCORED_ROWS": 600, "SUBSAMPLE_WORK": 1000}
        self.assert_holds(SILHOUETTES, check, MAX_EXACT_WORK=0, **small)


@unittest.skipUnless(hasattr(os, "sched_getaffinity"), "needs Linux")
class Workers(ShortcutTest):
    def assert_same_output(self, thresholds, line, **others):
        """The command, given three cores, prints what it does on one."""
        script, *words = line.split()
        argv = [str(self.folder / self.write(labeled(sample("blobs", 60, 2)))), *words]

        def output(cores):
            with contextlib.redirect_stdout(io.StringIO()) as printed:  # noqa: SIM117
                with mock.patch.object(os, "sched_getaffinity", return_value=range(cores)):
                    self.assertEqual(globals()[script].main([*argv, "--output=summary"]), 0)
            return printed.getvalue()

        alone = output(cores=1)
        self.assert_holds(thresholds, lambda: self.assertEqual(output(cores=3), alone), **others)

    def test_the_limits_on_their_number(self):
        self.assert_same_output(WORKERS, "kmeans 4", WORK_PER_PROCESS=1)

    def test_the_estimates_of_work(self):
        for name, (values, line) in ESTIMATES.items():
            self.assert_same_output({name: values}, line)


class Reading(ShortcutTest):
    def test_pieces_and_first_lines(self):
        points = [(i + 0.5, 1000.0 * i) for i in range(40)]
        rows = "".join(f'r{x},{x} kg,"${y:,.0f}"\n' for x, y in points)
        texts = [labeled(points), f"name,mass,price\n{rows}"]

        def check():
            for table in map(read, texts):
                self.assertEqual(list(zip(*table.values)), points)
                written = "".join(kmeans.table_with_ids(table, [0] * 40))
                self.assertEqual(written.count(",0\n"), 40)

        self.assert_holds(READING, check, HEAD_LINES=20)

    def test_the_quick_test_for_a_number(self):
        rng = Random(1)
        letters = [*"0011..,,-+ $%(e)fix\u0663", "inf", "Infinity"]
        cells = ["".join(rng.choices(letters, k=rng.randint(0, 5))) for _ in range(5000)]
        self.assertEqual(
            list(filter(kmeans.is_number, cells)),
            [cell for cell in cells if kmeans.value_of(cell) is not None],
        )

    def test_a_column_that_is_parsed_at_once(self):
        rng = Random(1)
        spellings = ["{:,.2f}", "${:,.0f}", "({:.1f})", "-{:.3f}", "{:.1f} \u20ac", "{:.0f}%"]
        for spelling in spellings:
            for marks in ({}, str.maketrans(".,", ",.")):
                cells = [spelling.format(rng.lognormvariate(5, 4)) for _ in range(30)]
                cells = [cell.translate(marks) for cell in cells] + ["NA", "...", ""]
                text = "x;y\n" + "".join(f"{cell};{'0.5'.translate(marks)}\n" for cell in cells)
                quick = list(read(text, "--skip-missing").values[0])
                with mock.patch.object(kmeans.TextField, "values", return_value=((), ())):
                    self.assertEqual(quick, list(read(text, "--skip-missing").values[0]))

    def test_lines_that_are_split_without_csv(self):
        rng = Random(1)
        for separator in ",;\t ":
            lines = ["".join(rng.choices(f"ab1. {separator}", k=9)).strip() for _ in range(300)]
            text = "\n".join(lines).encode()
            quick = list(kmeans.lines_of(text, separator, 1))
            *plain, _ = kmeans.lines_of(text + b'\n"quoted"', separator, 1)
            for (_, cells), (_, plain_cells) in zip(quick, plain):
                self.assertEqual([*map(str.strip, cells)], [*map(str.strip, plain_cells)])
            self.assertEqual(len(quick), len(plain))


class Pictures(ShortcutTest):
    def test_principal_components(self):
        """The points lie along twelve axes at right angles, with radii of 12, 6, 4, 3..."""
        radii = [12 / t for t in range(1, 13)]
        points = [[s * r * (r == own) for r in radii] for own in radii for s in (1, -1)]

        def check():
            for t, found in enumerate(kmeans.components(kmeans.dataset_of(points))):
                self.assertAlmostEqual(found.share, (radii[t] / math.hypot(*radii)) ** 2)
                self.assertAlmostEqual(found.weights[t], 1, 6)

        self.assert_holds(COMPONENTS, check)

    def test_every_row_is_drawn_in_its_place(self):
        result = kmeans.kmeans(sample("blobs", 100, 2), 3)

        def places():
            return sorted(re.findall(r"M[\d.]+ [\d.]+(?=m)", str(result.plot())))

        expected = places()
        self.assertEqual(len(expected), 100 + 3)  # The legend has a marker for each cluster.
        self.assert_holds(PICTURE, lambda: self.assertEqual(places(), expected), MAX_TOOLTIPS=0)

    def test_thinning_loses_no_cluster(self):
        result = kmeans.kmeans([900, 500, *range(200)], 3)

        def check():
            self.assertEqual({*re.findall(r": cluster (\d)", str(result.plot()))}, {*"012"})

        self.assert_holds(THINNING, check)


class DBSCAN(ShortcutTest):
    def assert_same_ids(self, thresholds, points, eps, min_pts, **others):
        ids = reference.dbscan(points, eps, min_pts)
        self.assertTrue(-1 in ids and 1 in ids)
        self.assert_holds(
            thresholds,
            lambda: self.assertEqual(dbscan.dbscan(points, eps, min_pts).ids, ids),
            **others,
        )

    def test_the_grid(self):
        """Three dense lines barely touch or are barely apart, beside blobs with noise."""
        lines = [(i / 1000, i / 1000 + side) for side in (0, 0.042, 0.085) for i in range(60)]
        self.assert_same_ids(GRID, [*lines, *sample("blobs", 120, 2)], 0.03, 3)

    def test_the_leaves(self):
        points = sample("blobs", 120, 6, groups=4, spread=0.1)
        points = [(*point[:-1], point[-1] ** 6) for point in points]
        small = {"MAX_PAIRWISE_ROWS": 5, "LEAF_ROWS_PER_COLUMN": 8, "STAGE_COLUMNS": 4}
        self.assert_same_ids(LEAVES, points, 0.2, 5, MAX_PAIRWISE_ROWS_PER_COLUMN=0, **small)

    def test_the_choice_between_the_index_and_all_pairs(self):
        points = sample("blobs", 60, 8, groups=3, spread=0.12)
        pairs = {"MAX_PAIRWISE_ROWS": 5, "BREAK_EVEN_COLUMNS": 1 / HUGE, "DENSE_FACTOR": HUGE}
        for name, values in INDEX_OR_PAIRS.items():
            # The index takes both of these to be met, so each is moved while the other one is.
            both = ["EARLY_STOP_FACTOR", "NEIGHBORS_PER_COLUMN"]
            met = dict.fromkeys(both, 0) if name in both else {}
            self.assert_same_ids({name: values}, points, 0.33, 4, **pairs, **met)

    def test_suggestions_from_a_sample_show_the_plateau_of_all_the_rows(self):
        """Three blobs are far apart, so from some EPS on they are the clusters, with no noise."""
        rng = Random(1)
        inputs = [
            kmeans.dataset_of([[i % 3 + rng.random() / 9 for _ in range(d)] for i in range(450)])
            for d in (2, 3)
        ]

        def check():
            for data in inputs:
                first, *_, last = dbscan.suggestions_for(data, 15, kmeans.SERIAL).trials[15]
                self.assertEqual((last.large_clusters, last.noise), (3, 0))
                noise = dbscan.dbscan(data, first.eps, 15).ids.count(-1) / data.n
                self.assertAlmostEqual(first.noise, noise, delta=0.2)

        small = {"TRIAL_VALUES": 600, "WIDE_TRIAL_ROWS": 500, "MIN_TRIAL_ROWS": 100}
        self.assert_holds(SUGGESTIONS, check, CORE_DISTANCE_WORK=0, EPS_COUNT=2, **small)
