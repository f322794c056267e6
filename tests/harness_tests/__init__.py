"""The tests of the grader: autograde.sh, harness/, reference.py and the graded cases."""
