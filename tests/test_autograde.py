"""The shell harness passes right programs and fails wrong ones; the samples are right."""

import os
import re
import shutil
import sys
import unittest

import mistakes
from support import ROOT, CommandTest, command, generate

CASES = sorted(ROOT.glob("data/*.out"))


@unittest.skipUnless(os.name == "posix" and shutil.which("sh"), "needs a POSIX shell")
class Harness(CommandTest):
    def grade(self, *arguments, **settings):
        environment = {**os.environ, "PYTHON": sys.executable, **settings}
        done = self.launch(["sh", ROOT / "tests/autograde.sh", *arguments], env=environment)
        return done.returncode, done.stdout + done.stderr

    def assert_fails(self, words, *program, **settings):
        self.write("a 0\nb 0\nc 5\n", "case.txt")
        self.write("0\n0\n-1\n", "case.dbscan-1.out")
        status, output = self.grade("dbscan", *program, CASES=".", **settings)
        self.assertEqual(status, 1)
        self.assertRegex(output, rf"(?s)^FAIL  case.dbscan-1: .*{words}.*\n0 passed, 1 failed\n$")

    def test_our_scripts_pass_and_each_case_shows_its_seconds(self):
        status, output = self.grade()
        *lines, last = output.splitlines()
        self.assertEqual((status, last), (0, f"{len(CASES)} passed, 0 failed"))
        for line in lines:
            self.assertRegex(line, r"^ok    \S+ \(\d+\.\d\d s\)$")

    def test_wrong_output_fails_at_its_first_wrong_line(self):
        for script, words in [
            (r"printf '0\n9\n-1\n'", 'line 2: expected 0, got "9"'),
            (r"printf '00\n0\n-1\n'", 'expected 0, got "00"'),
            (r"printf '0\n0\n'", "line 3: expected -1, got nothing"),
            (r"printf '0\n0\n-1\ndone\n'", 'line 4: expected nothing, got "done"'),
            (r"printf '0\n0\n-1'", "line 3: no newline"),
            (r"printf '0\n0\n-1\n'; exit 3", "exit status 3"),
        ]:
            with self.subTest(script):
                self.assert_fails(words, "sh", "-c", script, "sh")

    def test_limits_are_enforced(self):
        self.assert_fails("took over 0.1 s", "sh", "-c", "sleep 60", LIMIT_SECONDS="0.1")
        self.assert_fails("took over 60 MB", sys.executable, "-c", "b'x' * 10**8", LIMIT_MB="60")

    @unittest.skipUnless(sys.platform == "linux", "needs Linux")
    def test_memory_counts_all_the_processes_together(self):
        code = "import os, time; os.fork(); os.fork(); held = b'x' * 40_000_000; time.sleep(15)"
        self.assert_fails("took over 100 MB", sys.executable, "-c", code, LIMIT_MB="100")

    def test_an_instructors_own_cases(self):
        (self.folder / "my cases").mkdir()
        status, output = self.grade(CASES="my cases")
        self.assertEqual((status, output[:20]), (2, "no cases in my cases"))
        for name, text in [
            ("a.txt", "a 0\nb 0.01\nc 1\n"),
            ("a.dbscan-1e-2.out", "0\n0\n-1\n"),
            ("spread0.1.txt", "a 0\nb 1\n"),
            ("spread0.1.kmeans-2.out", "0\n1\n"),
            ("lost.kmeans-2.out", "0\n1\n"),
        ]:
            self.write(text, f"my cases/{name}")
        _, output = self.grade(CASES="my cases")
        self.assertIn("FAIL  lost.kmeans-2: there is no input file", output)
        self.assertTrue(output.endswith("2 passed, 1 failed\n"), output)


class Cases(unittest.TestCase):
    def passes(self, changes, case):
        name, job, argument = re.fullmatch(r"(.*)\.(\w+)-(.*)\.out", case.name).groups()
        ids = mistakes.program(job, changes)(case.with_name(f"{name}.txt"), argument)
        return ids == list(map(int, case.read_text().split()))

    def test_the_reference_passes_all_whichever_way_it_rounds(self):
        for case in CASES:
            job = "kmeans" if ".kmeans-" in case.name else "dbscan"
            with self.subTest(case.name):
                self.assertTrue(self.passes([], case) and self.passes(mistakes.RIGHT[job], case))

    def test_each_mistake_fails_the_case_of_its_name(self):
        for job, named in mistakes.MISTAKES.items():
            for name, changes in named.items():
                with self.subTest(name):
                    [case] = ROOT.glob(f"data/{name}.{job}-*.out")
                    self.assertFalse(self.passes(changes, case))


class Trace(CommandTest):
    def test_each_pass_shows_its_centers_and_the_rows_that_move(self):
        argv = command("tests/reference", "kmeans", self.write("a 0\nb 1\nc 5\n"), 2, "--trace")
        self.assertEqual(
            " ".join(self.launch(argv).stdout.split()),
            "pass 1 center 0: 0.0 center 1: 1.0 row 1: none -> 0 row 2: none -> 1 row 3: none -> 1 "
            "pass 2 center 0: 0.0 center 1: 3.0 row 2: 1 -> 0 "
            "pass 3 center 0: 0.5 center 1: 5.0 no row moved",
        )
        self.assertEqual(self.launch(argv[:-1]).stdout, "0\n0\n1\n")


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
