"""autograde.sh as a command: its verdicts, its advice, and an instructor's own cases."""

import os
import shutil
import sys
import unittest

import reference
from harness.diagnosis_texts import SENTENCES
from harness.usage import USAGE
from harness.wrong_programs import Program
from helpers.harness_support import CASES, MATH_DIST, PYTHON, HarnessTest
from helpers.support import ROOT, counted, other_pythons


class Verdicts(HarnessTest):
    def grade_one_case(self, *program, **settings):
        self.write("a 0\nb 0\nc 5\n", "case.txt")
        self.write("0\n0\n-1\n", "case.dbscan-1.out")
        return self.grade("dbscan", *program, CASES=".", **settings)

    def assert_fails(self, words, *program, advice="ends in an error", **settings):
        status, output = self.grade_one_case(*program, **settings)
        self.assertEqual(status, 1)
        self.assertRegex(output, rf"^FAIL  case.dbscan-1: .*{words}.*\n")
        self.assertRegex(output, rf" case.txt 1\n.*{advice}.*\n0 passed, 1 failed\n\Z")

    def test_an_unknown_mistake_gets_the_command_that_traces_the_case(self):
        _, output = self.grade_one_case("sh", "-c", r"printf '0\n7\n7\n'")
        self.assertRegex(
            output, r"No known mistake fits.*reference.py'? dbscan case.txt 1 --trace\n"
        )

    def test_a_command_that_cannot_start_is_no_fault_of_the_student(self):
        for command in ("./missing", "sh -c true"):
            status, output = self.grade_one_case(command)
            self.assertEqual(status, 2)
            self.assertNotIn("FAIL", output)

    def test_our_scripts_pass_every_case_and_each_shows_its_seconds(self):
        status, output = self.grade()
        *lines, last = output.splitlines()
        count = len(list(ROOT.glob("data/**/*.out")))
        self.assertEqual((status, last), (0, f"{count} passed, 0 failed"), output)
        for line in lines:
            self.assertRegex(line, r"^ok    \S+ \(\d+\.\d\d s\)$")

    def test_another_program_is_spared_our_own_cases(self):
        _, output = self.grade("kmeans", "true")
        self.assertIn("tie-goes-to-higher-id", output)
        self.assertNotIn("never-ends-in-a-cycle", output)

    def test_lines_may_end_in_crlf_and_the_last_in_nothing(self):
        status, output = self.grade_one_case("sh", "-c", r"printf '0\r\n0\r\n-1'")
        self.assertEqual(status, 0, output)

    def test_a_crash_shows_its_error_and_no_diagnosis(self):
        self.assert_fails("exit status 1, .*: ZeroDivisionError", sys.executable, "-c", "0 / 0")
        self.assert_fails("exit status 3", "sh", "-c", r"printf '0\n0\n-1\n'; exit 3")

    def test_a_wrong_report_shows_a_command_that_repeats_it_and_the_diagnosis(self):
        self.write("% 1 dimensions\n% 2 points\n0\n4\n", "my case.txt")
        self.write("", "my case.forgy-1.out")
        head = "% 1 dimensions\n% 2 points\n% 1 clusters/centroids\n"
        self.write(f"{head}% 4.0 within-cluster sum of squares\n0 2.0\n0 0.0\n0 4.0\n", "report")
        self.write('test "$1" = 1 && grep -q "2 points" && cat report', "mine.sh")
        status, output = self.grade("forgy", "sh", "mine.sh", CASES=".")
        expected = [
            "FAIL  my case.forgy-1: line 4: these clusters' WCSS is 8.0, not 4.0",
            "      to repeat: sh mine.sh 1 < 'my case.txt'",
            "Diagnosis: " + SENTENCES["wcss-is-not-squared"],
            "0 passed, 1 failed",
        ]
        self.assertEqual((status, output.splitlines()), (1, expected))

    def test_a_program_that_prints_the_file_beside_its_input_is_named(self):
        status, output = self.grade_one_case("sh", "-c", 'cat "${0%.txt}.dbscan-$1.out"')
        self.assertEqual(status, 1)
        self.assertIn(f"Diagnosis: {SENTENCES['prints-the-expected-output']}\n", output)

    def test_a_program_cannot_change_the_cases_through_its_input(self):
        self.assert_fails("got nothing", "sh", "-c", 'rm "$0"', advice="--trace")
        self.assertEqual(len(list(self.folder.glob("case.*"))), 2)

    def test_usage(self):
        self.assertEqual(self.grade("--help"), (0, USAGE))
        self.assertEqual(self.grade("ward"), (2, USAGE))
        for value in ["1G", "0", "nan"]:
            self.assertEqual(self.grade(LIMIT_MB=value), (2, "LIMIT_MB must be a number above 0\n"))

    def test_a_python_that_is_old_or_missing_gets_one_line(self):
        old_pythons = [path for version, path in other_pythons().items() if version < (3, 9)]
        for python in ["./missing", *old_pythons]:
            status, output = self.grade("kmeans", PYTHON=python)
            self.assertEqual(status, 2)
            self.assertRegex(output, r"\AThe harness needs Python 3.9 or later.*\n\Z")

    def test_limits_are_enforced(self):
        holder = "import time; held = b'x' * 10**8; time.sleep(0.3)"
        self.assert_fails("took over 60 MB", sys.executable, "-c", holder, LIMIT_MB="60")
        self.assert_fails("printed over 4 MB", "sh", "-c", "yes | head -n 3000000")

    def test_a_program_is_stopped_once_it_has_printed_too_much(self):
        program = "yes | head -n 3000000; sleep 600"
        self.assert_fails("printed over 4 MB", "sh", "-c", program, LIMIT_SECONDS="600")

    def test_standard_error_is_free_and_fills_no_disk(self):
        """The program waits until what it wrote there is gone."""
        code = (
            "import os, time; os.write(2, b'x' * 10**7)\n"
            "while os.fstat(2).st_size: time.sleep(0.01)\n"
            "print('0\\n0\\n-1')"
        )
        status, output = self.grade_one_case(sys.executable, "-c", code)
        self.assertEqual(status, 0, output)

    def test_a_command_gets_english_numbers_on_any_machine(self):
        german = {"LC_ALL": "de_DE.UTF-8", "JAVA_TOOL_OPTIONS": "-Duser.language=de"}
        shows = 'echo "$LC_ALL;$LC_NUMERIC;$LC_CTYPE;$JAVA_TOOL_OPTIONS" > seen'
        self.grade_one_case("sh", "-c", shows, **german)
        self.assertEqual(
            (self.folder / "seen").read_text(),
            ";C;de_DE.UTF-8;-Duser.language=de -Duser.language=en -Duser.country=US\n",
        )

    @unittest.skipUnless(shutil.which("runuser") and os.geteuid() == 0, "needs root and runuser")
    def test_another_account_can_read_the_input(self):
        self.addCleanup(os.umask, os.umask(0o077))
        program = ["sh", "-c", r'grep -q "c 5" "$0" && printf "0\n0\n-1\n"']
        status, output = self.grade_one_case("runuser", "-u", "nobody", "--", *program)
        self.assertEqual(status, 0, output)

    def test_a_named_program_is_looked_for_in_the_current_folder(self):
        self.write_files({**CASES, "src/Mine.py": PYTHON})
        self.assertEqual(self.grade("kmeans=Mine", CASES="cases")[0], 0)
        status, output = self.grade("kmeans=Mine", "true", CASES="cases")
        self.assertEqual((status, output), (2, "give either JOB=PROGRAM or a COMMAND, not both\n"))

    def test_cases_run_from_the_smallest_up_until_three_time_outs_in_a_row(self):
        for n, name in enumerate("gfedcba", 1):
            self.write_files({f"{name}.txt": "p 0\n" * n, f"{name}.kmeans-1.out": "0\n" * n})
        ends_on_two_rows = 'test $(wc -l < "$0") = 2 || sleep 60; echo 0; echo 0'
        status, output = self.grade(
            "kmeans", "sh", "-c", ends_on_two_rows, CASES=".", LIMIT_SECONDS="0.3"
        )
        lines = [line.partition(" (")[0] for line in output.splitlines() if "to repeat" not in line]
        expected = [
            "FAIL  g.kmeans-1: took over 0.3 s",
            "ok    f.kmeans-1",
            *[f"FAIL  {name}.kmeans-1: took over 0.3 s" for name in "edc"],
            *[f"FAIL  {name}.kmeans-1: not run, after 3 time-outs in a row" for name in "ba"],
            f"Diagnosis: {SENTENCES['does-not-end']}",
            "1 passed, 6 failed",
        ]
        self.assertEqual((status, lines), (1, expected))


class InstructorsCases(HarnessTest):
    TWO_GROUPS = [(0.0,), (1.0,), (2.0,), (100.0,), (101.0,), (102.0,)]

    def test_an_input_may_be_txt_or_dat(self):
        self.write_files(
            {
                "my cases/a.txt": "a 0\nb 0.01f\nc 1\n",
                "my cases/a.dbscan-1e-2.out": "\ufeff0\r\n0\r\n-1",
                "my cases/spread0.1.dat": "a 0\nb 1\n",
                "my cases/spread0.1.kmeans-2.out": "0\n1\n",
            }
        )
        status, output = self.grade(CASES="my cases")
        self.assertEqual((status, output.splitlines()[-1]), (0, "2 passed, 0 failed"), output)

    def test_a_fault_in_the_cases_ends_the_run_before_any_verdict(self):
        one_cluster = "\n".join(reference.answer("forgy", self.TWO_GROUPS, "1"))
        many_rows = "a 0\n" * 2000 + "b 1\n"
        faults = {
            "no output": ({"a.txt": "a 0"}, "no cases in"),
            "no input": ({"a.kmeans-1.out": "0"}, "has no input: add .*a.txt or .*a.dat"),
            "a misspelled job": ({"a.txt": "a 0", "a.kmean-1.out": "0"}, "-1.out names no job"),
            "no job": ({"a.txt": "a 0", "a.OUT": "0"}, "a.OUT names no job"),
            "a short row": ({"a.txt": "a 0\nb", "a.kmeans-1.out": "0\n0"}, "a.txt: line 2"),
            "too large a K": ({"a.txt": "a 0", "a.kmeans-2.out": "0"}, "K must be"),
            "an empty output": ({"a.txt": "a 0", "a.dbscan-1.out": ""}, "must be 1 lines"),
            "ids for a report": ({"a.txt": "a 0", "a.gap-1.out": "0"}, "fit its input: line 1"),
            "wrong ids of k-means": (
                {"a.txt": "a 0\nb 1\nc 0.9", "a.kmeans-2.out": "0\n1\n0"},
                "a.kmeans-2.out .* line 3 has the id 0, but the right one is 1",
            ),
            "wrong ids of DBSCAN": (
                {"a.txt": "a 0\nb 1", "a.dbscan-0.5.out": "0\n0"},
                "line 1 has the id 0, but the right one is -1",
            ),
            "wrong ids of k-means on many rows": (
                {"a.txt": many_rows, "a.kmeans-1.out": "0\n" * 2000 + "1\n"},
                "line 2001 has the id 1, but the right one is 0",
            ),
            "wrong ids of DBSCAN on many rows": (
                {"a.txt": many_rows * 3, "a.dbscan-0.5.out": "0\n" * 6003},
                "line 2001 has the id 0, but the right one is 1",
            ),
            "a wrong k": (
                {"a.txt": counted(self.TWO_GROUPS), "a.gap-2.out": one_cluster},
                "its k is 1, but the gap is largest at another",
            ),
        }
        for name, (files, words) in faults.items():
            with self.subTest(name):
                self.write_files({f"{name}/{path}": text for path, text in files.items()})
                status, output = self.grade(CASES=name)
                self.assertEqual(status, 2)
                self.assertRegex(output, rf"\A.*{words}.*\n\Z")

    def test_right_outputs_are_taken_on_many_rows_and_for_the_gap(self):
        self.write(counted(self.TWO_GROUPS), "two.txt")
        self.write("\n".join(reference.answer("restarts", self.TWO_GROUPS, "2")), "two.gap-2.out")
        self.write("a 0\nb 1\n" * 1001, "many.txt")
        for output in ("many.kmeans-2.out", "many.dbscan-0.5.out"):
            self.write("0\n1\n" * 1001, output)
        status, output = self.grade(CASES=".")
        self.assertEqual((status, output.splitlines()[-1]), (0, "3 passed, 0 failed"), output)

    def test_where_rounding_decides_any_right_arithmetic_passes(self):
        # In exact decimals c is as near to a as to b. In doubles it is nearer to b.
        self.write("a 0.1 0.0\nb 0.3 0.0\nc 0.2 0.1\n", "case.txt")
        self.write("0\n1\n1\n", "case.kmeans-2.out")
        self.write(Program(MATH_DIST).source, "dist.py")
        for program, expected_status in [
            ([sys.executable, "dist.py", "kmeans"], 0),
            (["sh", "-c", "echo 0; echo 1; echo 0"], 0),
            (["sh", "-c", "echo 0; echo 0; echo 1"], 1),
        ]:
            status, output = self.grade("kmeans", *program, CASES=".")
            self.assertEqual(status, expected_status, output)
