"""Files as people save them give the clean file's numbers, or a message with the cause."""

import unittest
from unittest import mock

import fuzz
from support import kmeans

CLEAN = [(1.5, 20), (-3, 4.25), (5, 6)]
ARFF = """% A remark, with a comma
@RELATION r

@ATTRIBUTE x\tREAL
@attribute 'y value' numeric
@attribute class {1,2}
@DATA
1.5,20,1
% Another
-3, 4.25, '2'
5,6,1
"""


class Reading(unittest.TestCase):
    def read(self, data, **options):
        return kmeans.read(data.encode() if isinstance(data, str) else data, **options)

    def assert_points(self, data, points, **options):
        with self.subTest(data[:80], **options):
            self.assertEqual(list(zip(*self.read(data, **options).columns)), points)

    def assert_refused(self, data, *words, **options):
        with self.subTest(data[:80], **options):
            with self.assertRaises(ValueError) as caught:
                self.read(data, **options)
            for word in words:
                self.assertIn(word, str(caught.exception))


class LabeledRows(Reading):
    def test_any_label(self):
        for label in [*b'# % @data 7 a,b "x a;b NaN a_b'.split(), b"\xc2\xa0", b"\xff\xfe", b"\0"]:
            self.assert_points(b"%s 1.5 20\n%s -3 4.25\n%s 5 6\n" % (label, label, label), CLEAN)

    def test_any_whitespace_and_line_ends(self):
        for end in ["\n", "\r\n", "\r", "\n\n", " \t\n \n", "\r\r\n"]:
            rows = end.join(["a 1.5 20", " b  -3\f4.25", "c\t5\t6"])
            for text in (rows, rows + end, end + rows, "\ufeff" + rows):
                self.assert_points(text, CLEAN)

    def test_javas_spellings(self):
        decimal = {"0.9d": 0.9, "95e-2F": 0.95, "+.2": 0.2, "0.11f": 0.11, "1.": 1, "007": 7}
        others = {"0x1p-7": 2**-7, "-0X.8P1D": -1, "0x1fp0f": 31, "1E+2": 100, "1e-999": 0}
        for word, value in (decimal | others).items():
            self.assert_points(f"a {word}\nb 0\n", [(value,), (0,)])

    def test_what_java_refuses_or_is_not_finite(self):
        for word in [
            "1_0",
            "0x10",
            "NaN",
            "nan",
            "inf",
            "-Infinity",
            "1e999",
            "0x1p9999",
            "1e151",
            "1ff",
            "0.9x",
            ".",
            "1e",
        ]:
            self.assert_refused(f"a 1\n\nb {word}\nc 2\n", "line 3", word)

    def test_ragged_rows(self):
        self.assert_refused("a 1 2\nb 3\nc 4 5\n", "line 2", "2 fields", "3")
        self.assert_refused("a 1 2\nb 3 4 5\n6 7\nc 8 9\n", "line 2")  # The total is right.
        self.assert_refused("a 1 \nb 3 4 5\nc 6 7\nd 8 9\n", "line 1")
        self.assert_refused("a\nb 1\nc 2\n", "line 1")

    def test_long_files_are_read_across_chunks(self):
        rows = [f"r{i} {i} {i / 4}" for i in range(12_000)]
        for end in ("\n", "\r\n", "\r"):
            self.assert_points(end.join(rows), [(i, i / 4) for i in range(12_000)])
        self.assert_refused("\n".join([*rows, "last 1 oops"]), "line 12001", "oops")

    def test_rows_that_may_have_no_label(self):
        for text in ["664 550\n665 557\n597 575\n", "1.5 2.5\n3 4.5\n", "1, 2.5\n2, 4.5\n"]:
            self.assert_refused(text, "may have no label", "--columns 1-2", "--label 1")
        self.assert_points("664 550\n665 557\n", [(664, 550), (665, 557)], columns="1-2")
        self.assert_points("664 550\n665 557\n", [(550,), (557,)], label="1", columns="2-2")
        self.assert_points("1 550\n2 557\n", [(550,), (557,)])  # Row numbers.
        self.assert_points("7 5.5\n7 6\n", [(5.5,), (6,)])  # Whole labels before fractions.

    def test_values_from_0_to_1_keep_the_assignments_reading(self):
        for text, points in [("0.5 0.25\n0.7 1\n", [(0.25,), (1,)]), ("S 1\t0.4\n", [(1, 0.4)])]:
            self.assert_points(text, points)
            self.assertIn("--label 1", self.read(text).hint)

    def test_labels_that_may_hold_spaces(self):
        text = "Store 1\t0.4\nStore 2\t0.5\n"
        self.assert_refused(text, "tabs", "--label 1", "--columns 2-3")
        self.assert_points(text, [(0.4,), (0.5,)], label="1")
        self.assert_points(text, [(1, 0.4), (2, 0.5)], label="1", columns="2-3")


class CountedPoints(Reading):
    def test_every_column_is_a_coordinate(self):
        text = "% 2 dimensions\r\n% 3 points\r\n1 5\r\n2 6\r\n\r\n3 7\r\n"
        self.assert_points(text, [(1, 5), (2, 6), (3, 7)])
        self.assert_points("% 1 dimensions\n% 2 points\n0.5\n7\n", [(0.5,), (7,)])

    def test_wrong_counts(self):
        self.assert_refused("% 2 dimensions\n% 3 points\n1 5\n2 6\n", "line 2", "3 points", "2")
        self.assert_refused("% 2 dimensions\n% 1 points\n1 5\n2 6\n", "line 2", "1 points", "2")
        self.assert_refused("% 3 dimensions\n% 2 points\n1 5\n2 6\n", "line 3", "2 fields", "3")
        self.assert_refused("% 3 dimensions\n% 2 points\n1,5\n2,6\n", "line 3", "2 fields", "3")
        self.assert_refused("% 1 dimensions\n% 2 points\n1 5\n2 6\n", "line 3", "2 fields", "1")
        self.assert_refused("% 2 dimensions\n% -2 points\n1 5\n2 6\n", "whole numbers")
        self.assert_refused("% 2 dimensions\n% 2 points\n", "no rows")


class Tables(Reading):
    def test_files_as_people_save_them(self):
        for text in [
            "1.5,20\n-3,4.25\n5,6",
            "1.5,20,a\n-3,4.25,b\n5,6,a\n\n",
            "x, y\n1.5, 20\n-3, 4.25\n5, 6\n",
            '"x","y"\n"1.5","20"\n"-3","4.25"\n"5","6"\n',
            '"","x","y"\n"Ohio",1.5,20\n"New York",-3,4.25\n"Iowa",5,6\n',  # R's write.csv.
            '"","x","y"\n"7",1.5,20\n"3",-3,4.25\n"12",5,6\n',
            "rownames,x,y,kind\n1,1.5,20,a\n2,-3,4.25,b\n3,5,6,a\n",
            '"x" "y" "kind"\n"1" 1.5 20 "a b"\n"5" -3 4.25 "c"\n"9" 5 6 "c"\n',  # write.table.
            "x\ty\n1\t1.5\t20\n2\t-3\t4.25\n3\t5\t6\n",
            ",x,y\n0,1.5,20\n1,-3,4.25\n2,5,6\n",  # pandas, with its index.
            ",x,y\n4,1.5,20\n0,-3,4.25\n9,5,6\n",
            ",0,1\n0,1.5,20\n1,-3,4.25\n2,5,6\n",
            "\ufeffOrt;Gr\xf6\xdfe;y\r\nK\xf6ln;1,5;20\r\n;;\r\nUlm;-3;4,25\r\nHof;5;6\r\n;;\r\n",
            b"Ort;Gr\xf6\xdfe;y\nK\xf6ln;1,5;20\nUlm;-3;4,25\nHof;5;6\n",
            "sep=;\nx;y\n1.5;20\n-3;4.25\n5;6\n",
            "day;x;y\n01.02.2024;1,5;20\n02.02.2024;-3;4,25\n03.02.2024;5;6\n",
            "city name\tx\ty\nNew York\t1.5\t20\nSan Jose, CA\t-3\t4.25\nZone 5\t5\t6\n",
            "x\ty\n1,5\t20\n-3\t4,25\n5\t6\n",
            "x y\n1,5 20\n-3 4,25\n5,0 6\n",
            'x,y\n"1,5",20\n\u22123,"4,25"\n5,6\n',
            "# Size: 3\n1.5 20 a\n## more\n-3 4.25 b\n% the end\n5\t6 a\n",
            "Survey 2024\nBy region, all\n\nx,y,kind\n1.5,20,a\n-3,4.25,b\n5,6,a\n",
            "Survey,,\n,,\nkind,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n",
            "My data\nx y\n1.5 20\n-3 4.25\n5 6\n",
            "x,y,\n1.5,20,\n-3,4.25\n5,6,\n",
            "x,y\n1.5,20,\n-3,4.25,\n5,6,\n",
            'x,note,y\n1.5,"two\nlines, ""quoted""",20\n-3,,4.25\n5,ok,6\n',
            'at,x,y\n"1 A St\nUlm",1.5,20\n"2 B St\nUlm",-3,4.25\n"3 C St\nHof",5,6\n',
            'size,x,y\n5" nail,1.5,20\nbolt,-3,4.25\n7" nail,5,6\n',
            "x,y,note\n1.5,20,\n-3,4.25,\n5,6,odd\n",
            "who,phone,x,y\nAl,555 1234,1.5,20\nBo,555 9876,-3,4.25\nCy,555 1111,5,6\n",
            "color,x,y\n#f00,1.5,20\n#0f0,-3,4.25\n#00f,5,6\n",
            "name x y\n#1 1.5 20\n# a remark here\nb -3 4.25\n%c 5 6\n",
            "#,x,y\n1,1.5,20\n2,-3,4.25\n3,5,6\n",
            "x,y,ID\n1.5,20,1\n-3,4.25,2\n5,6,3\n",
            "index,x,y\n0.0,1.5,20\n1.0,-3,4.25\n2.0,5,6\n",
            "k,x,y\na,1.5,20\nb,-3,4.25\ntotal,5,6\n",
            "RI,Na\n1.5,20\n-3,4.25\n5,6\n",
            ARFF,
            ARFF.replace("\n", "\r\n"),
        ]:
            self.assert_points(text, CLEAN)

    def test_one_column(self):
        for text in [
            "1.5\n2\n",
            "petal length\n1.5\n2\n",
            '"x"\n"1" 1.5\n"2" 2\n',
            "x;\n1,5;\n2;\n",
        ]:
            self.assert_points(text, [(1.5,), (2,)])
        self.assert_points("n\n1\n2\n", [(1,), (2,)])

    def test_a_comma_that_may_be_a_decimal_mark_or_a_separator(self):
        self.assert_refused("a 0,9\nb 0,25\n", "ambiguous", "--label 1", "decimal points")
        self.assert_points("a 0,9\nb 0,25\n", [(9,), (25,)], label="1")
        self.assert_points("a 0,9 0,5\nb 0,25 1,0\n", [(0.9, 0.5), (0.25, 1)])

    def test_names_and_labels(self):
        table = self.read('n,code,x,y,kind\n1,p,1.5,20, a\n2,q,-3,4,"b\nc"\n')
        self.assertEqual((table.names, table.left_out), (["x", "y"], ["n", "code"]))
        self.assertEqual((table.label_name, table.labels()), ("kind", [b"a", b"b c"]))
        table = self.read(ARFF)
        self.assertEqual((table.names, table.labels()), (["x", "y value"], [b"1", b"2", b"1"]))

    def test_a_first_column_is_row_numbers_only_if_it_is_so_to_the_end(self):
        rows = [(i, 7) for i in (*range(3000), 5)]
        self.assert_points("".join(f"{a},{b}\n" for a, b in rows), rows)

    def test_options(self):
        text = "id,x,y,z,kind\n9,1,2,NA,0\n4,3,4,7,1\n"
        for columns in ("x,y", "2-3", "2,3", "x, 3", "2-3,5"):
            self.assert_points(text, [(1, 2), (3, 4)], columns=columns, label="kind")
        self.assert_points(text, [(2, 1), (4, 3)], columns="y,x")
        self.assert_points(text, [(9, 1, 2, 0), (4, 3, 4, 1)], label="z")
        self.assert_points("Letter,1,2\nT,5,6\n", [(1, 2), (5, 6)])
        self.assert_points("Letter,1,2\nT,5,6\n", [(5, 6)], header=True)
        self.assert_points("x,y\n5,6\n", [(5, 6)], header=True)
        self.assert_points("Sales\nc,2019,2020\nT,5,6\n", [(6,)], header=True, columns="2020")
        self.assert_refused(text, "'w'", "id, x, y", columns="w")
        self.assert_refused(text, "'6'", "1 to 5", columns="2-6")
        self.assert_refused(text, "no numbers", columns="x", label="x")
        self.assert_refused("x,x\n5,6\n", "'x'", columns="x")

    def test_nothing_is_dropped_by_a_guess(self):
        self.assert_refused("x,y\n1,2\n3,N/A\n5,6\n", "line 3", "'N/A' in y", "--columns")
        self.assert_refused("x,y\n1,2\n3,\n5,6\n", "line 3", "'' in y")
        self.assert_refused("x,y\nNA,NA\n5,6\n", "line 2", "NA")
        self.assert_refused("x,y\nfoo,bar\n5,6\n", "line 2", "foo")
        self.assert_refused("k,x\na,2\nb,5\nTotal,7\n", "line 4", "Total")
        self.assert_refused("x,y\n5,6\n#N/A,2\n", "line 3", "#N/A")
        self.assert_refused("a 0.9x\nb .1\n", "line 1", "0.9x", "--header")
        self.assert_refused("a NaN\nb .1\n", "line 1", "NaN")
        self.assert_refused("a NaN\n", "line 1", "NaN")
        self.assert_refused("a 1 NaN\nb 2 NaN\n", "line 1", "NaN")
        self.assert_refused("x,price\n7,$3\n5,$4\n", "line 2", "$3")
        self.assert_refused("x,share\n7,30%\n5,40%\n", "line 2", "30%")
        self.assert_refused('x,y\n7,"1,234"\n5,"2,500"\n', "line 2", "1,234")
        self.assert_refused("x;y\n1,5;1.234\n2,5;7\n", "line 2", "1.234")
        self.assert_refused("x\n1,5\n2,25\n", "line 1")
        self.assert_refused('x,y\n1,"2\n3,4\n', "quotes")
        self.assert_refused("x,y\n7,8\n3,4,5\n5,6\n", "line 3", "3 fields")
        self.assert_refused("x,y\n" + "7,\n" * 3000 + "8,9\n", "line 3002", "'9' in y")
        self.assert_refused(ARFF.replace("20", "?"), "line 8", "'?' in y value")


class NotTables(Reading):
    def test_empty_binary_and_utf16(self):
        for data in (b"", b" \n\n", b"\xef\xbb\xbf"):
            self.assert_refused(data, "empty")
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_refused("a 1\nb 2\n".encode(encoding), "UTF-16")
        self.assert_refused(b"PK\x03\x04\x14\0\0\0", "binary")
        self.assert_refused("x,y\n", "line 1")

    def test_the_limit_on_values(self):
        with mock.patch.multiple(kmeans, MAX_VALUES=6, CHUNK=0):
            self.assert_refused("x" + ",x" * 7, "over 6 values")  # Before the line is split.
            for head, row in [("", "a 7 8\n\n"), ("x,y\n", "7.0,8.0\n")]:
                self.assert_points(head + row * 3, [(7, 8)] * 3)
                self.assert_refused(head + row * 4, "over 6 values")

    def test_damaged_files_give_a_result_or_one_line(self):
        self.assertEqual(set(map(fuzz.gives_result, range(2000))), {True, False})
