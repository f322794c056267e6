"""The autograder behind tests/autograde.sh. Each module uses only those below it in this list.

The command
  command_line      the arguments, the settings, and the verdicts that a person reads
  usage             the text of --help
  class_csv         a whole class's grades, as CSV
  results_json      one submission's grades, as Gradescope's results.json
  grading           grades one program on one job, with all that follows
Submissions
  submissions       finds a student's program
  java              compiles it, if it is Java
Diagnosis
  diagnosis         names the mistake behind a program's failures
  diagnose_ids      finds the mistake behind wrong ids
  diagnose_reports  finds the mistake behind wrong reports
  wrong_programs    programs that make the known mistakes, to compare outputs with
  diagnosis_texts   what to tell a student about each known mistake
Running and judging
  running           runs a program on the cases, and judges each output
  cases             finds the cases, and checks that they are sound
  answers           works out a case's answer anew
  rounding          the ids that other right arithmetic can give
  output_rules      what a right output is
  report_parser     reads the second assignment's report
  errors            the exceptions for a failed case, and for a failed run
  environment       English numbers and messages, for whatever is run
  limits            runs a command within limits of time and memory

The right answers come from tests/reference.py.
"""
