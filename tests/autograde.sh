#!/bin/sh
# Grades programs as the course does: exact standard output, within 20 s and 1 GB.
#
#   sh tests/autograde.sh                                 both of this project's scripts
#   sh tests/autograde.sh kmeans java -Xmx1024M KMeans    any program; FILE and K are appended
#   sh tests/autograde.sh dbscan ./my-dbscan              the same, with FILE and EPS
#   CASES=folder sh tests/autograde.sh ...                your own cases, in place of data/
#
# A case is NAME.JOB-ARGUMENT.out, the expected output for NAME.txt in the same folder.
# PYTHON, LIMIT_SECONDS and LIMIT_MB override the interpreter and the limits.

root=$(CDPATH='' cd "$(dirname "$0")/.." && pwd) || exit 2
cases=${CASES:-$root/data}
python=${PYTHON:-$(command -v python3 || echo python)}
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
passed=0
failed=0

first_difference() {
    awk -v actual="$2" '
        (getline line < actual) <= 0 { found = "line " NR ": expected " $0 ", got nothing"; exit }
        line "" != $0 "" {
            gsub(/\r/, "\\r", line)
            found = "line " NR ": expected " $0 ", got \"" line "\""
            exit
        }
        END {
            if (found) print found
            else if ((getline line < actual) > 0) print "line " NR + 1 ": expected nothing, got \"" line "\""
            else print "line " NR ": no newline at its end"
        }' "$1"
}

grade() {
    job=$1
    shift
    [ $# -gt 0 ] || set -- "$python" "$root/$job.py"
    for expected in "$cases"/*."$job"-*.out; do
        [ -f "$expected" ] || continue
        name=$(basename "$expected" .out)
        input=$cases/${name%."$job"-*}.txt
        if [ ! -f "$input" ]; then
            fault="there is no input file $input"
        elif ! "$python" "$root/tests/measure.py" "${LIMIT_SECONDS:-20}" "${LIMIT_MB:-1024}" \
            "$@" "$input" "${name##*."$job"-}" </dev/null >"$scratch/out" 2>"$scratch/errors"; then
            fault=$(tail -n 3 "$scratch/errors")
        elif ! cmp -s "$expected" "$scratch/out"; then
            fault="$(first_difference "$expected" "$scratch/out") ($(tail -n 1 "$scratch/errors"))"
        else
            passed=$((passed + 1))
            printf 'ok    %s (%s)\n' "$name" "$(tail -n 1 "$scratch/errors")"
            continue
        fi
        failed=$((failed + 1))
        printf 'FAIL  %s: %s\n' "$name" "$fault"
    done
}

case ${1-both} in
    both) grade kmeans && grade dbscan ;;
    kmeans | dbscan) grade "$@" ;;
    *) echo "usage: sh $0 [kmeans|dbscan [COMMAND...]]" >&2 && exit 2 ;;
esac
if [ $((passed + failed)) -eq 0 ]; then
    echo "no cases in $cases: each is NAME.txt with NAME.kmeans-K.out or NAME.dbscan-EPS.out" >&2
    exit 2
fi
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
