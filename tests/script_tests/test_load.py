"""kmeans.load() gives Python the command's reading, for a path and for a frame alike."""

import copy
import csv
import io
import pickle
import re
from collections import namedtuple

from helpers.frames import FRAMES, Pandas, Polars, needs_frames
from helpers.support import CommandTest, dbscan, kmeans

NAMES = ["CustomerID", "visits", "spend", "date", "refund", "kind"]
ROWS = [
    [1, 2, 400.0, 20230105, "$0", "casual"],
    [2, 25, 3100.5, 20220301, "($30)", "regular"],
    [3, None, 550.0, 20230711, "$0", "casual"],
    [4, 22, 2800.0, 20211130, "($25)", "regular"],
    [5, 1, 350.0, None, "$0", None],
    [6, 27, 900.0, 20200101, "($28)", "regular"],
    [7, 3, 1500.0, 20230102, "$2", "casual"],
]
IDS = [0, 1, None, 1, 0, 1, 0]  # By visits and refunds. Unscaled, the spend would decide.


def csv_text(names, rows):
    return "".join(
        ",".join("" if x is None else str(x) for x in row) + "\n" for row in [names, *rows]
    )


class Load(CommandTest):
    def setUp(self):
        super().setUp()
        self.path = self.folder / self.write(csv_text(NAMES, ROWS))
        self.sources = [self.path, *(kind(NAMES, ROWS) for kind in FRAMES)]

    def load(self, source):
        return kmeans.load(source, skip_missing=True, standardize=True)

    def test_ids_go_by_the_sources_rows_and_centers_by_its_units(self):
        for source in self.sources:
            result = kmeans.kmeans(self.load(source), 2)
            self.assertEqual(result.ids, IDS)
            self.assertEqual(result.centers, [(2, 750, 2 / 3), (74 / 3, 6800.5 / 3, -83 / 3)])
            medoids = kmeans.medoids(self.load(source), 2)
            self.assertEqual((medoids.medoids, medoids.centers[1]), ([0, 3], (22, 2800, -25)))

    def test_every_call_gives_what_the_command_gives(self):
        one_based = [Pandas(NAMES, ROWS, index=range(1, 8))] if FRAMES else []
        for call, line in [
            (lambda data: kmeans.kmeans(data, 3, restarts=2, seed=1), "kmeans 3 --restarts 2"),
            (lambda data: kmeans.medoids(data, 2), "kmeans 2 --method medoids"),
            (lambda data: kmeans.ward(data, 2), "kmeans 2 --method ward"),
            (lambda data: kmeans.sweep(data, 4, seed=1), "kmeans 4 --gap"),
            (lambda data: dbscan.dbscan(data, 1.3, 2), "dbscan 1.3 --min-pts 2"),
        ]:
            script, *arguments = line.split()
            arguments = [self.path, *arguments, "--skip-missing", "--standardize"]
            ids = self.output(script, *arguments, "--plot", "out.svg")
            summary = self.output(script, *arguments, "--output=summary")
            for source in (self.path, *one_based):
                result = call(self.load(source))
                self.assertEqual([str(j).replace("None", "NA") for j in result.ids], ids.split())
                self.assertEqual(result.summary(), summary.replace("--restarts ", "restarts="))
            call(self.load(str(self.path))).plot().save(self.folder / "call.svg")
            self.assertEqual(
                *[(self.folder / name).read_text() for name in ("out.svg", "call.svg")]
            )

    @needs_frames
    def test_rows_are_named_as_the_caller_finds_them(self):
        rows = [[0.5], [9.5], [8.5], [8.75]]
        for points, words in [
            (rows, "rows 3, 2, 1"),
            (Polars("x", rows), "rows 3, 2, 1"),
            (Pandas("x", rows, index=[40, 10, 30, 20]), "rows 20, 30, 10"),
            (Pandas("x", rows, index="pqrs"), "s, r, q"),
        ]:
            for data in (points, kmeans.load(points)):
                self.assertIn(f"most central: {words}\n", kmeans.kmeans(data, 2).summary())

    def test_new_rows_get_the_same_columns_skipping_and_scaling(self):
        """Unscaled, the first would be nearest to the center of the regulars."""
        names = ["refund", "note", "spend", "visits"]
        rows = [[0, "a", 2500, 2], [-30, "b", None, 25], [-30, "c", 800, 25]]
        path = self.folder / self.write(csv_text(names, rows), "new.csv")
        for source in self.sources:
            for call in (kmeans.kmeans, kmeans.medoids, kmeans.ward):
                result = call(self.load(source), 2)
                for new in (path, self.load(path), *(kind(names, rows) for kind in FRAMES)):
                    self.assertEqual(result.predict(new), [0, None, 1])
                self.assertEqual(result.predict([[2, 2500, 0]]), [0])
                self.assertEqual(result.predict(source), IDS)

    def test_new_rows_may_all_be_skipped_and_their_errors_offer_no_other_columns(self):
        result = kmeans.kmeans(self.load(self.path), 2)
        self.assertEqual(result.predict(ROWS[2:3]), [None])
        new = self.write(csv_text(NAMES, ROWS[2:3]), "new.csv")
        self.assertEqual(
            self.output("kmeans", self.path, 2, "--skip-missing", "--assign", new), "NA\n"
        )
        strict = kmeans.kmeans(kmeans.load(io.StringIO(csv_text(NAMES, ROWS[:2]))), 2)
        with self.assertRaisesRegex(ValueError, r"; give kmeans.load\(\) skip_missing=True$"):
            strict.predict(self.path)
        self.assertIsNone(strict.predict(kmeans.load(self.path, skip_missing=True))[2])

    def test_rows_that_carry_names_are_matched_by_them(self):
        result = kmeans.kmeans(self.load(self.path), 2)
        row = namedtuple("Row", "spend note refund visits")
        self.assertEqual(result.predict([row(25, "a", 0, 2), row(2, "b", -30, 25)]), [0, 1])
        with self.assertRaisesRegex(ValueError, "same order"):
            result.predict([row(25, "a", 0, 2), (1, 2, 3, 4)])

    def test_given_centers_are_in_the_sources_units(self):
        result = kmeans.kmeans(self.load(self.path), 2, init=[[25, 900, -30], [2, 2500, 0]])
        self.assertEqual(result.ids, [1, 0, None, 0, 1, 0, 1])

    def test_the_keywords_and_the_repr(self):
        for source in self.sources:
            data = kmeans.load(source, columns=["SPEND", "CustomerID"], label="date", log=True)
            self.assertEqual(
                repr(data),
                "<read: 7 rows, as a table; coordinates: spend, CustomerID; label: date; "
                "columns left out: visits, refund, kind; distances: in log(1 + x)>",
            )
            data = kmeans.load(source, exclude="visits", label="none", scale=True)
            self.assertEqual((data.names, data.label), (["spend", "refund"], None))
            self.assertEqual([(min(xs), max(xs)) for xs in data.columns], [(0, 1)] * 2)
        for keywords in ({"columns": ["age"]}, {"columns": [2]}, {"scale": 1, "standardize": 1}):
            self.assertRaises(ValueError, kmeans.load, self.path, skip_missing=True, **keywords)

    def test_a_keyword_that_is_true_or_false_takes_no_names(self):
        for keyword in ("log", "scale", "standardize", "skip_missing", "header"):
            for value in (["spend"], "spend", (), iter(["spend"])):
                with self.assertRaisesRegex(ValueError, f"^{keyword} is True or False"):
                    kmeans.load([[1.5], [2.5]], **{keyword: value})

    def test_distances_go_by_the_sources_rows_and_the_scaled_units(self):
        rows = [[0], [100], [None], [10], [50], [90]]
        data = kmeans.load(rows, skip_missing=True, scale=True)
        for result, expected in [
            (kmeans.kmeans(data, 2), [0.2, 0.05, None, 0.1, 0.3, 0.05]),
            (kmeans.medoids(data, 1), [0.5, 0.5, None, 0.4, 0, 0.4]),
            (kmeans.ward(data, 1), [0.5, 0.5, None, 0.4, 0, 0.4]),
            (dbscan.dbscan(data, 0.2), [0.05, 0.05, None, 0.05, None, 0.05]),
        ]:
            self.assertEqual([x and round(x, 9) for x in result.distances], expected)
        self.assertEqual(kmeans.medoids([[0, 0], [3, 4], [9, 12]], 1).distances, [5, 0, 10])

    def test_advice_is_in_keywords_that_work(self):
        followed = 0
        for source in [
            *self.sources,
            self.folder / self.write("170 65.5\n182 80.25\n", "bare.txt"),
            self.folder / self.write("g,10,20,30\na,0.5,1,2\n", "minutes.txt"),
        ]:
            with self.assertRaises(ValueError) as caught:
                kmeans.load(source)
            self.assertNotIn("--", str(caught.exception))
            for advice in re.findall(r"""\w+=(?:\[.*?\]|".*?"|\w+)""", str(caught.exception)):
                kmeans.load(source, **eval(f"dict({advice})"))
                followed += 1
        self.assertEqual(followed, 2 * len(self.sources) + 4)
        summary = kmeans.kmeans(kmeans.load(self.path, skip_missing=True), 2).summary()
        self.assertRegex(summary, r"(?s)restarts=10.*standardize=True.*exclude=")
        self.assertNotIn("--", summary)

    @needs_frames
    def test_a_frames_errors_name_the_row_by_its_index(self):
        for cell, words in [(None, "missing"), ("3x", "'3x' in x"), (float("inf"), "finite")]:
            with self.assertRaisesRegex(ValueError, f"row 30: .*{words}"):
                kmeans.load(Pandas("x", [[1.5], [2.5], [cell]], index=[10, 20, 30]))
        with self.assertRaisesRegex(ValueError, "row 2: .* total"):
            kmeans.load(Polars("kx", [["a", 2], ["b", 5], ["Total", 7]]))

    def test_advice_leaves_the_users_names_alone(self):
        rows = "x,a--header,b--scale,c--exclude\n7,NA,1000,0.5\n9,5,9000,0.25\n8,6,1,0\n"
        with self.assertRaises(ValueError) as caught:
            kmeans.load(io.StringIO(rows))
        self.assertRegex(str(caught.exception), r"in a--header \(1\); .* exclude=\['a--header'\]$")
        with self.assertRaisesRegex(
            ValueError, r"exclude=\['b\]--scale'\], or .* skip_missing=True"
        ):
            kmeans.load(io.StringIO("x,b]--scale\n7,NA\n9,NA\n8,1\n"))
        with self.assertRaisesRegex(ValueError, "'--header' in a--header is not a number"):
            kmeans.load(io.StringIO(rows.replace("NA", "--header")))
        result = kmeans.kmeans(kmeans.load(io.StringIO(rows), skip_missing=True), 1)
        self.assertRegex(result.summary(), r"(?s)Caution +b--scale holds.*standardize=True")

    def test_an_open_file_is_read_as_its_path_is(self):
        text = "\ufeffgr\xf6\xdfe,y\r\n170,180\r\n165,190\r\n"
        path = self.folder / self.write(text, "sizes.csv")
        with open(path, encoding="utf-8") as as_text, open(path, "rb", buffering=0) as as_bytes:
            for source in (path, as_text, as_bytes, io.StringIO(text), io.BytesIO(text.encode())):
                data = kmeans.load(source)
                self.assertEqual(data.names, ["gr\xf6\xdfe", "y"])
                self.assertEqual(list(zip(*data.values)), [(170, 180), (165, 190)])
        self.assertEqual(kmeans.load(io.StringIO("170,180\n165,190\n")).d, 2)
        with self.assertRaisesRegex(ValueError, "to read a file, call kmeans.load"):
            kmeans.kmeans(io.StringIO(text), 1)
        self.assertRaises(FileNotFoundError, kmeans.load, self.folder / "absent.csv")

    def test_predict_takes_the_rows_that_load_took(self):
        rows = [["a", "$1", 0.5], ["b", "$9", 8.5], ["c", None, 1.5], ["d", "$2", 0.25]]
        result = kmeans.kmeans(kmeans.load(rows, skip_missing=True), 2)
        self.assertEqual(result.predict(rows), [0, 1, None, 0])
        self.assertEqual(result.predict([[8, 9], [None, 0], [1, 2]]), [1, None, 0])
        swapped = kmeans.kmeans(kmeans.load([[0, 9], [9, 0]], columns=["column 2", "column 1"]), 2)
        self.assertEqual(swapped.predict(swapped.centers), [0, 1])

    def test_the_limit_of_the_csv_module_stays_as_it_was(self):
        self.addCleanup(csv.field_size_limit, csv.field_size_limit(20))
        text = 'x,k\n1.5,"a cell of over twenty letters"\n2.5,b\n3,b\n'
        self.assertIn("Rand", kmeans.kmeans(kmeans.load(io.StringIO(text), label="k"), 2).summary())
        with self.assertRaises(ValueError):
            kmeans.load(io.StringIO(text + "4,c,d\n"))
        self.assertEqual(csv.field_size_limit(), 20)

    def test_results_come_through_pickle_and_copy(self):
        for source in self.sources:
            result = kmeans.kmeans(self.load(source), 2)
            for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
                self.assertEqual((twin.ids, twin.predict(source)), (IDS, IDS))
                self.assertEqual((twin.centers, twin.summary()), (result.centers, result.summary()))
