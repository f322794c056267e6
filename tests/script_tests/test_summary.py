"""The summary: its figures, its words and its cautions."""

import math
import re
import statistics
from unittest import mock

import reference
from helpers.support import FLOWERS, CommandTest, command, kmeans, labeled, sample


class Summary(CommandTest):
    def summary(self, script, text, *arguments):
        output = self.output(script, self.write(text), *arguments, "--output", "summary")
        self.assertLessEqual(max(map(len, output.splitlines())), 80)
        return output

    def test_the_whole_text(self):
        points, ids = [(0, 0), (10, 100), (2, 0), (12, 100), (11, 103)], [0, 1, 0, 1, 1]
        scores = reference.silhouettes(points, ids)
        first, second = (statistics.mean(s for s, i in zip(scores, ids) if i == j) for j in (0, 1))
        mean = statistics.mean(scores)
        self.assertEqual(
            self.summary("kmeans", FLOWERS, 2).splitlines(),
            [
                "Read              5 rows, as a table",
                "Coordinates       x, y",
                "Label             kind",
                "Columns left out  n",
                "Method            k-means",
                "Passes            2",
                "Restarts          none; --restarts 10 often finds a lower WCSS",
                "Clusters          2",
                "WCSS              10",
                f"Explained         {1 - 10 / (124 + 12247.2):.2%} of the total sum of squares",
                f"Silhouette        {mean:.6f} (1 is far apart, 0 is touching)",
                "",
                "Each cluster and its mean, in the data's own units:",
                "  cluster  size   share  silhouette   x      y",
                f"        0     2   40.0%  {first:10.3f}   1    0.0",
                f"        1     3   60.0%  {second:10.3f}  11  101.0",
                f"      all     5  100.0%  {mean:10.3f}   7   60.6",
                "",
                # 101 / sqrt(12247.2 / 4) is 1.83, and 10 / sqrt(124 / 4) is 1.80.
                "What sets each apart, in standard deviations above or below the other rows:",
                "        0  low y (-1.8), low x (-1.8); most central: rows 1, 3",
                "        1  high y (+1.8), high x (+1.8); most central: rows 2, 4, 5",
                "",
                # (2 - 4 * 4 / 10) / (4 - 4 * 4 / 10), from the pairs of rows.
                "Adjusted Rand index 0.1667, against 2 classes:",
                "",
                "  cluster  a  b",
                "        0  2  0",
                "        1  1  2",
            ],
        )

    def test_rows_are_named_by_text_that_tells_them_apart_or_by_a_key(self):
        for text, words in [
            ("who,x,team\nAl,0,a\nBo,9,a\nCy,1,b\nDi,3,b\n", "most central: Cy, Al, Di"),
            ("Shop ID,x\n70,0\n71,9\n72,1\n73,3\n", "most central: Shop ID 72, Shop ID 70"),
        ]:
            self.assertIn(words, self.summary("kmeans", text, 2))

    def test_noise_and_empty_clusters(self):
        output = self.summary("dbscan", FLOWERS, 5)
        self.assertRegex(output, r"Noise +2 rows(?s:.*)its mean, in .*\n.* x +y\n")
        self.assertRegex(output, r" +0 +3 +60.0% +11 +101.0\n +noise +2 +40.0%\n +all .* 7 +60.6\n")
        self.assertNotIn("first:", output)
        self.assertNotIn("WCSS", output)
        self.assertRegex(self.summary("dbscan", FLOWERS, 0), "Clusters +0")
        self.assertRegex(self.summary("kmeans", "a 1\nb 1\nc 5\n", 3), "Empty +1\n")

    def test_dbscans_silhouette_is_not_shown_as_that_of_all_the_rows(self):
        """Each of the four rows is 1 from its own cluster, and 9.5 or 10.5 from the other."""
        score = 1 - (1 / 9.5 + 1 / 10.5) / 2
        output = self.summary("dbscan", "a 0\nb 1\nc 50\nd 10\ne 11\n", 1)
        self.assertIn(f"{score:.6f}, without the noise", output)
        self.assertRegex(output, rf" {score:.3f} .*\n +noise +1 +20.0%\n +all +5 +100.0% +14.4\n")

    def test_a_constant_column_holds_no_variance_however_large_it_is(self):
        for n in range(3, 60):
            points = [(i, 9.96921e36, i % 3, i * i % 7) for i in range(n)]
            result = kmeans.ward(points, 2)
            self.assertEqual(result.data.spreads[1], 0)
            self.assertNotIn("column 2 holds", result.summary())
            self.assertEqual([center[1] for center in result.centers], [9.96921e36] * 2)
            self.assertLess(result.wcss, n**3)

    def test_k_means_refuses_a_table_with_a_huge_constant_column(self):
        rows = [(x, 1e37) for x in (0, 9, 1, 8, 2, 7, 0, 9, 1, 1, 2, 1, 0)]
        name = self.write("x,fill\n" + "".join(f"{x},{fill}\n" for x, fill in rows))
        ids = ["1" if x > 5 else "0" for x, _ in rows]
        for options in ([], ["--restarts=3"], ["--elbow"]):
            done = self.launch(command("kmeans", name, 2, *options))
            self.assert_failed(done, 1, "fill is constant", "--exclude")
        with self.assertRaisesRegex(ValueError, "fill is constant.*exclude="):
            kmeans.kmeans(kmeans.load(self.folder / name), 2)
        for options in ("--exclude=fill", "--scale", "--log", f"--method=ward --assign={name}"):
            self.assertEqual(self.output("kmeans", name, 2, *options.split()).split(), ids)
        # The first assignment's rows keep the textbook's ids, however they round.
        self.assertEqual(
            self.output("kmeans", self.write(labeled(rows)), 2).split(),
            list(map(str, reference.kmeans(rows, 2))),
        )
        self.assertIn("column 3 is constant", self.summary("kmeans", labeled(rows), 2))

    def test_a_constant_column_whose_means_are_nearly_exact_is_left_alone(self):
        for value in (0.1, 1.7e12 + 0.1, 2.0**100):
            name = self.write("x,c\n" + "".join(f"{x},{value}\n" for x in (0, 9) * 50))
            self.assertEqual(self.output("kmeans", name, 2), "0\n1\n" * 50)

    def test_one_of_two_columns_may_decide_the_clusters(self):
        text = "income,days\n21000,5\n95000,30\n40000,300\n"
        for script in ("kmeans", "dbscan"):
            self.output(script, self.write(text), 2)
            self.assertRegex(self.notes, "income holds over 99% .* --standardize")
        for text in ("income\n21000\n95000\n", "x,y\n21,5\n95,30\n40,300\n"):
            self.assertNotIn("Caution", self.summary("kmeans", text, 2))

    def test_high_and_low_agree_with_the_table_of_clusters(self):
        """With logarithms the middle cluster is above all the rest. Its plain mean is far below."""
        text = "spend\n0\n0\n0\n0\n100\n110\n9000\n9500\n"
        output = self.summary("kmeans", text, 3, "--log", "--restarts=10")
        middle, overall = math.sqrt(101 * 111) - 1, (101 * 111 * 9001 * 9501) ** (1 / 8) - 1
        j = re.search(rf"(?m)^ +(\d) .* {middle:.1f}$", output)[1]
        self.assertRegex(output, rf"(?s)all .* {overall:.1f}\n.* {j}  high spend")
        # The first cluster's mean of y is high, but its medoid is (1, 0).
        text = "x,y\n0,0\n1,0\n2,0\n1,30\n100,2\n101,2\n102,2\n"
        output = self.summary("kmeans", text, 2, "--method=medoids")
        self.assertRegex(output, r"0  low x \(-1.9\); medoid: row 2\n +1  high x \(\+1.9\), low y")

    def test_medoids_rows_count_the_rows_that_were_skipped(self):
        text = "x\n30\nNA\n0\n1\n5\n31\n39\n"
        output = self.summary("kmeans", text, 2, "--method=medoids", "--skip-missing")
        self.assertRegex(output, r"14 in all(?s:.*)medoid row +x\n.* 6 +31\.0+\n.* 4 +1\.0+\n")
        self.assertIn("medoid: row 6", output)

    def test_many_rows_get_a_silhouette_from_a_sample(self):
        points = [(x,) for x in (0, 1, 10, 11) * 1000]  # A point is 0.5 from its own, and about 10.
        output = self.summary("kmeans", labeled(points), 2)
        self.assertRegex(output, r"Silhouette +0\.95, from a sample")

    def test_the_seed_shown_repeats_the_run(self):
        text, options = labeled(sample("uniform", 50, 2)), (9, "--init", "forgy")
        first = self.summary("kmeans", text, *options)
        seed = re.search(r"seed\s+(\d+)", first)[1]
        self.assertEqual(self.summary("kmeans", text, *options, "--seed", seed), first)

    def test_a_row_for_each_k(self):
        text = "a 0\nb 1\nc 10\nd 11\ne 0.5\nf 10.5\n"
        gap = self.summary("kmeans", text, 3, "--gap", "--seed", 1)
        self.assertRegex(gap, r"silhouette +gap +standard error\n +1 +151\.0+ .*\n +2 +1\.0+ +0\.9")
        self.assertRegex(gap, r"Chosen +k = 2.*\nTibshirani")
        self.assertRegex(
            self.summary("kmeans", text, 2, "--elbow"), "k = 2, by the elbow; .* limit"
        )

    def test_many_columns_and_many_labels_stay_readable(self):
        points = sample("blobs", 200, 25)
        for classes in (200, 150):
            text = "".join(f"name{i % classes}{labeled([p])}" for i, p in enumerate(points))
            output = self.summary("kmeans", text, 3, "--label", 1)
            self.assertEqual("Rand" in output, classes == 150)
            self.assertLess(output.count("\n"), 100)

    def test_classes_show_only_if_they_match_the_clusters_or_were_asked_for(self):
        text = "x,status\n" + "0,single\n0,wed\n9,single\n9,wed\n" * 5
        for options, are_shown in [([], False), (["--label", "status"], True)]:
            output = self.summary("kmeans", text, 2, "--init=kmeans++", "--plot=a.svg", *options)
            # The index is (40 - 8100/190) / (90 - 8100/190).
            self.assertEqual("Adjusted Rand index -0.0556" in output, are_shown)
            self.assertEqual("Rand" in output, are_shown)
            self.assertEqual("single" in output, are_shown)
            self.assertEqual("50% single" in (self.folder / "a.svg").read_text(), are_shown)

    def test_a_long_name_stays_clear_of_its_value(self):
        facts = {"The name of a further figure": "7"}
        with mock.patch.object(kmeans, "what_was_found", return_value=facts):
            lines = kmeans.kmeans([1, 2], 1).summary().splitlines()
        self.assertEqual(
            lines[1:3], [f"{'Coordinates':29}column 1", "The name of a further figure 7"]
        )

    def test_labels_cannot_drive_a_terminal(self):
        output = self.summary("kmeans", b"\x1b[2J 1\n\x1b[2J 2\n\xff 9\n", 2)
        self.assertIn(r"cluster  \x1b[2J  \xff", output)
