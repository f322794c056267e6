"""The limits on time and memory hold, and charge a program only for what is its own."""

import os
import subprocess
import sys
import unittest
from unittest import mock

from harness import limits
from helpers.harness_support import needs_java
from helpers.support import ROOT, CommandTest

linux_only = unittest.skipUnless(sys.platform == "linux", "needs Linux")

# Keeps 24 MB live and makes garbage, so that the heap grows to its limit.
GARBAGE = """public class Garbage {
    public static void main(String[] args) throws Exception {
        byte[][] live = new byte[240][];
        for (int i = 0; i < 3000; i++) live[i % live.length] = new byte[100000];
        Thread.sleep(150);
    }
}
"""


def failure_of(argv, megabytes, **options):
    return limits.run_within(argv, 60, megabytes, **options)[1]


class Memory(CommandTest):
    @linux_only
    def test_all_the_processes_count_together(self):
        code = "import os, time; os.fork(); os.fork(); held = b'x' * 40_000_000; time.sleep(15)"
        self.assertEqual(failure_of([sys.executable, "-c", code], 100), "took over 100 MB")

    @linux_only
    def test_no_run_pays_for_the_harness_or_for_an_earlier_run(self):
        code = (
            "import sys; from harness.limits import run_within; b'x' * 10**8\n"
            "for argv in [sys.executable, '-c', 'b\"x\" * 2 * 10**8'], ['true']:\n"
            "    print(run_within(argv, 60, 60)[1])"
        )
        output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "tests")
        self.assertEqual(output, b"took over 60 MB\nNone\n")

    @linux_only
    @needs_java
    def test_a_jvm_with_its_heap_at_the_limit_never_fails(self):
        self.launch(["javac", self.write(GARBAGE, "Garbage.java")], check=True)
        for argv, failure in [
            (["java", "-Xmx48M", "Garbage"], None),
            (["sh", "-c", "java -Xmx48M Garbage; true"], None),
            (["java", "-Xmx49M", "Garbage"], "took over 48 MB"),
        ]:
            self.assertEqual(failure_of(argv, 48, cwd=self.folder), failure)

    def test_the_heaps_limit_is_the_last_xmx_option_of_java(self):
        for line, is_limited in [
            ("/usr/bin/java -Xmx1g KMeans", True),
            ("java -Xmx4G -Xmx1048576k KMeans", True),
            ("java -Xmx1073741825 KMeans", False),
            ("java KMeans", False),
            ("python kmeans.py -Xmx1M", False),
        ]:
            self.assertEqual(limits.limits_its_heap(line.split(), 1024), is_limited, line)


class Time(CommandTest):
    @linux_only
    def test_a_process_in_a_group_of_its_own_does_not_outlive_the_run(self):
        # The pipe reaches its end only when the last process that holds it has ended.
        sleeper = "import os, time; os.setpgid(0, 0); open('started', 'w'); time.sleep(40)"
        start = '"$0" -c "$1" & until test -f started; do sleep 0.01; done; rm started'
        for ending, seconds, failure in [("wait", 1, "took over 1 s"), ("exit", 30, None)]:
            argv = ["sh", "-c", f"{start}; {ending}", sys.executable, f"{sleeper}; print('alive')"]
            read_end, write_end = os.pipe()
            with self.subTest(ending), open(read_end) as pipe:
                outcome = limits.run_within(argv, seconds, 1024, cwd=self.folder, stdout=write_end)
                os.close(write_end)
                self.assertEqual((outcome[1], pipe.read()), (failure, ""))


class WithoutSessions(unittest.TestCase):
    def test_the_status_and_the_time_limit_hold_as_on_windows(self):
        with mock.patch.object(limits, "WINDOWS", True):
            status, _, megabytes = limits.measure([sys.executable, "-c", "exit(3)"], 60, 1)
            self.assertEqual((status, megabytes), (3, 0))
            sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
            seconds, failure = limits.run_within(sleeper, 0.1, 1)
        self.assertEqual(failure, "took over 0.1 s")
        self.assertLess(seconds, 30)
