"""The examples in readme.txt give the output that it shows."""

import doctest
import os
import re
import sys
import textwrap
import unittest

from helpers.support import ROOT, CommandTest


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
        self.assertGreater(len(examples), 15)
        for line, shown in examples:
            expected = textwrap.dedent(shown).replace("...\n", "...")
            done = self.launch(["sh", "-c", line], env=self.env)
            is_as_shown = doctest.OutputChecker().check_output(
                expected, done.stdout, doctest.ELLIPSIS
            )
            self.assertTrue(is_as_shown, f"$ {line}\n{done.stdout}{done.stderr}")
            self.assertEqual(done.returncode, int("FAIL" in shown), line)

    def test_its_python_calls(self):
        done = self.launch([sys.executable, "-m", "doctest", "-v", ROOT / "readme.txt"])
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"\b15 passed")
