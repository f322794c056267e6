"""CLASS=folder grades each submission in a class, and prints CSV."""

import csv

from harness.diagnosis_texts import SENTENCES
from helpers.harness_support import CASES, JAVA, JAVA_HELPER, PYTHON, HarnessTest, needs_java
from helpers.support import ROOT, counted


class Class(HarnessTest):
    def grades(self, submissions, *arguments, **settings):
        """Each submission's cases passed and diagnosis, by name. No file may come or go."""
        self.write_files({f"class/{path}": text for path, text in submissions.items()})
        self.write_files(CASES)
        before = set(self.folder.rglob("*"))
        done = self.run_harness(*arguments, CLASS="class", CASES="cases", **settings)
        self.text, self.warnings = done.stdout, done.stderr
        self.assertEqual((done.returncode, set(self.folder.rglob("*"))), (0, before), done.stderr)
        header, *rows = csv.reader(self.text.splitlines())
        self.assertEqual(header, ["submission", "passed", "cases", "diagnosis"])
        self.assertEqual({cases for _, _, cases, _ in rows}, {"2"})
        return {name: (int(passed), diagnosis) for name, passed, _, diagnosis in rows}

    def test_python_submissions(self):
        (self.folder / "class/empty").mkdir(parents=True)
        submissions = {
            "right/src/kmeans.py": "import helper",
            "right/src/helper.py": PYTHON,
            "broken/KMeans.py": "def",
            "talks/KMEANS.PY": f"print('reading'); {PYTHON}",
        }
        grades = self.grades(submissions, "kmeans")
        passed, diagnosis = grades.pop("broken")
        self.assertEqual(passed, 0)
        self.assertRegex(diagnosis, "^two.kmeans-1: .*SyntaxError.* error on every case.*$")
        self.assertEqual(
            grades,
            {
                "empty": (0, "There is no KMeans.java or KMeans.py."),
                "right": (2, ""),
                "talks": (0, SENTENCES["ids-among-other-text"]),
            },
        )

    def test_what_comes_with_a_download_is_ignored_or_named(self):
        submissions = {
            ".git/config": "",
            ".DS_Store": "",
            "__MACOSX/right/._KMeans.py": "",
            "right/.history/KMeans.py": "",
            "right/__MACOSX/KMeans.py": "",
            "right/work/first/KMeans.py": PYTHON,
            "late_KMeans.py": PYTHON,
            "zipped/work.zip": "",
            "zipped/.DS_Store": "",
            "other language/src/KMeans.cpp": "",
            **{f"many files/{number}.c": "" for number in range(7)},
        }
        none = "There is no KMeans.java or KMeans.py, only"
        self.assertEqual(
            self.grades(submissions, "kmeans"),
            {
                "right": (2, ""),
                "zipped": (0, f"{none} work.zip."),
                "other language": (0, f"{none} src/KMeans.cpp."),
                "many files": (0, f"{none} 0.c, 1.c, 2.c, 3.c, 4.c and 2 more."),
            },
        )
        self.assertRegex(self.warnings, r"\Aclass/late_KMeans.py is not graded.*\n\Z")

    def test_a_choice_among_several_programs_is_stated(self):
        choices = {
            "src before a folder beside it": ("src/KMeans.py", "old/KMeans.py"),
            "src however deep its file": ("src/main/python/KMeans.py", "old/KMeans.py"),
            "the top before src": ("KMeans.py", "src/KMeans.py"),
            "the least deep in src": ("src/KMeans.py", "src/a/KMeans.py"),
            "a project before a src below it": ("work/KMeans.py", "work/a/src/KMeans.py"),
        }
        submissions, expected = {}, {}
        for name, (chosen, other) in choices.items():
            submissions.update({f"{name}/{chosen}": PYTHON, f"{name}/{other}": ""})
            expected[name] = (2, f"Graded {chosen}, not {other}.")
        self.assertEqual(self.grades(submissions, "kmeans"), expected)

    def test_the_second_assignments_program_is_found_too(self):
        self.write_files({"class/right/KMeans.py": (ROOT / "kmeans.py").read_bytes()})
        self.write_files({"own/a.txt": counted([(0.0,), (1.0,)]), "own/a.forgy-2.out": ""})
        status, output = self.grade("forgy", CLASS="class", CASES="own")
        self.assertEqual((status, output.splitlines()[1:]), (0, ['"right",1,1,""']))

    @needs_java
    def test_right_java_passes_whatever_lies_beside_it(self):
        accents = "package course; // \xe9\nclass Accents { int gr\xf6\xdfe = '\xe9'; }"
        uses_accents = JAVA.replace("{", "{ Accents accents;", 1)
        submissions = {
            "in a package/src/course/KMeans.java": f"\ufeffpackage course; {uses_accents}",
            "in a package/src/course/Accents.java": accents.encode("cp1252"),
            "in a package/src/course/Ids.java": f"package course; {JAVA_HELPER} // \u03b5",
            "in a package/src/course/DBSCAN.java": "not written yet",
            "in a package/src/module-info.java": "module course {}",
            "shares a file/KMeans.java": JAVA,
            "shares a file/Helpers.java": JAVA_HELPER,
            "shares a file/._KMeans.java": b"\0\5\x16\7",
            "shares a file/KMeansTest.java": "import org.junit.Test; class KMeansTest {}",
        }
        self.assertEqual(
            self.grades(submissions, "kmeans"), {"in a package": (2, ""), "shares a file": (2, "")}
        )

    @needs_java
    def test_a_named_program_is_found_and_compiled(self):
        submissions = {
            "java/src/Lloyd.java": JAVA.replace("KMeans", "Lloyd") + JAVA_HELPER,
            "python/lloyd.py": PYTHON,
            "usual name/KMeans.py": PYTHON,
        }
        missing = "There is no Lloyd.java or Lloyd.py, only KMeans.py."
        self.assertEqual(
            self.grades(submissions, "kmeans=Lloyd"),
            {"java": (2, ""), "python": (2, ""), "usual name": (0, missing)},
        )

    @needs_java
    def test_the_machines_language_changes_no_grade(self):
        reads_a_half = 'assertHalf(new java.util.Scanner("0.5").nextDouble()); System.out'
        check = "static void assertHalf(double x) { if (x != 0.5) System.exit(1); } public static"
        submissions = {
            "a/KMeans.java": JAVA.replace("System.out", reads_a_half).replace(
                "public static", check
            ),
            "a/Helpers.java": JAVA_HELPER,
            "a/KMeansTest.java": "import org.junit.Test; class KMeansTest {}",
        }
        for language, country in [("de", "DE"), ("ja", "JP")]:
            options = f"-Duser.language={language} -Duser.country={country}"
            grades = self.grades(submissions, "kmeans", JAVA_TOOL_OPTIONS=options)
            self.assertEqual(grades, {"a": (2, "")})

    @needs_java
    def test_java_that_does_not_compile_gets_the_reason(self):
        submissions = {
            "broken/KMeans.java": JAVA.replace(";", ""),
            "broken helper/KMeans.java": JAVA,
            "broken helper/Helpers.java": JAVA_HELPER.replace(";", ""),
        }
        grades = self.grades(submissions, "kmeans")
        self.assertEqual(
            grades["broken"], (0, "It does not compile: KMeans.java:2: error: ';' expected")
        )
        self.assertRegex(
            grades["broken helper"][1], r"^It does not compile \(nor does Helpers.java"
        )

    def test_a_command_runs_inside_each_submission(self):
        submissions = {
            "loops/run.sh": "while :; do sleep 1; done",
            "right/run.sh": 'test -f "$1" && echo 0 && echo $(($2 - 1))',
        }
        self.assertEqual(
            self.grades(submissions, "kmeans", "sh", "run.sh", LIMIT_SECONDS="0.5"),
            {"loops": (0, SENTENCES["does-not-end"]), "right": (2, "")},
        )

    def test_names_stay_text_in_a_spreadsheet(self):
        names = ["=1+1", "+1", "-1", "@a", " =1", 'a,"b"', "a;=1", "\xe9"]
        grades = self.grades({f"{name}/notes.txt": "" for name in names}, "kmeans")
        self.assertCountEqual(grades, [f"'{name}" for name in names[:5]] + names[5:])
        self.assertIn('\n"a;=1",0,2,', self.text)

    def test_a_class_needs_a_job_and_submissions(self):
        for arguments, words in [([], "CLASS needs a JOB"), (["kmeans"], "no submissions in lost")]:
            status, output = self.grade(*arguments, CLASS="lost")
            self.assertEqual(status, 2)
            self.assertRegex(output, rf"\A{words}.*\n\Z")
