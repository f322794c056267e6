"""In frames of pandas, polars and pyarrow, the declared types and the index decide."""

import pickle
import unittest
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from helpers.frames import FRAMES, Arrow, Pandas, Polars, needs_frames
from helpers.support import kmeans

if FRAMES:
    import pandas
    import polars
    import pyarrow

X = [1.5, 9.5, 2.5, 8.5]


def in_each_library(frame):
    """A pandas frame, as it is and as each of the libraries holds it after going through Arrow."""
    table = pyarrow.Table.from_pandas(frame)
    return [frame, table, polars.from_arrow(table), table.to_pandas(types_mapper=pandas.ArrowDtype)]


def columns_of(data):
    return dict(zip(data.names, map(list, data.values)))


@needs_frames
class Types(unittest.TestCase):
    def test_categories_and_booleans_are_labels_unless_asked_for(self):
        regions = pandas.DataFrame({"x": X, "k": pandas.Categorical([10, 900, 10, 900])})
        codes = polars.Series(["10", "900", "10", "900"])
        flags = pandas.DataFrame({"x": X, "k": [True, False, True, False]})
        for frames, values in [
            ([regions, pyarrow.Table.from_pandas(regions)], [10, 900] * 2),
            ([polars.DataFrame({"x": X, "k": codes.cast(polars.Categorical)})], [10, 900] * 2),
            (
                [polars.DataFrame({"x": X, "k": codes.cast(polars.Enum(["10", "900"]))})],
                [10, 900] * 2,
            ),
            ([*in_each_library(flags), flags.convert_dtypes()], [1, 0] * 2),
        ]:
            for frame in frames:
                self.assertIn("coordinates: x; label: k>", repr(kmeans.load(frame)))
                self.assertEqual(columns_of(kmeans.load(frame, columns=["k"])), {"k": values})

    def test_dates_and_durations_are_left_out_or_are_seconds(self):
        day = 24 * 60 * 60
        for values, seconds in [
            ([timedelta(days=i) for i in (5, 1, 2)], [5 * day, day, 2 * day]),
            ([timedelta(seconds=x) for x in (5, 1.5, 2)], [5, 1.5, 2]),
            ([date(1970, 1, i) for i in (6, 2, 3)], [5 * day, day, 2 * day]),
            ([datetime(1970, 1, 1, 0, i, 0, 500_000) for i in (5, 1, 2)], [300.5, 60.5, 120.5]),
        ]:
            for frame in in_each_library(pandas.DataFrame({"x": X, "t": [*values, None]})):
                self.assertIn("coordinates: x; columns left out: t>", repr(kmeans.load(frame)))
                data = kmeans.load(frame, columns=["t"], skip_missing=True)
                self.assertEqual(columns_of(data), {"t": seconds})
                self.assertEqual(kmeans.kmeans(data, 2).predict(frame), [0, 1, 1, None])
                with self.assertRaisesRegex(ValueError, "column 't'.* not a number"):
                    kmeans.kmeans(frame, 2)

    def test_a_time_zone_counts(self):
        noon = datetime(1970, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))
        for frame in in_each_library(pandas.DataFrame({"t": [noon]})):
            self.assertEqual(columns_of(kmeans.load(frame, columns=["t"])), {"t": [10 * 60 * 60]})

    def test_periods_are_left_out_or_are_counted(self):
        months = pandas.DataFrame({"x": X, "t": pandas.period_range("1971", periods=4, freq="M")})
        # This is how Arrow reads them from a file where pandas is not imported.
        field = pyarrow.field("t", "int64", metadata={"ARROW:extension:name": "pandas.period"})
        schema = pyarrow.schema([("x", "double"), field])
        stored = pyarrow.table([X, [12, 13, 14, 15]], schema=schema)
        for frame in [*in_each_library(months), stored]:
            self.assertEqual(kmeans.load(frame).names, ["x"])
            self.assertEqual(columns_of(kmeans.load(frame, columns=["t"])), {"t": [12, 13, 14, 15]})
            with self.assertRaisesRegex(ValueError, "column 't'.* not a number"):
                kmeans.kmeans(frame, 2)

    def test_numbers_are_taken_as_they_are_beside_text_with_decimal_commas(self):
        frame = pandas.DataFrame(
            {
                "price": [Decimal("1.250"), None, Decimal("2.500"), Decimal("3.125")],
                "count": pandas.array([7, None, 5, 3], dtype="Int64"),
                "share": pandas.array([1.125, None, 0.5, 2.375], dtype="Float64"),
                "typed": ["1,5", None, "2,25", "3"],
            }
        )
        for each in in_each_library(frame):
            self.assertEqual(
                list(zip(*kmeans.load(each, skip_missing=True).values)),
                [(1.25, 7, 1.125, 1.5), (2.5, 5, 0.5, 2.25), (3.125, 3, 2.375, 3)],
            )

    def test_a_number_among_strings_is_never_taken_for_thousands(self):
        frame = pandas.DataFrame({"x": [Decimal("1.250"), 2.125, "n/a"], "y": ["1,5", "2,5", "3"]})
        self.assertEqual(columns_of(kmeans.load(frame, skip_missing=True))["x"], [1.25, 2.125])

    def test_a_date_among_numbers_is_an_error(self):
        for first in (1.5, float("nan")):
            frame = pandas.DataFrame({"x": X, "y": [first, 2.5, datetime(2020, 1, 2), 3.5]})
            with self.assertRaisesRegex(ValueError, "row 2: '2020-01-02.*' in y"):
                kmeans.load(frame, skip_missing=True)

    def test_a_result_holds_nothing_of_the_library(self):
        frame = pandas.DataFrame({"x": X, "id": pandas.array([7, None, 5, 3], dtype="Int64")})
        frame["t"] = frame.index = pandas.date_range("2020-01-01", periods=4)
        result = kmeans.kmeans(kmeans.load(frame), 2)
        self.assertIn("most central: 2020-01-01, 2020-01-03", result.summary())
        self.assertNotRegex(pickle.dumps(result), b"pandas|numpy")

    def test_a_lazy_frame_is_told_to_collect(self):
        for call in (kmeans.load, lambda frame: kmeans.kmeans(frame, 1)):
            with self.assertRaisesRegex(ValueError, r"collect\(\)"):
                call(polars.LazyFrame({"x": X}))


@needs_frames
class Index(unittest.TestCase):
    def test_it_names_the_rows_and_is_no_coordinate(self):
        frame = pandas.DataFrame({"x": X}, index=[700, 30, 10, 5000])
        named = pyarrow.Table.from_pandas(frame.rename_axis("shop"))
        for each in [*in_each_library(frame), named]:
            for data in (each, kmeans.load(each)):
                result = kmeans.kmeans(data, 2)
                self.assertEqual(result.centers, [(2,), (9,)])
                self.assertIn("most central: rows 700, 10", result.summary())

    def test_it_can_name_a_total(self):
        frame = pandas.DataFrame({"x": [2, 5, 7], "y": [4, 1, 5]}, index=["a", "b", "Total"])
        levels = frame.set_axis(pandas.MultiIndex.from_arrays([frame.index, ["", "", ""]]))
        for each in [*in_each_library(frame), *in_each_library(levels)]:
            with self.assertRaisesRegex(ValueError, "row .*Total.*: this row is the total"):
                kmeans.load(each)

    def test_a_skipped_row_shifts_no_name(self):
        frame = Pandas("x", [[None], [1.5], [9.5], [9.75], [9.0]], index="pqrst")
        summary = kmeans.kmeans(kmeans.load(frame, skip_missing=True), 2).summary()
        self.assertRegex(summary, r"most central: q\n.*most central: r, s, t\n")


@needs_frames
class Calls(unittest.TestCase):
    def test_frames_and_arrays_of_numbers_are_points(self):
        rows = [[0, 1.5], [9, 9.5], [1, 0.5]]
        frame = Pandas(["read", "collect"], rows)  # These become attributes of a pandas frame.
        for points in (frame, frame.values, frame["read"], Polars("ab", rows), Arrow("ab", rows)):
            self.assertEqual(kmeans.kmeans(points, 2).ids, [0, 1, 0])
            self.assertEqual(kmeans.kmeans(kmeans.load(points), 2).ids, [0, 1, 0])

    def test_names_that_are_numbers_are_not_taken_for_positions(self):
        numbered = Pandas([0, 1, 2], [[1.5, 2.5, 3.5]])
        self.assertEqual(columns_of(kmeans.load(numbered, columns=[1])), {"1": [2.5]})

    def test_an_error_names_the_row_and_the_column(self):
        for points, words in [
            (Pandas("ab", [[1, 2], [3, "x"]], index=[7, 9]), "row 9, column 'b': 'x'.*kmeans.load"),
            (Pandas("ab", [[1, 2], [1e200, 4]]), "row 1, column 'a'.* within"),
        ]:
            with self.assertRaisesRegex(ValueError, words):
                kmeans.kmeans(points, 1)

    def test_a_series_whose_index_names_the_columns_is_one_row(self):
        frame = pandas.DataFrame({"k": list("pqrs"), "y": [9, 0, 8, 1], "x": X})
        numbered = pandas.DataFrame([[0, 9], [9, 0], [1, 8]])
        for data, source in [
            (kmeans.load(frame), frame),
            (kmeans.load(frame, columns=["x"]), frame),
            (frame[["x", "y"]], frame),
            (frame[["x"]], frame),
            (numbered, numbered),
            (kmeans.load(numbered, columns=[1]), numbered),
        ]:
            result = kmeans.kmeans(data, 2)
            self.assertEqual([result.predict(source.iloc[i]) for i in (1, 2)], [[1], [0]])
        with self.assertRaisesRegex(ValueError, "no single column is 'x'"):
            kmeans.kmeans(kmeans.load(frame), 2).predict(frame.iloc[0].drop("x"))

    def test_any_other_series_is_one_column(self):
        for name in ("x", 0):
            frame = pandas.DataFrame({name: X})
            for data in (frame, kmeans.load(frame)):
                self.assertEqual(kmeans.kmeans(data, 2).predict(frame[name]), [0, 1, 0, 1])

    def test_a_frames_columns_are_matched_by_name(self):
        rows = [[0, 9], [9, 0]]
        for names, new, ids in [
            ("ab", Pandas("ba", rows), [1, 0]),
            ("ab", Pandas("bca", [[0, "text", 9]]), [1]),
            ("ab", rows, [0, 1]),
            ([0, 1], Pandas([1, 0], rows), [1, 0]),
            ("ab", Pandas([0, 1], rows), [0, 1]),  # These are not names, beside real ones.
        ]:
            self.assertEqual(kmeans.kmeans(Pandas(names, rows), 2).predict(new), ids)
        self.assertEqual(kmeans.kmeans(Pandas("ab", rows), 2, init=Pandas("ba", rows)).ids, [1, 0])
        with self.assertRaisesRegex(ValueError, "'b'"):
            kmeans.kmeans(Pandas("ab", rows), 2).predict(Pandas("ac", rows))
