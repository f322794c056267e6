"""The examples in readme.txt give the output that it shows, and those in --help run."""

import doctest
import os
import re
import sys
import textwrap
import unittest

from helpers.frames import Pandas, needs_frames
from helpers.support import ROOT, CommandTest, kmeans


@unittest.skipUnless(os.name == "posix", "needs sh and symbolic links")
class Readme(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("data", "tests", "kmeans.py", "dbscan.py"):
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "bin").mkdir()
        (self.folder / "bin/python").symlink_to(sys.executable)
        self.env = {**os.environ, "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}

    def test_its_commands(self):
        text = (ROOT / "readme.txt").read_text()
        examples = re.findall(r"(?m)^    \$ (.*)\n((?:    (?!\$ ).*\n)*)", text)
        self.assertEqual(len(examples), text.count("\n    $ "))
        self.assertGreater(len(examples), 10)
        for line, shown in examples:
            expected = textwrap.dedent(shown).replace("...\n", "...")
            done = self.launch(["sh", "-c", line], env=self.env)
            is_as_shown = doctest.OutputChecker().check_output(
                expected, done.stdout, doctest.ELLIPSIS
            )
            self.assertTrue(is_as_shown, f"$ {line}\n{done.stdout}{done.stderr}")
            self.assertEqual(done.returncode, int("FAIL" in shown), line)

    def test_the_commands_on_its_first_screen_and_in_both_help_texts(self):
        first_screen = "\n".join((ROOT / "readme.txt").read_text().splitlines()[:24])
        for text in (
            first_screen,
            self.output("kmeans", "--help"),
            self.output("dbscan", "--help"),
        ):
            lines = re.findall(r"(?m)^ +(python \w+\.py .*?)(?:  .*)?$", text)
            self.assertGreaterEqual(len(lines), 2)
            for line in lines:
                done = self.launch(["sh", "-c", line], env=self.env)
                self.assertEqual((done.returncode, bool(done.stdout)), (0, True), done.stderr)

    @needs_frames
    def test_its_line_that_profiles_a_frame(self):
        [line] = re.findall(r"(?m)^frame\.groupby\S+", (ROOT / "readme.txt").read_text())
        rows = [["a", 1.5, 20], ["b", 9.5, 50], ["c", None, 99], ["d", 2.5, 30]]
        frame = Pandas(["name", "x", "age"], rows)
        result = kmeans.kmeans(kmeans.load(frame, columns=["x"], skip_missing=True), 2)
        self.assertEqual(list(eval(line, {"frame": frame, "result": result})["age"]), [25, 50])

    def test_its_python_calls(self):
        done = self.launch([sys.executable, "-m", "doctest", "-v", ROOT / "readme.txt"])
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"\b15 passed")
