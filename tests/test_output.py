"""The table, the report and the summary; scaling and new rows."""

import csv
import math
import re
import statistics
from random import Random
from unittest import mock

import reference
from helpers.support import FLOWERS, CommandTest, command, counted, dbscan, kmeans, labeled, sample


class Report(CommandTest):
    def test_the_format(self):
        self.assertEqual(
            self.output("kmeans", self.write("a 0. 1\nb 8 .1\nc 1 1\n"), 2, "--output", "report"),
            "% 2 dimensions\n% 3 points\n% 2 clusters/centroids\n"
            "% 0.5 within-cluster sum of squares\n"
            "0 0.5 1.0\n1 8.0 0.1\n0 0.0 1.0\n1 8.0 0.1\n0 1.0 1.0\n",
        )

    def test_centers_and_wcss_belong_to_the_ids(self):
        points = [(x / 3, y * 7) for x, y in sample("blobs", 90, 2)]
        for options in ("", "--restarts 5", "--gap --references 5", "--elbow", "--scale"):
            with self.subTest(options):
                lines = self.output(
                    "kmeans", 6, *options.split(), stdin=counted(points)
                ).splitlines()
                k, wcss = int(lines[2].split()[1]), float(lines[3].split()[1])
                rows = [(int(j), tuple(map(float, xs))) for j, *xs in map(str.split, lines[4:])]
                self.assertEqual([point for _, point in rows[k:]], points)
                self.assertEqual([j for j, _ in rows[:k]], list(range(k)))
                for j, center in rows[:k]:
                    if members := [point for i, point in rows[k:] if i == j]:
                        self.assertEqual(center, reference.mean(members))
                units = [max(xs) - min(xs) if options == "--scale" else 1 for xs in zip(*points)]
                offsets = [zip(point, rows[j][1], units) for j, point in rows[k:]]
                squares = [((x - c) / unit) ** 2 for offset in offsets for x, c, unit in offset]
                self.assertAlmostEqual(wcss, math.fsum(squares), places=11)


class Scale(CommandTest):
    def test_each_scaling_gives_what_the_scaled_file_gives(self):
        points = [(x * 1000, y, 0.1) for x, y in sample("uniform", 40, 2)]
        for option, unit in [
            ("--scale", lambda xs: (min(xs), max(xs) - min(xs))),
            ("--standardize", lambda xs: (statistics.mean(xs), statistics.stdev(xs))),
        ]:
            units = list(map(unit, zip(*points)))
            moved = [[(x - a) / (b or 1) for x, (a, b) in zip(point, units)] for point in points]
            ids, centers = reference.lloyd(moved, moved[:4])
            report = self.output(
                "kmeans", self.write(labeled(points)), 4, option, "--output=report"
            )
            lines = [line.split() for line in report.splitlines()]
            self.assertEqual([int(line[0]) for line in lines[8:]], ids)
            wcss = sum(reference.squared(p, centers[j]) for p, j in zip(moved, ids))
            self.assertAlmostEqual(float(lines[3][1]), wcss)

    def test_a_column_that_is_constant_but_for_rounding_becomes_0(self):
        for a, b in [(0.3, 0.1 + 0.2), (3e20, 3.0000000000000007e20), (1 - 6e-16, 1 + 9e-16)]:
            name = self.write(labeled([(0, a), (9, a), (4, b), (5, b), (6, a), (3, b)]))
            for option in ("--scale", "--standardize"):
                self.assertEqual(self.output("kmeans", name, 2, option).split(), [*"010110"])
        name = self.write(labeled([(1e15 + x / 8,) for x in (0, 7, 1, 6)]))
        self.assertEqual(self.output("kmeans", name, 2, "--scale").split(), [*"0101"])

    def test_logs_come_before_any_scaling(self):
        amounts = [(0, 3), (5000, 2), (90, 800), (1, 1), (300, 5), (2, 600)]
        logs = self.write(labeled([map(math.log1p, point) for point in amounts]), "logs.txt")
        name = self.write(labeled(amounts))
        for options in ([], ["--standardize"]):
            ids = self.output("kmeans", name, 3, "--log", *options, "--assign", name)
            self.assertEqual(ids, self.output("kmeans", logs, 3, *options))
            self.assertEqual(ids.split(), [*"012012"])

    def test_with_logs_the_report_and_the_summary_have_the_centers_in_use(self):
        """1 + x is 1, 100, 10**4 and 10**6, so the geometric means are 10 and 10**5."""
        name = self.write("a 0\nb 999999\nc 99\nd 9999\n")
        for options in ([], ["--scale"], ["--standardize"]):
            lines = self.output(
                "kmeans", name, 2, "--log", *options, "--output=report"
            ).splitlines()
            self.assertEqual([round(float(line[2:]), 6) for line in lines[4:6]], [9, 99999])
            summary = self.output("kmeans", name, 2, "--log", *options, "--output=summary")
            self.assertRegex(summary, r"geometric.*\n.*\n +0 .* 9\n +1 .* 99999\n +all .* 999\n")

    def test_with_logs_each_center_is_in_its_own_cluster(self):
        """At first, the mean of the logarithms of 1 + x is a fifth of that of 100."""
        data = kmeans.load([0, 99, 0, 0, 0], log=True)
        for result in (kmeans.kmeans(data, 1), kmeans.ward(data, 1), dbscan.dbscan(data, 9)):
            self.assertAlmostEqual(result.centers[0][0], 100**0.2 - 1)
        rng = Random(1)
        data = kmeans.load([[rng.lognormvariate(0, 4) for _ in "xyz"] for _ in range(99)], log=True)
        result = kmeans.kmeans(data, 6)
        self.assertEqual(result.predict(result.centers), list(range(6)))
        again = kmeans.kmeans(data, 6, init=result.centers)
        self.assertEqual((again.ids, again.passes), (result.ids, 2))

    def test_the_logarithm_of_a_negative_value_keeps_its_sign(self):
        """As logarithms, -1000 and -100 are 2.3 apart, and -100 and 100 are 9.2 apart."""
        name = self.write("a -1000\nb 100\nc -100\nd 1000\n")
        self.assertEqual(self.output("dbscan", name, 2.3, "--log").split(), [*"0101"])
        self.assertEqual(self.output("dbscan", name, 2.2, "--log").split(), ["-1"] * 4)
        empty = self.output("kmeans", self.write("a -7\nb -7\n"), 2, "--log", "--output=report")
        self.assertAlmostEqual(float(empty.splitlines()[5].split()[1]), -7)

    def test_eps_and_distances_are_in_scaled_units(self):
        name = self.write("a 0 0\nb 10 1\nc 1000 0\nd 20 0\ne 990 1\n")
        self.assertEqual(self.output("dbscan", name, 25).split(), ["0", "0", "-1", "0", "-1"])
        scaled = self.output("dbscan", name, 0.05, "--scale", "--min-pts", 2)
        self.assertEqual(scaled.split(), ["0", "-1", "-1", "0", "-1"])


class Table(CommandTest):
    def table(self, text, *arguments, script="kmeans"):
        """The output, which must read back as the same points."""
        output = self.output(script, self.write(text), *arguments, "--output", "table")
        options = ["--output=report", *{"--skip-missing"}.intersection(arguments)]
        reports = [self.output("kmeans", "-", 1, *options, stdin=t) for t in (text, output)]
        self.assertEqual(*reports)
        return output

    def test_it_keeps_every_cell_and_the_separator(self):
        for text, expected in [
            ("a 0 2\nb,c 8 -.1\n", 'label,x2,x3,cluster\na,0,2,0\n"b,c",8,-.1,1\n'),
            ("Title\nid;x;k\n07;1,50;a\n# c\n03;2;b;\n", "id;x;k;cluster\n07;1,50;a;0\n03;2;b;1\n"),
            ('x\tk\n1\t"a\n""b"""\n5\tc,d\n', 'x\tk\tcluster\n1\t"a\n""b"""\t0\n5\t"c,d"\t1\n'),
            ("1,7,5\n2,3,9\n", "id,x2,x3,cluster\n1,7,5,0\n2,3,9,1\n"),
            ("\ufeffx,Cluster\n7,1\n3,1\n", "\ufeffx,Cluster,cluster2\n7,1,0\n3,1,1\n"),
            ("% 2 dimensions\n% 2 points\n1 5\n2 6\n", "x1,x2,cluster\n1,5,0\n2,6,1\n"),
            ("@relation r\n@attribute 'a b' real\n@data\n1\n5\n", "a b,cluster\n1,0\n5,1\n"),
        ]:
            self.assertEqual(self.table(text, 2), expected)

    def test_skipped_rows_and_noise(self):
        output = self.table("x,y\n7,1\n7,-\n7,1\n7,1\n2,9\n", 1, "--skip-missing", script="dbscan")
        self.assertEqual(output, "x,y,cluster\n7,1,0\n7,-,NA\n7,1,0\n7,1,0\n2,9,-1\n")

    def test_text_stays_text_in_a_spreadsheet(self):
        output = self.table('=k,x\n=1+1,-5\n@a,+2\n"-b,c",-1e3\n+49 30 1,0\na-b,1\n', 1)
        cells = [row[:2] for row in csv.reader(output.splitlines())]
        self.assertEqual(
            [k for k, _ in cells], ["'=k", "'=1+1", "'@a", "'-b,c", "'+49 30 1", "a-b"]
        )
        self.assertEqual([x for _, x in cells], ["x", "-5", "+2", "-1e3", "0", "1"])

    def test_no_separator_of_any_kind_can_set_a_formula_free(self):
        for own in ",;|":
            cells = [f"x{other}=1+1{other}" for other in ",;\t|"]
            text = f'"k;=2"{own}x\n' + "".join(f'"{cell}"{own}5\n' for cell in cells)
            self.assertEqual(
                self.table(text, 1),
                f'"k;=2"{own}x{own}cluster\n' + "".join(f'"{c}"{own}5{own}0\n' for c in cells),
            )

    def test_bytes_that_are_not_utf8_come_back_as_they_were(self):
        argv = command("kmeans", self.write(b"Gr\xf6\xdfe,k\n5,K\xc3\xb6ln\n"), 1, "--output=table")
        done = self.launch(argv, b"", encoding=None)
        self.assertEqual(done.stdout, b"Gr\xf6\xdfe,k,cluster\n5,K\xc3\xb6ln,0\n")


class Assign(CommandTest):
    def assign(self, new, *options):
        name = self.write(new, "new.txt")
        return self.launch(command("kmeans", self.write(FLOWERS), 2, "--assign", name, *options))

    def test_columns_are_matched_by_name_or_else_by_position(self):
        for new in (
            "y,extra,x\n90,7,0\n5,7,12\n",
            "0,90\n12,5\n",
            "p 0 90\nq 12 5\n",
            "6,0,90,a\n9,12,5,a\n",
        ):
            for method in ("kmeans", "medoids", "ward"):
                self.assertEqual(self.assign(new, "--method", method).stdout, "1\n0\n", new)

    def test_a_pandas_file_assigned_to_itself_gets_its_own_ids(self):
        name = self.write(",0,1\n0,9.5,0.5\n1,0.5,9.5\n2,9.0,1.5\n")
        self.assertEqual(self.output("kmeans", name, 2, "--assign", name), "0\n1\n0\n")

    def test_the_first_files_scaling_holds_and_the_table_has_the_new_rows(self):
        done = self.assign("x,y\n12,45\n0,55\n", "--scale", "--output", "table")
        self.assertEqual(done.stdout, "x,y,cluster\n12,45,1\n0,55,0\n")

    def test_another_unit_or_currency_is_an_error(self):
        name = self.write("mass,price\n5 kg,$2\n5000 kg,$900\n")
        for row, words in [
            ("5000 g,$2", "mass is in g here, but was clustered in kg"),
            ("5 kg,\u20ac2", "price is in \u20ac here, but was clustered in $"),
            ("5 kg,2%", "price is in % here"),
        ]:
            new = self.write(f"mass,price\n{row}\n", "new.txt")
            done = self.launch(command("kmeans", name, 2, "--assign", new))
            self.assert_failed(done, 1, "new.txt", words)
            result = kmeans.kmeans(kmeans.load(self.folder / name), 2)
            for source in (self.folder / new, kmeans.load(self.folder / new)):
                with self.assertRaisesRegex(ValueError, re.escape(words)):
                    result.predict(source)
        for text in ("price,mass\n$800,4000 kgs\n", "mass,price\n4000,800\n"):
            new = self.write(text, "new.txt")
            self.assertEqual(self.output("kmeans", name, 2, "--assign", new), "1\n")

    def test_a_mismatch_is_an_error(self):
        self.assert_failed(self.assign("x,z\n5,6\n"), 1, "new.txt", "'y'")
        self.assert_failed(self.assign("p 5\n"), 1, "new.txt", "2 coordinates")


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
