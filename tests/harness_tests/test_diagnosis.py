"""On the graded cases, right programs pass, and wrong ones fail with their mistakes named."""

import functools
import itertools
import unittest
import zlib

import reference
from harness import diagnosis, running
from harness.cases import ROUNDING_FOLDER, STUDENT_FOLDERS, find_cases
from harness.diagnosis_texts import SENTENCES
from harness.errors import Fault
from harness.wrong_programs import (
    BEST,
    CHOICE,
    DBSCAN_END,
    GAP,
    IF_MEMBERS,
    KMEANS,
    LARGEST_GAP,
    MOVE,
    NEAR,
    NO_RESTARTS,
    SPLIT_AT_SPACES,
    WRONG,
    Program,
    stop_when,
)
from helpers.harness_support import EPS_SQUARED, FSUM, MATH_DIST, ROUND_OTHERWISE, RUNNING_MEAN

SPELLING = "return repr(number)"
FEW_REFERENCE_SETS = ("REFERENCE_SETS = 100", "REFERENCE_SETS = 10")
FIXED_SEED = ("k, Random(seed))", "k, Random(42))")

# Changes to the reference that the assignments allow.
RIGHT = {
    "math.dist, and a fixed seed": [*MATH_DIST, FIXED_SEED],
    "fsum, squares against EPS squared, and six decimals": [
        *FSUM,
        *EPS_SQUARED,
        (SPELLING, "return f'{number:.6f}'"),
    ],
    "a running mean, and exponents": [*RUNNING_MEAN, (SPELLING, "return f'{number:.2E}'")],
}


def ids_from(centers):
    return KMEANS, f"return last_pass(points, {centers})[0]"


def dbscan_prints(expression):
    return DBSCAN_END, f"cluster += 1\n    return [{expression} for j in ids]"


# One generator serves all of a program's runs, so that each run draws other numbers.
ONE_RNG = ("\nPoint = ", "\nRNG = Random(1)\nPoint = ")
NEAREST_BELOW_1 = "ids.append(distances.index(min(distances)) if min(distances) < 1 else 0)"
MEMBERS_IN_A_SET = (MOVE, "centers[j] = mean(list(set(members)))")

# Mistakes that have neither a case nor a program of their own in the harness. Each has its job, its
# changes, and the symptom that is to be named, if any.
UNLISTED = {
    "the best distance starts at 1": ("kmeans", [(CHOICE, NEAREST_BELOW_1)], None),
    "the members are a set": ("kmeans", [MEMBERS_IN_A_SET], None),
    "an empty cluster's center goes back to its start": (
        "kmeans",
        [(IF_MEMBERS, f"            centers[j] = points[j]\n{IF_MEMBERS}")],
        None,
    ),
    "only three columns count": ("kmeans", [("range(len(p))", "range(min(3, len(p)))")], None),
    "the ids are sorted": (
        "kmeans",
        [(KMEANS, "return sorted(last_pass(points, points[:k])[0])")],
        None,
    ),
    "convergence is tested on one coordinate": (
        "kmeans",
        stop_when("[c[0] for c in old] == [c[0] for c in centers]"),
        "stops-before-it-settles",
    ),
    "convergence is tested on one center": (
        "kmeans",
        stop_when("old[-1] == centers[-1]"),
        "stops-before-it-settles",
    ),
    "ten passes": ("kmeans", stop_when("len(seen) == 9"), "stops-before-it-settles"),
    "the ids are reversed": (
        "kmeans",
        [(KMEANS, "return [k - 1 - j for j in last_pass(points, points[:k])[0]]")],
        "groups-under-other-numbers",
    ),
    "a random start": ("kmeans", [ids_from("RNG.sample(points, k)"), ONE_RNG], "start-is-random"),
    "a random start with a fixed seed": (
        "kmeans",
        [ids_from("Random(42).sample(points, k)")],
        "start-is-from-other-rows",
    ),
    "a seed is tested with >=, but growth with >": (
        "dbscan",
        [("if core[j]:", "if len(near[j]) > min_pts:")],
        None,
    ),
    "EPS is a 32-bit float": (
        "dbscan",
        [("return numbers[0]", "import array; return array.array('f', numbers)[0]")],
        None,
    ),
    "neighbors lie in a box": (
        "dbscan",
        [(NEAR, "all(abs(a - b) <= eps for a, b in zip(points[i], points[j]))")],
        None,
    ),
    "points are visited in a random order": (
        "dbscan",
        [
            ("first in range(len(points))", "first in RNG.sample(range(len(near)), len(near))"),
            ONE_RNG,
        ],
        "order-is-random",
    ),
    "noise is 0, and clusters count from 1": (
        "dbscan",
        [dbscan_prints("j + 1")],
        "noise-is-not-minus-one",
    ),
    "noise is 0, as the first cluster is": (
        "dbscan",
        [dbscan_prints("max(j, 0)")],
        "noise-is-not-minus-one",
    ),
    "noise is a word": (
        "dbscan",
        [dbscan_prints("'noise' if j < 0 else j")],
        "noise-is-not-minus-one",
    ),
    "the members of a report are a set": ("forgy", [MEMBERS_IN_A_SET], "center-is-not-the-mean"),
    "a report after ten passes": (
        "forgy",
        stop_when("len(seen) == 9"),
        "point-is-not-at-its-nearest",
    ),
    "the lowest WCSS is cut to a whole number": (
        "restarts",
        [(BEST, "return min(runs, key=lambda run: int(within_squares(points, *run)))")],
        "best-run-is-not-kept",
    ),
    "the gap is taken with no restarts": ("gap", [NO_RESTARTS], None),
    "the k at which the WCSS last falls to a third wins": (
        "gap",
        [
            (GAP, "yield lowest, best_run"),
            (
                LARGEST_GAP,
                "pairs = zip([(math.inf, None), *trials], trials); "
                "return [run for (old, _), (new, run) in pairs if new < old / 3][-1]",
            ),
        ],
        None,
    ),
}


@functools.cache
def student_cases(job):
    return find_cases(job, STUDENT_FOLDERS)


def graded(job, changes, layout="\n".join):
    """The faults and the diagnosis of the changed reference, without starting a process."""
    program = Program([*changes, FEW_REFERENCE_SETS])

    def run(case, path):
        lines = program.lines(job, path, case.argument, seed=zlib.crc32(case.name.encode()))
        if lines is None:
            return running.Result(case, None, Fault("it crashed"))
        return running.judge(case, layout(lines))

    results = list(running.run_cases(run, student_cases(job)))
    faults = {result.case.name: str(result.fault) for result in results if result.fault}
    return faults, diagnosis.diagnose(results, run)


class Programs(unittest.TestCase):
    def test_right_programs_pass_every_job(self):
        for name, changes in RIGHT.items():
            for job in reference.JOBS:
                with self.subTest(name, job=job):
                    self.assertGreaterEqual(len(student_cases(job)), 8)
                    self.assertEqual(graded(job, changes), ({}, []))

    def test_rounding_decides_only_our_own_cases(self):
        own_cases = find_cases("kmeans", [ROUNDING_FOLDER])
        self.assertEqual({case.input.stem for case in own_cases}, set(ROUND_OTHERWISE))
        for own_case in own_cases:
            program = Program(ROUND_OTHERWISE[own_case.input.stem])
            differing = [
                case.name
                for case in [own_case, *student_cases("kmeans")]
                if program.lines("kmeans", case.input, case.argument) != list(map(str, case.ids))
            ]
            self.assertEqual(differing, [own_case.name])
            right = reference.kmeans(own_case.points, int(own_case.argument))
            self.assertEqual(right, own_case.ids)

    def test_each_wrong_program_fails_and_its_mistake_alone_is_named(self):
        for job in reference.JOBS:
            for name, changes in WRONG[job]:
                with self.subTest(name, job=job):
                    faults, sentences = graded(job, changes)
                    self.assertEqual(sentences, [SENTENCES[name]], faults)

    def test_a_mistake_in_reading_hides_no_other(self):
        changes = [SPLIT_AT_SPACES, *dict(WRONG["dbscan"])["eps-is-exclusive"]]
        self.assertEqual(
            graded("dbscan", changes)[1],
            [SENTENCES["splits-at-single-spaces"], SENTENCES["eps-is-exclusive"]],
        )

    def test_unlisted_mistakes_fail_and_at_most_their_symptom_is_named(self):
        for name, (job, changes, symptom) in UNLISTED.items():
            with self.subTest(name):
                faults, sentences = graded(job, changes)
                self.assertNotEqual(faults, {})
                self.assertEqual(sentences, [SENTENCES[symptom]] if symptom else [])

    def test_a_time_in_the_output_does_not_make_a_program_random(self):
        times = itertools.count()
        _, sentences = graded("kmeans", [], lambda ids: "\n".join([*ids, f"{next(times)} ms"]))
        self.assertEqual(sentences, [SENTENCES["ids-among-other-text"]])

    def test_right_ids_among_other_text_fail_and_are_named(self):
        for layout in [
            lambda ids: "\n".join(["pass 1", "passes:", "2", *ids, "took 0.5 s"]),
            lambda ids: "\n".join(f"row {row} is done\n{j}" for row, j in enumerate(ids)),
            lambda ids: "\n".join(f"row {row}: {j}" for row, j in enumerate(ids)),
            lambda ids: f"[{', '.join(ids)}]",
        ]:
            with self.subTest(layout(["0", "1"])):
                faults, sentences = graded("kmeans", [], layout)
                self.assertEqual(len(faults), len(student_cases("kmeans")))
                self.assertEqual(sentences, [SENTENCES["ids-among-other-text"]])

    def test_a_crashs_last_real_line(self):
        python = 'Traceback:\n  File "a.py", line 1\n    a / b\n    ~^~\nZeroDivisionError: no\n'
        java = 'pass 1\nException in thread "main" Oops\n\tat KMeans.main(KMeans.java:7)\n'
        for errors, line in [
            (python, "ZeroDivisionError: no"),
            (java, 'Exception in thread "main" Oops'),
            ("reading\nno such file\n\n", "no such file"),
            ("  ~^~\n", ""),
            ("Picked up JAVA_TOOL_OPTIONS: -Duser.language=en\n", ""),
            ("no\0such\x1bfile\n", "no such file"),
        ]:
            self.assertEqual(running.last_real_line(errors), line)
