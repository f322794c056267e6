"""RESULTS=file writes Gradescope's results.json, and the run_autograder in --help works."""

import json
import shutil
import textwrap
from pathlib import Path

from harness.diagnosis_texts import SENTENCES
from harness.usage import USAGE
from helpers.harness_support import CASES, JAVA, PYTHON, HarnessTest, needs_java
from helpers.support import ROOT

FOLDER = "source/data/cases/first-assignment"
RIGHT_DBSCAN = "print(-1); print(-1)"


class RunAutograder(HarnessTest):
    """The scratch folder stands for /autograder. Its source has the harness without the scripts."""

    def results_for(self, submission, jobs="kmeans,dbscan", expected_status=0, secret=False):
        """The cases lie where the project's do. As secret ones, they are an instructor's."""
        shutil.copytree(ROOT / "tests", self.folder / "source/tests")
        cases = {**CASES, "cases/two.dbscan-0.5.out": "-1\n-1\n"}
        self.write_files({f"{FOLDER}/{Path(path).name}": text for path, text in cases.items()})
        self.write_files({f"submission/{path}": text for path, text in submission.items()})
        (self.folder / "results").mkdir()
        script = textwrap.dedent(USAGE[USAGE.index("    #!/bin/sh") :].partition("\n\n")[0])
        if jobs:
            script = script.replace(" kmeans ", f" {jobs} ")
        self.write(script.replace("/autograder", str(self.folder)), "run_autograder")
        own_cases = self.folder / FOLDER if secret else ""
        status, output = self.grade(script="run_autograder", CASES=own_cases)
        self.assertEqual(status, expected_status, output)
        path = self.folder / "results/results.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None

    def test_k_means_alone_gets_full_marks(self):
        results = self.results_for({"KMeans.py": PYTHON}, jobs=None)
        self.assertEqual((results["score"], len(results["tests"])), (2, 2))

    def test_each_jobs_program_can_be_named(self):
        submission = {"src/Lloyd.py": PYTHON, "scan.py": RIGHT_DBSCAN, "KMeans.py": ""}
        self.assertEqual(self.results_for(submission, "kmeans=Lloyd,dbscan=Scan.py")["score"], 3)

    def test_an_instructors_cases_are_hidden_until_the_grades_are_published(self):
        results = self.results_for({"KMeans.py": "print(0); print(0)"}, "kmeans", secret=True)
        self.assertEqual({test["visibility"] for test in results["tests"]}, {"after_published"})
        self.assertNotRegex(results["output"], r"two|expected|\d")

    def test_the_advice_names_no_file(self):
        results = self.results_for({"KMeans.py": "print('what?')"}, "kmeans")
        self.assertIn("No known mistake fits", results["output"])
        self.assertNotRegex(json.dumps(results), r"/|\.py|\.txt")

    def test_a_right_submission(self):
        shown = {"output": "ok", "visibility": "visible"}
        self.assertEqual(
            self.results_for({"KMeans.py": PYTHON, "DBSCAN.py": RIGHT_DBSCAN}),
            {
                "score": 3,
                "output": "kmeans: 2 of 2 cases passed\n\ndbscan: 1 of 1 cases passed",
                "output_format": "text",
                "tests": [
                    {"name": f"two.{name}", "score": 1, "max_score": 1, **shown}
                    for name in ["kmeans-1", "kmeans-2", "dbscan-0.5"]
                ],
            },
        )

    def test_a_wrong_submission_gets_the_diagnosis(self):
        results = self.results_for({"KMeans.py": PYTHON, "DBSCAN.py": "print('<b>\\n<b>')"})
        self.assertEqual([test["score"] for test in results["tests"]], [1, 1, 0])
        self.assertEqual(results["tests"][2]["output"], 'line 1: expected -1, got "<b>"')
        self.assertIn(f"Diagnosis: {SENTENCES['noise-is-not-minus-one']}", results["output"])

    @needs_java
    def test_a_submission_that_does_not_compile_or_is_missing_gets_0_and_the_reason(self):
        results = self.results_for({"KMeans.java": JAVA.replace(";", "")})
        self.assertEqual((results["score"], len(results["tests"])), (0, 3))
        self.assertIn("does not compile: KMeans.java:2: error: ';' expected", results["output"])
        self.assertIn("There is no DBSCAN.java or DBSCAN.py, only KMeans.java.", results["output"])

    def test_a_fault_in_the_cases_gives_no_grade(self):
        self.write_files({f"{FOLDER}/lost.kmeans-1.out": "0\n"})
        self.assertIsNone(self.results_for({"KMeans.py": PYTHON}, expected_status=1))


class Results(HarnessTest):
    def test_a_command_is_graded_even_if_it_is_missing(self):
        self.write_files({**CASES, "right.sh": "echo 0; echo $(($2 - 1))"})
        for command, status, score in [(["sh", "right.sh"], 0, 2), (["./missing"], 1, 0)]:
            with self.subTest(command):
                given, _ = self.grade("kmeans", *command, CASES="cases", RESULTS="results.json")
                results = json.loads((self.folder / "results.json").read_text())
                self.assertEqual((given, results["score"]), (status, score))

    def test_it_takes_a_job_and_no_class(self):
        for arguments, settings in [([], {}), (["kmeans"], {"CLASS": "."})]:
            status, output = self.grade(*arguments, RESULTS="results.json", **settings)
            self.assertEqual(status, 2)
            self.assertRegex(output, r"\ARESULTS is for one submission.*\n\Z")
