"""The outputs that programs read: the report, and the table with its ids."""

import csv
import math

import reference
from helpers.support import CommandTest, command, counted, sample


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
