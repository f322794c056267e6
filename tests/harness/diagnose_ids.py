"""Finds the mistake behind wrong ids.

The ids are compared with what each program in wrong_programs.py prints. Some mistakes are found by
running the student's program again, on the same input or on other files.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

import reference
from harness.cases import Case
from harness.errors import lines_of
from harness.output_rules import ID, are_same_groups, ids_in
from harness.running import Result, Runner, failures_in, run_on_copy, run_on_files
from harness.wrong_programs import Program, wrong_programs

NOISE = -1
# To see whether a program is random, this many of the cases that it failed are run again.
REPEATED_CASES = 4
# No right output has this id, so a program that prints it has copied it.
DECOY_ID = "987654321"
# A word or a number, without the brackets, commas and colons around it.
WORD = re.compile(r"[\w.-]+")


def mistakes_in(results: Sequence[Result], run: Runner) -> list[str]:
    """The known mistakes that give just these outputs, or else what the wrong ones share."""
    failures = failures_in(results)
    if not failures:
        return []
    job = failures[0].case.job
    evidence = [result for result in results if result.case.is_small]
    wrong_evidence = failures_in(evidence)
    # A program that never ends well shows nothing of how it clusters.
    if wrong_evidence and any(result.output for result in evidence):
        names = [name for name, program in wrong_programs(job) if acts_alike(program, evidence)]
        if names:
            return list(dict.fromkeys(names))
    if all(map(has_the_right_clusters, failures)):
        marks = set().union(*map(marks_of_noise, results))
        if marks <= {str(NOISE)}:
            return ["groups-under-other-numbers"]
        if len(marks) == 1:
            return ["noise-is-not-minus-one"]
    if all(map(has_the_right_ids_among_text, failures)):
        return ["ids-among-other-text"]
    if job == "kmeans" and wrong_evidence and all(map(ends_early, wrong_evidence)):
        return ["stops-before-it-settles"]
    if job == "kmeans" and any(map(starts_from_other_rows, failures)):
        return ["start-is-from-other-rows"]
    if not failures[0].timed_out and prints_the_file_beside(failures[0].case, run):
        return ["prints-the-expected-output"]
    return []


# ---- Evidence in the outputs


def acts_alike(program: Program, evidence: Sequence[Result]) -> bool:
    """Whether the program prints the same outputs, and crashes or hangs on the same cases."""
    for result in evidence:
        case = result.case
        given = None if result.output is None else lines_of(result.output)
        if program.lines(case.job, case.input, case.argument) != given:
            return False
    return True


def has_the_right_clusters(result: Result) -> bool:
    """Whether the ids of the rows that are not noise pair off one to one with the expected ids."""
    lines = lines_of(result.output or "")
    if len(lines) != len(result.case.ids):
        return False
    given = [line for line, j in zip(lines, result.case.ids) if j != NOISE]
    if str(NOISE) in given or not all(map(ID.fullmatch, given)):
        return False
    return are_same_groups(given, [j for j in result.case.ids if j != NOISE])


def marks_of_noise(result: Result) -> set[str]:
    """What the program prints for the rows that are noise."""
    lines = lines_of(result.output or "")
    return {line for line, j in zip(lines, result.case.ids) if j == NOISE}


def has_the_right_ids_among_text(result: Result) -> bool:
    """Whether the expected ids stand in the output one after another, in some layout."""
    lines = [line.strip() for line in lines_of(result.output or "")]
    numbers_by_line = [list(filter(ID.fullmatch, WORD.findall(line))) for line in lines]
    layouts = [
        [line for line in lines if ID.fullmatch(line)],  # Among lines of text.
        [numbers[-1] for numbers in numbers_by_line if numbers],  # As in "row 7: cluster 1".
        list(itertools.chain(*numbers_by_line)),  # As in "[0, 1, 0]".
    ]
    right = " ".join(map(str, result.case.ids))
    return any(f" {right} " in f" {' '.join(numbers)} " for numbers in layouts)


def ends_early(result: Result) -> bool:
    """Whether the ids are those of a pass of k-means before its last."""
    points, k = result.case.points, int(result.case.argument)
    assignments = [ids for ids, _ in reference.passes(points, points[:k])]
    given = ids_in(result.output or "")
    return given in assignments and given != assignments[-1]


def starts_from_other_rows(failure: Result) -> bool:
    """Whether each row is a cluster of its own, as it should be, but under another id."""
    rows = list(range(len(failure.case.points)))
    return sorted(ids_in(failure.output or "") or []) == rows == failure.case.ids


# ---- Evidence from further runs


def ids_vary(failures: Sequence[Result], run: Runner) -> bool:
    """Whether the program prints other ids when it gets the same input again.

    The cases with the most clusters are tried, as chance is the least likely to repeat their ids.
    """
    with_ids = [result for result in failures if id_lines(result)]
    with_ids.sort(key=lambda result: max(result.case.ids), reverse=True)
    for result in with_ids[:REPEATED_CASES]:
        again = id_lines(run_on_copy(run, result.case, result.case.input.read_bytes()))
        if again and again != id_lines(result):
            return True
    return False


def id_lines(result: Result) -> list[str]:
    """The output's lines that are ids, if there is one for each row. Other text may hold a time."""
    lines = list(filter(ID.fullmatch, lines_of(result.output or "")))
    return lines if len(lines) == len(result.case.ids) else []


def fixed_by_single_spaces(failures: Sequence[Result], run: Runner) -> list[Result]:
    """The failures on inputs with tabs or runs of spaces, if all pass with single spaces."""
    fixed = []
    for result in failures:
        original = result.case.input.read_bytes()
        single_spaced = re.sub(rb"[ \t]+", b" ", original)
        if single_spaced == original or result.timed_out:
            continue
        if run_on_copy(run, result.case, single_spaced).fault:
            return []
        fixed.append(result)
    return fixed


def prints_the_file_beside(case: Case, run: Runner) -> bool:
    """Whether the program prints a decoy that lies where a case's expected output would."""
    decoy = f"{DECOY_ID}\n" * len(case.points)
    files = {case.input.name: case.input.read_bytes(), f"{case.name}.out": decoy.encode()}
    return lines_of(run_on_files(run, case, files).output or "") == lines_of(decoy)
