"""What "sh tests/autograde.sh --help" prints."""

USAGE = """\
usage: sh tests/autograde.sh [JOB [COMMAND...]]
       CLASS=folder sh tests/autograde.sh JOB [COMMAND...]
       RESULTS=file sh tests/autograde.sh JOB [COMMAND...]

Grades COMMAND, a program in any language, on the cases of one job. It gets a copy
of each input. It runs with your rights and can read or change all that you can,
so grade programs that you do not trust in a container or a spare account. Any
account can read the copy, so COMMAND may start with: runuser -u student --

  JOB       runs               passes when
  kmeans    COMMAND FILE K     the ids are the expected ones, one to a line. Center
                               0 starts at the first row, 1 at the second, and so on
  dbscan    COMMAND FILE EPS   the ids are the expected ones, one to a line. Noise
                               is -1. Clusters count from 0, in the order of their
                               first core points in the file. A border point takes
                               the lowest id among its core neighbors
  forgy     COMMAND K < FILE   the report is in form and true: the points are the
                               input's, each is at its nearest center, each center
                               is its members' mean, and the WCSS is theirs. The
                               start was K different rows, drawn at random (a fixed
                               seed is fine), and no two centers coincide
  restarts  COMMAND K < FILE   that, and the WCSS is the best known. Keep the best
                               of 10 runs or more: one run often misses it
  gap       COMMAND K < FILE   that, and k is the number of well-parted clusters.
                               Try k from 1 to K, and take the largest gap

Each run must exit with status 0, within 20 s and 1 GB. Java with -Xmx1024M or
less never fails on memory. Programs run with English numbers and messages, on any
machine. Cases run from the smallest up, and after three time-outs in a row the
rest fail unrun. A program that prints far too much is stopped. Standard error is
free, and so is whitespace at the end of a line or of the output. Inputs have tabs,
runs of spaces, labels such as #1, equal rows, constant columns and numbers such as
1.0E-4. No case depends on the order of adding, oscillates, or takes 1,000 passes.
In a report, numbers need only be right to the digits printed, a tie may go either
way, and an empty cluster's center may be any finite point. A right program fails a
random job by chance less than once in 100 gradings.

A failure shows the command that repeats it. Where the outputs are those of a
known mistake, a line after the job's cases names it. Trust that line over the
cases' names: one slip fails cases named for others. The status is 0 if all pass,
1 if a case fails, and 2 if the command or a case is at fault.

With no COMMAND, this project's scripts are graded, with a fixed seed, and also on
data/cases/rounding. With no JOB either, every job is run.

But with CLASS or RESULTS and no COMMAND, the student's program is looked for:
DBSCAN.java or DBSCAN.py for dbscan, and KMeans.java or KMeans.py for the other
four jobs, in any letter case and at any depth. Hidden files play no part. Of
several, the one nearest the top or in src is graded, and a remark says so. Java
is compiled elsewhere. A program that is missing or does not compile gets 0.

For another name, write JOB=PROGRAM, as in gap=KMeansGap for KMeansGap.java or
KMeansGap.py. Without CLASS, that program is looked for in the current folder.

Settings, as in "CASES=folder sh tests/autograde.sh kmeans ./mine":
  CLASS          a folder with a subfolder for each submission, to grade on one
                 job. Prints CSV with the columns submission,passed,cases,diagnosis,
                 and the status is 0 once all are graded. COMMAND runs inside each
                 subfolder
  RESULTS        a file in which to write Gradescope's results.json, with a point
                 for each case. JOB may be a list with commas. The submission is the
                 current folder, so go there, and call this script by its full path
  CASES          a folder of your own cases, to use in place of those in data/cases.
                 For both, copy those into it. It needs a case for each JOB. A case
                 is an input, NAME.txt or NAME.dat, and its right output. The name
                 of the output has the job, and then K or EPS:
                     python tests/reference.py kmeans a.txt 2 > a.kmeans-2.out
                 If that output is wrong, the run ends with status 2. For gap, or
                 over 2,000 values, that check needs kmeans.py and dbscan.py beside
                 tests. Where rounding decides, the ids of any right arithmetic
                 pass, up to 5,000 rows. A start that is not random shows only with
                 K of 8 or more, on up to 1,000 rows. For restarts and gap, take
                 data on which about 6 runs in 10 or more reach the best WCSS, or
                 right programs will fail by chance
  LIMIT_SECONDS  in place of 20
  LIMIT_MB       in place of 1024. On Windows, memory is not measured
  PYTHON         the interpreter for the harness, this project's scripts and the
                 Python programs that are found: 3.9 or later

For Gradescope, zip tests, data and the two scripts with a setup.sh that installs
Python 3.9 or later and a JDK, and with this run_autograder:

    #!/bin/sh
    cd /autograder/submission || exit
    export RESULTS=/autograder/results/results.json
    sh /autograder/source/tests/autograde.sh kmeans || test $? = 1

DBSCAN is optional in the first assignment. To require it, write kmeans,dbscan in
place of kmeans. For the second assignment, name its three programs, as in
forgy=KMeans,restarts=KMeansIterated,gap=KMeansGap.

For secret cases, zip their folder too, and export CASES=/autograder/source/FOLDER.
Their results stay hidden until you publish the grades. Only the diagnosis is shown
at once.

Gradescope's default container has 768 MB and 10 minutes, which is less than the
limits above allow. In the assignment's settings, choose 1.5 GB or more, a whole
CPU, and 40 minutes: a slow program may take 20 s on each case.
"""
