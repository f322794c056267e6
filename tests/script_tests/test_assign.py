"""--assign gives new rows the ids of their nearest centers."""

import re

from helpers.support import FLOWERS, CommandTest, command, kmeans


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
