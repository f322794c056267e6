"""The harness's rules pass what the assignments allow, and name the first line that they do not."""

import unittest

import reference
from harness import output_rules
from harness.errors import Fault


class Ids(unittest.TestCase):
    def test_whitespace_at_the_end_of_a_line_or_of_the_output_is_free(self):
        for output in ["0\n0\n-1", "0\n0\n-1\n\n", "0 \r\n0\t\r\n-1\r\n \r\n"]:
            self.assertIsNone(output_rules.check_ids(output, [0, 0, -1]))

    def test_wrong_output_fails_at_its_first_wrong_line(self):
        outputs = {
            "a wrong id": ("0\n9\n-1\n", 'line 2: expected 0, got "9"'),
            "a leading zero": ("00\n0\n-1\n", 'line 1: expected 0, got "00"'),
            "no output": ("", "line 1: expected 0, got nothing"),
            "a line too few": ("0\n0\n", "line 3: expected -1, got nothing"),
            "a line too many": ("0\n0\n-1\ndone\n", 'line 4: expected nothing, got "done"'),
            "an empty line": ("0\n\n0\n-1\n", 'line 2: expected 0, got ""'),
            "a leading space": ("0\n 0\n-1\n", 'line 2: expected 0, got " 0"'),
        }
        for name, (output, words) in outputs.items():
            with self.subTest(name), self.assertRaisesRegex(Fault, words):
                output_rules.check_ids(output, [0, 0, -1])


def report(k, wcss, rows, head="% 1 dimensions;% 4 points"):
    """A report's text; a semicolon stands for a newline."""
    text = f"{head};% {k} clusters/centroids;% {wcss} within-cluster sum of squares;{rows};"
    return text.replace(";", "\n")


class Reports(unittest.TestCase):
    """On the points 0, 1, 3 and 8.

    The best two clusters are 0 1 3 and 8, with means 4/3 and 8 and a WCSS of 14/3. The mean of
    them all is 3, and their WCSS 38. The best three are 0 1, 3 and 8, with a WCSS of 1/2. The
    clusters 0, 1 3 and 8 are stable too, with a WCSS of 2.
    """

    POINTS = [(0.0,), (1.0,), (3.0,), (8.0,)]
    MEMBERS = "0 0;0 1;0 3;1 8"
    ROWS = f"0 1.333333;1 8;{MEMBERS}"
    BEST = report(2, "4.666667", ROWS)
    ONE_EMPTY = report(3, "4.67", f"0 1.33;1 8;2 20.0;{MEMBERS}")
    BEST_THREE = report(3, "0.5", "0 0.5;1 3;2 8;0 0;0 1;1 3;2 8")

    def check(self, output, job="forgy", k=2, points=POINTS):
        best = None if job == "forgy" else output_rules.Best(k=2, wcss=14 / 3)
        output_rules.check_report(output, best, job, points, k)

    def test_what_is_allowed_passes(self):
        outputs = {
            "six decimals": self.BEST,
            "no last newline": self.BEST.rstrip(),
            "more whitespace": self.BEST.replace(" ", " \t ").replace("\n", " \n") + "\n",
            "one decimal": report(2, "4.7", f"0 1.3;1 8;{self.MEMBERS}"),
            "17 digits": report(2, "4.666666666666668", f"0 1.3333333333333335;1 8;{self.MEMBERS}"),
            "exponents": report(2, "4.667e+00", f"0 13333E-4;1 8.0E0;{self.MEMBERS}"),
            "the other numbering": report(2, "4.666667", "0 8;1 1.333333;1 0;1 1;1 3;0 8"),
        }
        for name, output in outputs.items():
            with self.subTest(name):
                self.assertIsNone(self.check(output))

    def test_an_empty_clusters_center_is_any_finite_point_that_is_nearest_to_none(self):
        self.assertIsNone(self.check(self.ONE_EMPTY, k=3))
        for center, words in [
            ("NaN", 'line 7: "NaN" is not a number'),
            ("3.5", "line 10: .* 2 is nearer than 0"),
        ]:
            with self.subTest(center), self.assertRaisesRegex(Fault, words):
                self.check(self.ONE_EMPTY.replace("20.0", center), k=3)

    def test_two_empty_clusters_may_share_a_center(self):
        head, rows = "% 1 dimensions;% 5 points", "0 0.5;1 8;2 20.0;3 20.0;0 0;0 1;1 8;1 8;1 8"
        points = [(0.0,), (1.0,), (8.0,), (8.0,), (8.0,)]
        self.assertIsNone(self.check(report(4, "0.5", rows, head), k=4, points=points))

    def test_points_are_out_of_order_only_if_all_are_there(self):
        for members, mistake in [
            ("0 1;0 0;0 3;1 8", "points-out-of-order"),
            ("0 1;0 1;0 3;1 8", "points-are-not-the-inputs"),
        ]:
            with self.subTest(mistake), self.assertRaises(Fault) as caught:
                self.check(report(2, "4.67", f"0 1.33;1 8;{members}"))
            self.assertEqual(caught.exception.mistake, mistake)

    def test_a_tie_may_go_either_way(self):
        # 2 is as far from 1, the mean of 0 and 2, as from 3.
        points = [(0.0,), (2.0,), (3.0,), (3.0,)]
        for rows in ["0 1;1 3;0 0;0 2;1 3;1 3", "0 3;1 1;1 0;1 2;0 3;0 3"]:
            self.assertIsNone(self.check(report(2, "2.0", rows), points=points))

    def test_each_broken_rule_is_named_with_its_line(self):
        outputs = {
            "no output": ("", "line 1: expected .* dimensions.*got nothing"),
            "a prompt": (f"Enter K:\n{self.BEST}", 'line 1: .*got "Enter K:"'),
            "wrong d": (self.BEST.replace("1 dim", "2 dim"), "line 1: the input has 1 dimensions"),
            "wrong n": (
                self.BEST.replace("4 points", "5 points"),
                "line 2: the input has 4 points",
            ),
            "k is 0": (report(0, "0", self.MEMBERS), "line 3: .* cannot be 0"),
            "k is not K": (report(1, "38", "0 3;0 0;0 1;0 3;0 8"), "line 3: K is 2"),
            "a decimal comma": (report(2, "4,67", self.ROWS), 'line 4: "4,67" is not a number'),
            "infinity": (report(2, "1e999", self.ROWS), "line 4: .* is not a number"),
            "wrong WCSS": (
                report(2, "4.666669", self.ROWS),
                "line 4: these clusters' WCSS is 4.66666",
            ),
            "wrong mean": (
                self.BEST.replace("1.333333", "1.333335"),
                "line 5: center 0 is not its .* mean",
            ),
            "centers swapped": (
                report(2, "4.67", f"1 8;0 1.33;{self.MEMBERS}"),
                "line 5: expected center 0",
            ),
            "points swapped": (
                self.BEST.replace("0 0\n0 1", "0 1\n0 0"),
                "line 7: expected point 1",
            ),
            "a long row": (
                self.BEST.replace("0 3", "0 3 3"),
                "line 9: expected an id and 1 coordinates",
            ),
            "unknown id": (self.BEST.replace("0 3", "2 3"), "line 9: there is no center 2"),
            "not nearest": (
                report(2, "26", "0 0;1 4;0 0;1 1;1 3;1 8"),
                "line 8: .* 0 is nearer than 1",
            ),
            "too short": (self.BEST.removesuffix("1 8\n"), "line 10: .* 10 lines, not 9"),
            "too long": (self.BEST + "done\n", "line 11: .* 10 lines, not 11"),
        }
        for name, (output, words) in outputs.items():
            with self.subTest(name), self.assertRaisesRegex(Fault, words):
                self.check(output)

    def test_restarts_and_gap_ask_for_more_than_a_true_report(self):
        self.check(self.BEST, "restarts")
        self.check(self.BEST, "gap", 3)
        with self.assertRaisesRegex(Fault, "line 4: the WCSS is 2, but the best .* 0.5"):
            stable = report(3, "2.0", "0 0;1 2;2 8;0 0;1 1;1 3;2 8")
            output_rules.check_report(
                stable, output_rules.Best(k=3, wcss=0.5), "restarts", self.POINTS, 3
            )
        with self.assertRaisesRegex(Fault, "line 3: k is 3, but the data have 2"):
            self.check(self.BEST_THREE, "gap", 3)
        with self.assertRaisesRegex(Fault, "line 3: K is 2, but the report has 3"):
            self.check(self.BEST_THREE, "gap", 2)

    def test_centers_may_coincide_only_on_equal_rows(self):
        with self.assertRaisesRegex(Fault, "line 6: centers 0 and 1 coincide"):
            self.check(report(2, "38.0", "0 3.0;1 3.0;0 0;0 1;0 3;0 8"))
        with self.assertRaisesRegex(Fault, "line 7: centers 1 and 2 coincide"):
            self.check(report(3, "4.67", f"0 1.33;1 8;2 8;{self.MEMBERS}"), k=3)
        # A start from both rows at 3 stays as it is.
        points = [(0.0,), (3.0,), (3.0,), (6.0,)]
        self.assertIsNone(self.check(report(2, "18", "0 3;1 3;0 0;0 3;0 3;0 6"), points=points))

    def test_centers_that_only_print_alike_do_not_coincide(self):
        points = [(x / 1000,) for (x,) in self.POINTS]
        output = report(2, "0.0", "0 0.0;1 0.0;0 0.0;0 0.0;0 0.0;1 0.0")
        self.assertIsNone(self.check(output, points=points))

    def test_one_cluster_cannot_hold_all_the_points(self):
        with self.assertRaisesRegex(Fault, "line 5: center 0 has all the points"):
            self.check(report(2, "38.0", "0 3.0;1 20.0;0 0;0 1;0 3;0 8"))

    def test_the_first_rows_in_another_order_fail_only_on_our_own_cases(self):
        points = [(float(x),) for x in [*range(0, 80, 10), *range(1, 80, 10)]]
        output = "\n".join(reference.report(points, *reference.lloyd(points, points[7::-1])))
        self.assertIsNone(output_rules.check_report(output, None, "forgy", points, 8))
        with self.assertRaisesRegex(Fault, "the groups are those of a start from the first K"):
            output_rules.check_report(output, None, "forgy", points, 8, is_ours=True)

    def test_a_fixed_start_fails_only_where_chance_cannot_explain_it(self):
        def check_first_rows(values, k):
            points = [(float(x),) for x in values]
            lines = reference.report(points, *reference.lloyd(points, points[:k]))
            return self.check("\n".join(lines), k=k, points=points)

        interleaved = [*range(0, 80, 10), *range(1, 80, 10)]
        with self.assertRaisesRegex(Fault, "a start from the first K rows"):
            check_first_rows(interleaved, 8)
        self.assertIsNone(check_first_rows(interleaved, 7))
        self.assertIsNone(check_first_rows([*range(0, 80, 10), 71], 8))
