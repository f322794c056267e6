"""reference.py as a command: what it reads, what it refuses, and the steps that it shows."""

import reference
from helpers.support import CommandTest, command, other_pythons


class Reference(CommandTest):
    def test_counted_points(self):
        name = self.write("% 1 dimensions\r\n% 4 points\r\n0\r\n1\r\n\r\n4\r\n5\r\n")
        self.assertEqual(self.output("tests/reference", "kmeans", name, 2), "0\n0\n1\n1\n")
        self.assertEqual(
            self.output("tests/reference", "restarts", name, 1),
            "% 1 dimensions\n% 4 points\n% 1 clusters/centroids\n"
            "% 17.0 within-cluster sum of squares\n0 2.5\n0 0.0\n0 1.0\n0 4.0\n0 5.0\n",
        )

    def test_anything_else_gets_one_line(self):
        inputs = {
            "an empty file": ("", "kmeans", 1, "no points"),
            "CSV": ("x,y\n1,2\n", "kmeans", 1, "line 1 is neither"),
            "NaN": ("a 1\n\nb nan\n", "kmeans", 1, "line 3 is neither"),
            "a long row": ("a 1\nb 1 2\n", "dbscan", 1, "line 2 has 2 values, not 1"),
            "a wrong count": (
                "% 1 dimensions\n% 3 points\n1\n",
                "forgy",
                1,
                "1 dimensions, 1 points",
            ),
            "too large a K": ("a 1\n", "kmeans", 2, "K must"),
            "K is a word": ("a 1\n", "gap", "two", "K must"),
            "EPS is a word": ("a 1\n", "dbscan", "x", "EPS must"),
        }
        for name, (text, job, argument, words) in inputs.items():
            with self.subTest(name):
                argv = command("tests/reference", job, self.write(text), argument)
                self.assert_failed(self.launch(argv), 1, "data.txt", words)
        argv = command("tests/reference", "kmeans", "lost.txt", 1)
        self.assert_failed(self.launch(argv), 1, "lost.txt")

    def test_each_pass_shows_its_centers_and_the_rows_that_move(self):
        argv = command("tests/reference", "kmeans", self.write("a 0\nb 1\nc 5\n"), 2, "--trace")
        self.assertEqual(
            " ".join(self.launch(argv).stdout.split()),
            "pass 1 center 0: 0.0 center 1: 1.0 row 1: none -> 0 row 2: none -> 1 row 3: none -> 1 "
            "pass 2 center 0: 0.0 center 1: 3.0 row 2: 1 -> 0 "
            "pass 3 center 0: 0.5 center 1: 5.0 no row moved",
        )
        self.assertEqual(self.launch(argv[:-1]).stdout, "0\n0\n1\n")

    def test_the_other_jobs_show_their_steps(self):
        def steps(job, argument):
            return self.output("tests/reference", job, name, argument, "--trace").splitlines()

        name = self.write("a 0 0\nb 1 0\nc 2 0\nd 9 0\n")
        self.assertEqual(
            steps("dbscan", 1),
            [
                "row 1: border, id 0, neighbors 1 2",
                "row 2: core, id 0, neighbors 1 2 3",
                "row 3: border, id 0, neighbors 2 3",
                "row 4: noise, id -1, neighbors 4",
            ],
        )
        # The mean is 3, and the WCSS about it is 9 + 4 + 1 + 36.
        self.assertEqual(steps("forgy", 1)[-2:], ["  center 0: 3.0 0.0", "  no row moved"])
        self.assertEqual(steps("restarts", 1)[1], "run 2: WCSS 50.0")
        self.assertEqual(
            [line.partition(", gap ")[0] for line in steps("gap", 2)],
            ["k 1: lowest WCSS 50", "k 2: lowest WCSS 2"],
        )

    def test_javas_spellings(self):
        halves = "0.5f .5D +5.E-1F 5e-1d 0x1p-1 0X.8P0f 0x1.0p-1D 0x8p-4"
        self.assertEqual(reference.read(self.folder / self.write(f"a {halves}")), [(0.5,) * 8])
        for field in ["0x1f", "0.5ff", "f", "0x1p9999", "Infinity", "NaN"]:
            with self.subTest(field), self.assertRaisesRegex(ValueError, "line 1"):
                reference.read(self.folder / self.write(f"a {field}"))

    def test_an_old_python_is_told_the_version_needed(self):
        pythons = [path for version, path in other_pythons().items() if version < (3, 9)]
        if not pythons:
            self.skipTest("needs an old Python")
        for python in pythons:
            done = self.launch(command("tests/reference", python=python))
            self.assertIn("needs Python 3.9", done.stderr)
