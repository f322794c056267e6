"""Says what a failing program's mistake is, from its results on all the cases of one job."""

from __future__ import annotations

from collections.abc import Sequence

from harness import diagnose_ids, diagnose_reports
from harness.diagnosis_texts import SENTENCES
from harness.running import Result, Runner, failures_in


def diagnose(results: Sequence[Result], run: Runner) -> list[str]:
    """A sentence on each mistake behind one job's results. Empty if no known mistake fits."""
    results = [result for result in results if result.was_run]
    failures = failures_in(results)
    if not failures:
        return []
    if all(result.timed_out for result in failures):
        return [SENTENCES["does-not-end"]]
    job = failures[0].case.job
    if failures[0].case.wants_report:
        return alternatives(diagnose_reports.mistakes_in(results))
    # This comes first, as any other evidence from a random program may be chance.
    if diagnose_ids.ids_vary(failures, run):
        return [SENTENCES["start-is-random" if job == "kmeans" else "order-is-random"]]
    misread = diagnose_ids.fixed_by_single_spaces(failures, run)
    sentences = [SENTENCES["splits-at-single-spaces"]] if misread else []
    others = [result for result in results if result not in misread]
    return sentences + alternatives(diagnose_ids.mistakes_in(others, run))


def alternatives(mistakes: Sequence[str]) -> list[str]:
    """The sentences on mistakes that fit the evidence equally well."""
    sentences = [SENTENCES[mistake] for mistake in mistakes]
    return sentences[:1] + [f"Or else: {sentence}" for sentence in sentences[1:]]


def general_advice(results: Sequence[Result], has_cases: bool) -> str:
    """What to say of a mistake that is not a known one. Only the cases' owner can trace one."""
    if all(result.output is None for result in results):
        return "The program ends in an error on every case. Mend that first."
    if not has_cases:
        return "No known mistake fits. Work through a small input by hand, and compare your steps."
    smallest = failures_in(results)[0].case
    return f"No known mistake fits. Compare your steps with: {smallest.trace_line()}"
