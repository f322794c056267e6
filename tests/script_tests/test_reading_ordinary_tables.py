"""Seeded ordinary tables, in which the reader has nothing to catch. It must leave them alone."""

import csv
import io
import unittest
from random import Random

from helpers.support import kmeans, labeled, read

TRIES = 60
MEASURES = {
    "stars": lambda rng: rng.randint(0, 4),
    "smoker": lambda rng: rng.randrange(2),
    "children": lambda rng: rng.choice([0, 0, 1, 1, 2, 3]),
    "pulse": lambda rng: rng.randint(55, 110),
    "rent": lambda rng: 50 * rng.randint(8, 30),
    "change": lambda rng: round(rng.uniform(-5, 5), 1),
    "yield": lambda rng: round(rng.expovariate(0.01), 2),
}
WORDS = {  # Each gives a cell of a column of text.
    "books": lambda rng: rng.choice(["The Sum of All Fears", "Mean Streets", "Total War", "Emma"]),
    "sizes": lambda rng: rng.choice(["Small", "Average", "Large", "Above average"]),
    "cover": lambda rng: rng.choice(["Total", "Partial", "Third party"]),
    "regions": lambda rng: rng.choice(["All", "North", "South", "East"]),
    "halves": lambda rng: f"{rng.randint(1990, 2030)} H{rng.randint(1, 2)}",
    "days in French": lambda rng: f"{rng.randint(1, 28)} {rng.choice(['mars', 'avril'])}",
    "hours": lambda rng: f"{rng.randint(1, 12)} {rng.choice(['am', 'Uhr'])}",
    "streets": lambda rng: f"{rng.randint(1, 300)} Kingsway",
    "rooms": lambda rng: f"{rng.randint(1, 30)} {rng.choice(['b', 'c', 'North'])}",
    "answers": lambda rng: rng.choice(["1 never", "2 often", "3 always"]),
    "cars": lambda rng: rng.choice(["1.5 dCi", "2.0 HDi", "1.8T", "3.0 V6"]),
    "screens": lambda rng: rng.choice(["4K", "8K", "1080p"]),
    "decades": lambda rng: f"{rng.randint(6, 9)}0s",
    "bottles": lambda rng: rng.choice(["glass", "can", "keg", "box", "crate"]),
}
REMARKS = ["true labels", "sorted by id", "my sample index", "no header no key", "the target"]


def ordinary_table(rng, word):
    """A text with a header and a column of words, and its points."""
    n, d = rng.choice([4, 5, 7, 10, 30]), rng.choice([2, 3, 5, 20])
    names = rng.choices(list(MEASURES), k=d)
    points = [tuple(MEASURES[name](rng) for name in names) for _ in range(n)]
    header = [f"{name} {t}" for t, name in enumerate(names)]
    rows = [[word(rng), *point] for point in points]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=rng.choice(",\t;|"))
    writer.writerows([["about", *header], *rows])
    return file.getvalue(), points


class OrdinaryTables(unittest.TestCase):
    def test_none_is_misread_and_hardly_any_is_refused(self):
        refused = []
        for kind, word in WORDS.items():
            rng = Random(kind)
            for _ in range(TRIES):
                text, points = ordinary_table(rng, word)
                try:
                    self.assertEqual(list(zip(*read(text).columns)), points, text)
                except kmeans.InputError as error:
                    refused.append((text, error))
        self.assertLessEqual(len(refused), len(WORDS) * TRIES / 400, refused)

    def test_labeled_rows_between_spaces_get_an_id_for_each_line_or_a_question(self):
        rng, questions = Random(1), 0
        for _ in range(1000):
            d, step = rng.randint(1, 7), rng.choice([0, 1, 1, 5, 100])
            start = rng.choice([0, 1, 10, 2000, 202301])
            points = [tuple(start + step * t for t in range(d))]
            points += [tuple(rng.randint(0, 9000) / 4 for _ in range(d)) for _ in range(6)]
            if rng.random() < 0.3:
                points.append(tuple(map(sum, zip(*points))))
            try:
                self.assertEqual(list(zip(*read(labeled(points)).columns)), points)
            except kmeans.InputError as error:
                self.assertIn("--no-header", str(error))
                self.assertTrue(d >= 6 or d >= 2 and start >= 2000, points)
                questions += 1
        self.assertGreater(questions, 0)

    def test_a_remark_between_spaces_gives_names_and_nothing_else(self):
        rng = Random(1)
        for remark in REMARKS:
            names = remark.split()
            points = [(i + 7.5, *(rng.randint(1, 99) for _ in names[1:])) for i in range(5)]
            rows = "".join(" ".join(map(str, point)) + "\n" for point in points)
            table = read(f"# {remark}\n{rows}")
            self.assertEqual((table.names, list(zip(*table.columns))), (names, points))
            written = "".join(kmeans.table_with_ids(table, [0] * table.n))
            self.assertEqual(list(zip(*read(written).columns)), points)
            other_remark = "# " + " ".join(["new"] * len(names))
            new = read(f"{other_remark}\n{rows}", clustered=table)
            self.assertEqual(list(zip(*new.columns)), points)

    def test_a_remark_is_a_header_if_the_user_says_so_and_can_match_new_rows(self):
        text = "# x id y\n1.5 71 20\n2.5 19 30\n"
        self.assertEqual(read(text).names, ["x", "id", "y"])
        self.assertEqual(read(text, "--header").names, ["x", "y"])
        new = read("# y x id\n4.5 3.5 8\n", clustered=read(text))
        self.assertEqual(list(zip(*new.columns)), [(3.5, 8, 4.5)])
