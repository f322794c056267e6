"""The shell harness passes right programs and fails wrong ones; the samples are right."""

import os
import shutil
import sys
import unittest

from support import ROOT, CommandTest, command, generate

REFERENCE = [sys.executable, str(ROOT / "tests/reference.py")]
CASES = {job: len(list(ROOT.glob(f"data/*.{job}-*.out"))) for job in ("kmeans", "dbscan")}


@unittest.skipUnless(os.name == "posix" and shutil.which("sh"), "needs a POSIX shell")
class Harness(CommandTest):
    def grade(self, *arguments, **limits):
        environment = {**os.environ, "PYTHON": sys.executable, **limits}
        done = self.launch(["sh", ROOT / "tests/autograde.sh", *arguments], env=environment)
        return done.returncode, done.stdout

    def assert_all_fail(self, outcome, words):
        self.assertEqual(outcome[0], 1)
        self.assertIn(words, outcome[1])
        self.assertTrue(outcome[1].endswith(f"\n0 passed, {CASES['dbscan']} failed\n"), outcome[1])

    def test_our_scripts_pass(self):
        status, output = self.grade()
        self.assertEqual(output.splitlines()[-1], f"{sum(CASES.values())} passed, 0 failed")
        self.assertEqual(status, 0)

    def test_the_expected_outputs_are_those_of_the_reference_loops(self):
        for job, cases in CASES.items():
            status, output = self.grade(job, *REFERENCE, job)
            self.assertEqual((status, output.splitlines()[-1]), (0, f"{cases} passed, 0 failed"))

    def test_wrong_output_fails_at_its_first_wrong_line(self):
        expected = 'cat "${1%.txt}.dbscan-$2.out"'
        for script, words in [
            (f"{expected} | sed '3s/.*/99/'", 'example.dbscan-0.1: line 3: expected 0, got "99"'),
            (f"{expected} | sed 's/^0$/00/'", 'expected 0, got "00"'),
            (f"{expected} | sed '5,$d'", "example.dbscan-0.1: line 5: expected 1, got nothing"),
            (f"{expected}; echo done", 'line 6: expected nothing, got "done"'),
            (f'printf %s "$({expected})"', "line 5: no newline"),
            (f"{expected}; exit 3", "exit status 3"),
        ]:
            with self.subTest(script):
                self.assert_all_fail(self.grade("dbscan", "sh", "-c", script, "sh"), words)

    def test_limits_are_enforced(self):
        slow = self.grade("dbscan", "sh", "-c", "sleep 60", LIMIT_SECONDS="0.1")
        self.assert_all_fail(slow, "took over 0.1 s")
        greedy = self.grade("dbscan", sys.executable, "-c", "b'x' * 10**8", LIMIT_MB="60")
        self.assert_all_fail(greedy, "took over 60 MB")


class Samples(CommandTest):
    def test_dbscan_separates_the_rings_and_kmeans_cannot(self):
        rings = ROOT / "data/rings.txt"
        labels = [line.split()[0] for line in rings.read_text().splitlines()]
        for script, argument, pairs in [("dbscan", 0.1, 2), ("kmeans", 2, 4)]:
            ids = self.output(script, rings, argument).split()
            self.assertEqual(len(set(zip(labels, ids))), pairs)

    def test_the_generator_is_seeded(self):
        done = self.launch(command("data/generate", "rings", 400, 2, "--groups", 2))
        self.assertEqual(done.stdout, (ROOT / "data/rings.txt").read_text())
        self.assertNotEqual(*[list(generate("rings", 5, 2, seed=seed)) for seed in (1, 2)])
