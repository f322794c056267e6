"""The autograder behind tests/autograde.sh. Each module uses only those below it in this list.

command_line     the arguments, the settings, and the verdicts that a person reads
usage            the text of --help
gradebook        a whole class's grades, as CSV
gradescope       one submission's grades, as results.json
grades           grades one program on one job
submissions      finds a student's program
java             compiles it, if it is Java
diagnosis        names the mistake behind a program's failures
id_mistakes      finds the mistake behind wrong ids
report_mistakes  finds the mistake behind wrong reports
wrong_programs   programs that make the known mistakes, to compare outputs with
mistakes         what to tell a student about each known mistake
grader           runs a program on the cases, and judges each output
cases            finds the cases, and checks that they are sound
answers          works out a case's answer anew
rounding         the ids that other right arithmetic can give
rules            what a right output is
report_form      reads the second assignment's report
faults           why a case or a whole run failed
environment      English numbers and messages, for whatever is run
measure          runs a command within limits of time and memory

The right answers come from tests/reference.py.
"""
