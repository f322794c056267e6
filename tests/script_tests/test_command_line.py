"""The commands: their forms, their errors, and how they live with terminals, pipes and cores."""

import os
import shutil
import signal
import subprocess
import sys
import time
import unittest
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from random import Random

import reference
from helpers.support import (
    ROOT,
    CommandTest,
    command,
    counted,
    kmeans,
    labeled,
    other_pythons,
    sample,
)

EXAMPLE = "a 0.9\nb 0.01\nc 0.95\nd 0.2\ne 0.11\n"
linux_only = unittest.skipUnless(sys.platform == "linux", "needs Linux")


def patched(setup, script, *arguments):
    """The command, after some statements have changed kmeans or its surroundings."""
    code = f"import sys, os; sys.path.insert(0, {str(ROOT)!r}); import kmeans, dbscan\n"
    return [sys.executable, "-c", f"{code}{setup}\n{script}.launch()", *map(str, arguments)]


def on_cores(cores):
    return f"os.sched_getaffinity = lambda pid: range({cores}); kmeans.WORK_PER_PROCESS = 1\n"


# Tests that run in the background inherit an ignored SIGINT.
LISTEN = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
# Each fork leaves a dot on standard error.
COUNT_FORKS = "os.fork = lambda fork=os.fork: os.write(2, b'.') and fork()\n"


class Forms(CommandTest):
    def test_the_file_form_prints_only_ids(self):
        self.assertEqual(self.output("kmeans", self.write(EXAMPLE), 2), "0\n1\n0\n1\n1\n")
        self.assertEqual(self.output("kmeans", "-", 2, stdin=EXAMPLE), "0\n1\n0\n1\n1\n")
        self.assertEqual(self.output("dbscan", "data.txt", 0.06), "0\n-1\n0\n-1\n-1\n")
        self.assertEqual(self.notes, "")

    def test_a_table_gets_one_line_on_what_was_read_unless_the_summary_says_it(self):
        name = self.write("id,x\n7,1\n9,NA\n4,5\n")
        self.assertEqual(self.output("kmeans", name, 2, "--skip-missing"), "0\nNA\n1\n")
        self.assertEqual(
            self.notes,
            "kmeans.py: data.txt: read: 3 rows, as a table; coordinates: x; "
            "columns left out: id; rows skipped: 1\n",
        )
        self.output("kmeans", "--skip-missing", name, "--output=summary", 2)
        self.assertEqual(self.notes, "")

    def test_main_returns_a_status_and_can_be_profiled(self):
        path = str(self.folder / self.write(EXAMPLE))
        with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()):
            self.assertEqual([kmeans.main([path, k]) for k in ("2", "9", "x")], [0, 1, 2])
        self.assertEqual(out.getvalue(), "0\n1\n0\n1\n1\n")
        done = self.launch([sys.executable, "-m", "cProfile", *command("kmeans", path, 2)[1:]])
        self.assertRegex(done.stdout, r"^0\n1\n0\n1\n1\n.*function calls")

    def test_a_script_leaves_a_notebook_as_it_was_even_when_it_fails(self):
        notebook = f"""
import gc, runpy, sys
for sys.argv[1:] in ["data.txt", "2"], ["typo.txt", "2"], ["data.txt", "1"]:
    try:
        runpy.run_path({str(ROOT / "kmeans.py")!r}, run_name="__main__")
    except SystemExit as exit:
        print("status", exit.code, flush=True)
print(gc.isenabled(), sys.stdout is sys.__stdout__, sys.unraisablehook is sys.__unraisablehook__)
"""
        self.write("a 0\nb 5\n")
        done = self.launch([sys.executable, "-c", notebook])
        self.assertEqual(done.stdout, "0\n1\nstatus 1\n0\n0\nTrue True True\n")

    def test_a_files_name_is_never_taken_for_an_option(self):
        name = self.write(EXAMPLE, "a--seed 1 --scale.txt")
        self.assertEqual(self.output("kmeans", name, 2, "--method", "ward"), "0\n1\n0\n1\n1\n")

    def test_what_mypy_checks_can_run(self):
        for script in ("kmeans.py", "dbscan.py"):
            source = (ROOT / script).read_text()
            self.assertIn("\nTYPE_CHECKING = False", source)
            self.write(source.replace("\nTYPE_CHECKING = False", "\nTYPE_CHECKING = True"), script)
        for script, word in [("kmeans.py", "2"), ("dbscan.py", "0.2")]:
            done = self.launch([sys.executable, script, self.write(EXAMPLE), word])
            self.assertEqual(done.stdout, "0\n1\n0\n1\n1\n", done.stderr)

    def test_the_form_picks_the_defaults_and_the_content_does_not(self):
        points = sample("uniform", 40, 2)
        for text in (labeled(points), counted(points)):
            name = self.write(text)
            ids = self.output("kmeans", name, 6).split()
            self.assertEqual(list(map(int, ids)), reference.kmeans(points, 6))
        for short, full in [
            ("6", "- 6 --init forgy --restarts 1 --output report"),
            ("- 6 --restarts 3", "6 --restarts=3 --init kmeans++ --output ids"),
            ("6 --elbow", "6 --elbow --init forgy --restarts 10"),
        ]:
            lines = [[*line.split(), "--seed", 0] for line in (short, full)]
            self.assertEqual(*[self.output("kmeans", *line, stdin=text) for line in lines])

    def test_the_file_form_has_seed_1_and_the_k_form_a_fresh_one(self):
        text = labeled(sample("uniform", 60, 2))
        options = 12, "--init", "forgy", "--output", "ids"
        seeded = self.output("kmeans", *options, "--seed", 1, stdin=text)
        self.assertEqual(self.output("kmeans", self.write(text), *options), seeded)
        self.assertNotEqual(*[self.output("kmeans", *options, stdin=text) for _ in "ab"])

    def test_cautions_reach_standard_error_in_the_file_form_only(self):
        text = "age,income,kids\n30,9000,1\n41,52000,0\n35,9500,2\n50,50000,1\n"
        self.output("kmeans", self.write(text), 2, "--silhouette")
        self.assertRegex(self.notes, "k = 2, by the highest silhouette; that is the limit K")
        self.assertRegex(
            self.notes, "income holds over 99% of the variance.*--standardize.*--exclude"
        )
        for arguments in (["data.txt", 2, "--standardize"], [2, "--elbow"]):
            self.output("kmeans", *arguments, stdin=text)
            self.assertEqual(self.notes.count("\n"), 1)  # What was read.
        self.output("kmeans", self.write("a 1 0 0\nb 0 0 0\n"), 2)
        self.assertEqual(self.notes, "")

    def test_kmeans_runs_alone_and_imports_little(self):
        shutil.copy(ROOT / "kmeans.py", self.folder)
        argv = [sys.executable, "-IS", "-X", "importtime", "kmeans.py", self.write(EXAMPLE), "2"]
        done = self.launch(argv)
        self.assertEqual(done.stdout, "0\n1\n0\n1\n1\n")
        imported = {line.split()[-1] for line in done.stderr.splitlines()}
        self.assertEqual(imported & {"math", "re", "typing", "collections", "argparse"}, {"math"})

    def test_help_and_version(self):
        for script in ("kmeans", "dbscan"):
            lines = self.output(script, "--help").splitlines()
            self.assertTrue(len(lines) <= 24 and max(map(len, lines)) <= 80)
            self.assertIn(f"python {script}.py", lines[-1])
            self.assertEqual(
                self.output(script, "--version"), f"{script}.py {kmeans.__version__}\n"
            )


class Errors(CommandTest):
    def test_a_wrong_command_has_status_2(self):
        self.write(EXAMPLE)
        self.write(EXAMPLE, "2024.txt")
        for line, words in [
            ("kmeans", "give a FILE and then K"),
            ("kmeans data.txt", "then K"),
            ("kmeans 2024.txt", "K"),
            ("kmeans data.txt 2 3", "then K"),
            *((f"kmeans data.txt {k}", "whole number") for k in ("0", "-1", "2.5", "two")),
            ("kmeans data.txt 2 --fast", "--fast"),
            ("kmeans data.txt 2 -x", "-x"),
            ("kmeans data.txt 2 --min-pts 3", "--min-pts"),
            ("kmeans data.txt 2 --scale=no", "--scale"),
            ("kmeans data.txt 2 --restart 3", "--restart"),
            ("kmeans data.txt 2 --restarts", "--restarts"),
            ("kmeans data.txt 2 --label --scale", "--label"),
            ("kmeans data.txt 2 --restarts 0", "whole number"),
            ("kmeans data.txt 2 --restarts 30000000", "restarts must be a whole number"),
            ("kmeans data.txt 2 --gap --references x", "references must be a whole number"),
            ("kmeans data.txt 2 --seed 1", "not random"),
            ("kmeans data.txt 2 --scale --standardize", "only one"),
            ("kmeans 2 --method ward --seed 1", "no option about starts"),
            ("kmeans 2 --gap --method medoids", "for k-means"),
            ("kmeans 2 --header --no-header", "not allowed"),
            ("kmeans data.txt 2 --assign data.txt --output summary", "ids or the table"),
            ("kmeans data.txt 2 --seed x", "--seed"),
            ("kmeans data.txt 2 --init best", "kmeans++"),
            ("kmeans data.txt 2 --init first --restarts 2", "not random"),
            ("kmeans data.txt 2 --init first --gap", "not random"),
            ("kmeans data.txt 2 --gap --elbow", "only one"),
            ("kmeans data.txt 2 --references 5", "--gap"),
            ("kmeans data.txt 2 --plot out.png", ".svg"),
            ("dbscan data.txt", "then EPS"),
            *((f"dbscan data.txt {eps}", "EPS must") for eps in ("-1", "nan", "inf", "x")),
            ("dbscan data.txt -- -1e-3", "EPS must"),
            ("dbscan data.txt 1 --suggest", "only --suggest"),
            ("dbscan data.txt 1 --min-pts 0", "whole number"),
            ("dbscan data.txt 1 --output report", "--output"),
            ("dbscan data.txt 1 --gap", "--gap"),
        ]:
            with self.subTest(line):
                self.assert_failed(self.launch(command(*line.split())), 2, words)

    def test_bad_input_has_status_1_and_names_the_file(self):
        self.write("a 1\nb x\n", "bad.txt")
        self.write("", "empty.txt")
        with (self.folder / "huge.txt").open("wb") as file:
            file.truncate(kmeans.MAX_BYTES + 1)
        for script in ("kmeans", "dbscan"):
            for name, words in [
                ("bad.txt", "bad.txt: line 2: 'x'"),
                ("empty.txt", "empty.txt: the file is empty"),
                ("none.txt", "none.txt: No such file"),
                ("no\nsuch.txt", r"no\nsuch.txt: "),  # Windows calls this name invalid.
                ("huge.txt", "over 200 MB"),
                (".", ".: "),
            ]:
                with self.subTest(script=script, name=name):
                    self.assert_failed(self.launch(command(script, name, 1)), 1, words)
        self.assert_failed(self.launch(command("kmeans", 6), EXAMPLE), 1, "standard input", "to 5")

    def test_a_plot_that_cannot_be_written_or_would_overwrite_the_input(self):
        name = self.write(EXAMPLE, "data.svg")
        (self.folder / "folder.svg").mkdir()
        for plot, status in [("nowhere/a.svg", 1), ("folder.svg", 1), ("./data.svg", 2)]:
            done = self.launch(command("kmeans", name, 2, "--plot", plot))
            self.assert_failed(done, status, plot if status == 1 else "overwrite")
        with (self.folder / name).open() as file:
            argv = command("kmeans", 2, "--plot", name)
            done = subprocess.run(argv, stdin=file, cwd=self.folder, capture_output=True, text=True)
        self.assert_failed(done, 2, "overwrite")
        self.assertEqual((self.folder / name).read_text(), EXAMPLE)

    @linux_only
    def test_a_failed_write_leaves_the_earlier_picture(self):
        cap = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
        self.write("earlier", "out.svg")
        done = self.launch(patched(cap, "kmeans", self.write(EXAMPLE), 2, "--plot", "out.svg"))
        self.assert_failed(done, 1, "out.svg")
        files = {path.name: path.read_text() for path in self.folder.iterdir()}
        self.assertEqual(files, {"data.txt": EXAMPLE, "out.svg": "earlier"})

    @linux_only
    def test_a_picture_keeps_the_mode_and_the_links_of_an_earlier_one(self):
        private = self.folder / self.write("earlier", "private.svg")
        private.chmod(0o600)
        for name, link in [("soft.svg", os.symlink), ("hard.svg", os.link)]:
            private.write_text("earlier")
            link(private, self.folder / name)
            self.output("kmeans", self.write(EXAMPLE), 2, "--plot", name)
            self.assertTrue(private.samefile(self.folder / name))
            self.assertEqual(
                (private.read_text()[:4], private.stat().st_mode & 0o777), ("<svg", 0o600)
            )

    def test_a_bug_is_not_blamed_on_the_file(self):
        bug = "kmeans.lloyd = lambda *_: int('x')"
        done = self.launch(patched(bug, "kmeans", self.write(EXAMPLE), 2))
        self.assert_failed(done, 70, "a bug of ours")
        self.assertNotIn("data.txt", done.stderr)

    @linux_only
    def test_a_pipe_is_read_in_small_pieces(self):
        cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (150_000_000,) * 2)"
        done = self.launch(patched(cap, "kmeans", "-", 2), EXAMPLE)
        self.assertEqual(done.stdout, "0\n1\n0\n1\n1\n")

    @linux_only
    def test_running_out_of_memory(self):
        cap = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (60_000_000,) * 2)"
        name = self.write("a 1 2\n" * 1_000_000)
        self.assert_failed(self.launch(patched(cap, "kmeans", name, 2)), 1, "out of memory")

    @linux_only
    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
            done = self.launch(command("kmeans", "-", 2), EXAMPLE, **streams)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr, "kmeans.py: standard output: No space left on device\n")


@unittest.skipUnless(hasattr(os, "fork"), "needs fork")
class Processes(CommandTest):
    def test_any_number_of_cores_gives_the_same_bytes(self):
        self.write(labeled(sample("blobs", 60, 2)), "small.txt")
        self.write(labeled(sample("blobs", 900, 6, groups=4, spread=0.02)), "wide.txt")
        self.write(labeled([(i % 11 / 10, i * i % 13 / 10) for i in range(3000)]), "ties.txt")
        for line in [
            "kmeans small.txt 5 --gap --references 7 --seed 3 --output summary",
            "kmeans small.txt 7 --restarts 4 --seed 3 --output report",
            "kmeans small.txt 4 --method medoids --output summary",
            "kmeans wide.txt 20 --output report",
            "kmeans ties.txt 50 --output report",
            "dbscan wide.txt 0.035",
            "dbscan small.txt --suggest",
        ]:
            with self.subTest(line):
                alone = self.launch(patched(on_cores(1), *line.split()), check=True).stdout
                done = self.launch(patched(on_cores(3) + COUNT_FORKS, *line.split()))
                self.assertEqual((done.returncode, done.stderr, done.stdout), (0, "..", alone))

    def test_the_surroundings_decide_only_how_many_there_are(self):
        line = "kmeans", self.write(labeled(sample("blobs", 60, 2))), 5, "--elbow", "--seed", 1
        expected = self.output(*line)
        thread = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
        for setup, forks in [
            ("", 3),
            ("kmeans.MAX_TOTAL_BYTES = 70_000_000", 1),  # Each interpreter counts.
            ("del os.fork", 0),
            ("os.fork = lambda: os.close(-1)", 0),  # The system refuses.
            (thread, 0),
            ("import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)", 3),
        ]:
            with self.subTest(setup):
                done = self.launch(patched(on_cores(64) + COUNT_FORKS + setup, *line))
                self.assertEqual((done.stdout, done.stderr), (expected, "." * forks + self.notes))
                self.assertEqual(os.listdir(self.folder), ["data.txt"])

    def test_a_helpers_failure_is_reported_once_and_as_what_it_is(self):
        setup = (
            "def lloyd(*arguments, first=os.getpid(), lloyd=kmeans.lloyd):\n"
            "    if os.getpid() != first: raise {}\n"
            "    return lloyd(*arguments)\n"
            "kmeans.lloyd = lloyd"
        )
        line = "kmeans", self.write(EXAMPLE), 2, "--restarts", 3
        for error, status, *words in [
            ("kmeans.InputError('it wanders')", 1, "data.txt: it wanders"),
            ("MemoryError", 1, "out of memory"),
            ("KeyError(7)", 70, "a bug of ours", "KeyError(7)"),
        ]:
            argv = patched(on_cores(3) + setup.format(error), *line)
            self.assert_failed(self.launch(argv), status, *words)

    def test_a_helper_that_dies_while_it_waits_does_not_hang_a_large_write(self):
        setup = (
            "def receive(link, first=os.getpid(), receive=kmeans.Connection.receive):\n"
            "    if os.getpid() != first and dying: os.kill(os.getpid(), 9)\n"
            "    return receive(link)\n"
            "def lloyd(prepared, centers):\n"
            "    dying.append(True)\n"
            "    prepared.workers.all_gather([bytes(10**6)])\n"
            "dying = []; kmeans.Connection.receive = receive; kmeans.lloyd = lloyd"
        )
        argv = patched(on_cores(3) + setup, "kmeans", self.write(EXAMPLE), 2)
        self.assert_failed(self.launch(argv, timeout=30), 1, "helper")


class SameBytes(CommandTest):
    def test_on_every_supported_python(self):
        pythons = [path for version, path in other_pythons().items() if version >= (3, 9)]
        if len(pythons) < 2:
            self.skipTest("needs two Pythons")
        text = counted([(i % 7 / 10, i * i % 11 / 10, i % 3 / 10) for i in range(70)])
        for options in (
            "--seed 8 --init forgy",
            "--seed 8 --init kmeans++ --gap --references 5 --output summary",
            "--method medoids",
            "--method ward",
        ):
            argvs = [command("kmeans", 6, *options.split(), python=p) for p in pythons]
            outputs = {self.launch(argv, text, check=True).stdout for argv in argvs}
            self.assertEqual(len(outputs), 1)
        rng = Random(1)
        text = counted([(1.7e12 + 10 * rng.random(),) for _ in range(3000)])
        argvs = [command("kmeans", 4, "--init", "kmeans++", "--seed", 1, python=p) for p in pythons]
        self.assertEqual(len({self.launch(argv, text, check=True).stdout for argv in argvs}), 1)


class OldPythons(CommandTest):
    def test_the_sources_are_ascii(self):
        for script in ("kmeans.py", "dbscan.py"):
            self.assertTrue((ROOT / script).read_bytes().isascii())

    def test_they_are_told_the_version_needed(self):
        pythons = [path for version, path in other_pythons().items() if version < (3, 9)]
        if not pythons:
            self.skipTest("needs an old Python")
        for python in pythons:
            for script in ("kmeans", "dbscan"):
                done = self.launch(command(script, self.write(EXAMPLE), 2, python=python))
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn("needs Python 3.9", done.stderr)


@linux_only
class TerminalsAndSignals(CommandTest):
    def on_terminal(self, argv, stream="stderr"):
        """The finished command, and what it wrote to the terminal that was its stream."""
        screen, terminal = os.openpty()
        streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, stream: terminal}
        with (self.folder / "out").open("w+") as out:
            child = subprocess.Popen(argv, cwd=self.folder, stdout=out, text=True, **streams)
            self.addCleanup(child.kill)
            os.close(terminal)
            shown = b""
            with suppress(OSError):
                while piece := os.read(screen, 1 << 16):
                    shown += piece
            os.close(screen)
            errors = child.communicate()[1]
            out.seek(0)
            return subprocess.CompletedProcess(argv, child.returncode, out.read(), errors), shown

    def test_a_terminal_as_input_is_refused(self):
        done, _ = self.on_terminal(command("kmeans", 2), "stdin")
        self.assert_failed(done, 2, "terminal")

    def test_progress_shows_on_a_terminal_only_and_is_wiped(self):
        fast_clock = "import itertools; kmeans.monotonic = itertools.count(step=2).__next__"
        self.write(labeled(sample("blobs", 40, 2)))
        self.write(labeled(sample("uniform", 300, 7)), "wide.txt")
        for line, stages in [
            (
                "kmeans data.txt 3 --gap --references 2 --seed 1",
                "reading,pass 2,restarts,reference sets",
            ),
            ("dbscan data.txt 0.01", "counting,joining"),
            ("dbscan wide.txt 0.2", "counting,joining"),
        ]:
            argv = patched(fast_clock, *line.split())
            done, shown = self.on_terminal(argv)
            for stage in stages.split(","):
                self.assertIn(stage.encode(), shown)
            self.assertRegex(shown, rb"\r +\r(.*: (every row is noise|k = ).*\n)?$")
            piped = self.launch(argv)
            self.assertEqual((piped.stdout, piped.stderr.count("done")), (done.stdout, 0))

    def test_quick_work_shows_no_progress_but_may_show_a_hint(self):
        still_clock = "kmeans.monotonic = lambda: 0"
        _, shown = self.on_terminal(patched(still_clock, "kmeans", self.write(EXAMPLE), 2))
        self.assertEqual(shown.strip(), b"")
        done, shown = self.on_terminal(command("dbscan", "data.txt", 0))
        self.assertIn(b"--suggest", shown)
        self.assertEqual((self.output("dbscan", "data.txt", 0), self.notes), (done.stdout, ""))

    def start(self, argv):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(argv, cwd=self.folder, start_new_session=True, **pipes)
        self.addCleanup(child.__exit__, None, None, None)
        self.addCleanup(child.kill)
        return child

    def test_a_closed_standard_error_changes_nothing(self):
        argv = command("dbscan", self.write("x\n5\n7\n"), 0)
        done = self.launch(["sh", "-c", '"$@" 2>&-', "sh", *argv])
        self.assertEqual((done.returncode, done.stdout), (0, "-1\n-1\n"))

    def test_a_closed_standard_output_is_an_error(self):
        argv = command("kmeans", self.write(EXAMPLE), 2)
        done = self.launch(["sh", "-c", '"$@" >&-', "sh", *argv])
        self.assert_failed(done, 1, "standard output", "closed")

    def test_ctrl_c_during_a_fork_or_in_a_callback_ends_quietly(self):
        interrupt = "lambda *_: (os.kill(os.getpid(), signal.SIGINT), len(range(1)))"
        for setup in (
            f"os.register_at_fork(after_in_parent={interrupt}, after_in_child={interrupt})",
            f"kmeans.lloyd = lambda *_: bool(type('A', (), dict(__del__={interrupt}))())",
        ):
            argv = patched(on_cores(2) + LISTEN + setup, "kmeans", self.write(EXAMPLE), 2)
            done = self.launch(argv)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (130, "", ""))

    def test_a_closed_pipe_ends_quietly(self):
        name = self.write(labeled(sample("blobs", 20_000, 2)))
        child = self.start(command("kmeans", name, 2, "--output", "report"))
        self.assertEqual(child.stdout.readline(), b"% 2 dimensions\n")
        child.stdout.close()
        self.assertEqual((child.stderr.read(), child.wait()), (b"", 141))

    def with_helper(self, references):
        name = self.write(labeled(sample("uniform", 200, 2)))
        line = "kmeans", name, 9, "--gap", "--references", references, "--seed", 1
        two_cores = "os.sched_getaffinity = lambda pid: range(2)\n"
        child = self.start(patched(two_cores + LISTEN, *line))
        children = Path(f"/proc/{child.pid}/task/{child.pid}/children")
        if not children.exists():
            self.skipTest("the kernel does not list children")
        while not (helper := children.read_text()) and child.poll() is None:
            time.sleep(0.01)
        return child, int(helper)

    def test_no_process_outlives_ctrl_c_or_a_kill(self):
        """A helper holds the pipes too, so they close only when it has gone."""
        for send, number, status in [
            (os.killpg, signal.SIGINT, 130),
            (os.kill, signal.SIGKILL, -9),
        ]:
            child, _ = self.with_helper(100_000)
            send(child.pid, number)
            self.assertEqual((*child.communicate(timeout=30), child.returncode), (b"", b"", status))

    def test_ctrl_c_ends_a_process_that_waits_for_its_helper(self):
        child, helper = self.with_helper(200)
        os.kill(helper, signal.SIGSTOP)
        while child.poll() is None and ") S " not in Path(f"/proc/{child.pid}/stat").read_text():
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        self.assertEqual((*child.communicate(timeout=30), child.returncode), (b"", b"", 130))

    def test_a_lost_helper_is_an_error(self):
        child, helper = self.with_helper(100)
        os.kill(helper, signal.SIGKILL)
        output, errors = child.communicate(timeout=60)
        self.assertEqual((output, child.returncode, errors.count(b"\n")), (b"", 1, 1))
        self.assertIn(b"helper", errors)
