"""The graded cases in data/cases are what they and their generators claim to be."""

import random
from unittest import mock

import reference
from harness import answers
from harness.cases import STUDENT_FOLDERS, find_cases
from helpers.harness_support import rounding_decides
from helpers.support import CommandTest


class Cases(CommandTest):
    def assert_generated(self, script, kept_folder, pattern):
        """The script writes the kept inputs, and names the kept outputs."""
        commands = self.output(f"data/generators/{script}", ".").splitlines()
        self.assertEqual(
            {path.name: path.read_text() for path in self.folder.iterdir()},
            {path.name: path.read_text() for path in kept_folder.glob(f"{pattern}.txt")},
        )
        self.assertCountEqual(
            [line.split()[-1] for line in commands],
            [path.name for path in kept_folder.glob(f"{pattern}.out")],
        )

    def test_the_general_inputs_are_the_generators(self):
        self.assert_generated("first_assignment", STUDENT_FOLDERS[0], "general-*")

    def test_the_second_assignments_inputs_are_the_generators(self):
        self.assert_generated("second_assignment", STUDENT_FOLDERS[1], "*")

    def test_rounding_decides_no_general_case(self):
        # In exact decimals the last point is as near to the first as to the second.
        self.assertTrue(rounding_decides("kmeans", [(0.1,), (0.3,), (0.2,)], "2"))
        self.assertTrue(rounding_decides("dbscan", [(0.1,), (0.4,)], "0.3"))
        for job in ("kmeans", "dbscan"):
            general = [case for case in find_cases(job, STUDENT_FOLDERS) if "general" in case.name]
            self.assertGreaterEqual(len(general), 20)
            for case in general:
                with self.subTest(case.name):
                    self.assertFalse(rounding_decides(job, case.points, case.argument))

    def test_one_run_reaches_the_best_wcss_about_six_times_in_ten(self):
        rng = random.Random(1)
        gap_cases = [case for case in find_cases("gap", STUDENT_FOLDERS) if "may-miss" in case.name]
        self.assertEqual(len(gap_cases), 8)
        for case in [*find_cases("restarts", STUDENT_FOLDERS), *gap_cases]:
            points = case.points
            best = case.best.wcss
            runs = [reference.forgy(points, int(case.argument), rng) for _ in range(100)]
            ratios = [reference.within_squares(points, *run) / best for run in runs]
            with self.subTest(case.name):
                self.assertAlmostEqual(min(ratios), 1)
                self.assertAlmostEqual(sum(ratio < 1.01 for ratio in ratios), 61, delta=16)

    def test_the_scripts_check_a_large_case_as_the_reference_loops_would(self):
        for job in ("kmeans", "dbscan"):
            for case in find_cases(job, STUDENT_FOLDERS):
                with mock.patch.object(answers, "MOST_VALUES", 0):
                    self.assertEqual(answers.right_ids(job, case.points, case.argument), case.ids)

    def test_the_expected_k_is_the_number_of_blobs(self):
        # Each case's name starts with its number of blobs.
        numbers = ["one", "two", "three", "four"]
        found = set()
        for case in find_cases("gap", STUDENT_FOLDERS):
            k = case.best.k
            self.assertEqual(numbers[k - 1], case.name.split("-")[0])
            found.add(k)
        self.assertEqual(found, {1, 2, 3, 4})
