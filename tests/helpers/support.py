"""What the tests share: the project on the path, scratch files, and running the commands."""

import functools
import io
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import dbscan as dbscan
import kmeans as kmeans
from data.generators.labeled_rows import SHAPES as SHAPES
from data.generators.labeled_rows import generate as generate

FLOWERS = "n,x,y,kind\n1,0,0,a\n2,10,100,b\n3,2,0,a\n4,12,100,b\n5,11,103,a\n"


def sample(shape, n, d, groups=3, seed=1, spread=0.04):
    return [point for _, point in generate(shape, n, d, groups, seed, spread)]


def points_of(rows):
    """'0 1; 2 3' as points."""
    return [tuple(map(float, row.split())) for row in rows.split(";")]


def labeled(points):
    return "".join(f"p {' '.join(map(repr, point))}\n" for point in points)


def counted(points):
    head = f"% {len(points[0])} dimensions\n% {len(points)} points\n"
    return head + "".join(" ".join(map(repr, point)) + "\n" for point in points)


def command(script, *arguments, python=sys.executable):
    return [python, str(ROOT / f"{script}.py"), *map(str, arguments)]


def read(data, *options, clustered=None):
    """The table in some text or bytes, read as the command does with these options."""
    data = data.encode() if isinstance(data, str) else data
    parsed = kmeans.KMeansOptions()
    parsed.parse(["-", "1", *options])
    return kmeans.read_source(io.BytesIO(data), parsed, clustered)


def in_threads(size, work, *arguments):
    """The work's result from a team of threads, which start far faster than processes."""
    barrier, brought = threading.Barrier(size), [None] * size

    class Member(kmeans.Workers):
        def all_gather(self, items):
            brought[self.rank] = items
            barrier.wait()
            pooled = [item for items in brought for item in items]
            barrier.wait()
            return pooled

    def take_part(rank):
        member = Member()
        member.rank, member.size = rank, size
        try:
            return work(*arguments, member)
        except kmeans.InputError:  # All the members raise it.
            raise
        except Exception:
            barrier.abort()
            raise

    with ThreadPoolExecutor(size) as threads:
        return list(threads.map(take_part, range(size)))[0]


@functools.cache
def other_pythons():
    """By version, oldest first: this Python, and those that the PATH or pyenv has and that run."""
    names = ["python2.7", *(f"python3.{minor}" for minor in range(6, 30))]
    paths = [*Path.home().glob(".pyenv/versions/[23].*/bin/python"), *map(shutil.which, names)]
    found = {}
    for path in map(str, filter(None, [*paths, sys.executable])):
        code = "import sys; print('%d %d' % sys.version_info[:2])"
        done = subprocess.run([path, "-c", code], capture_output=True)
        if done.returncode == 0:
            found[tuple(map(int, done.stdout.split()))] = path
    return dict(sorted(found.items()))


class CommandTest(unittest.TestCase):
    """Runs the scripts in a scratch folder."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, content, name="data.txt"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def launch(self, argv, stdin="", **options):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, **options}
        return subprocess.run(argv, input=stdin, cwd=self.folder, **options)

    def output(self, script, *arguments, stdin=""):
        done = self.launch(command(script, *arguments), stdin)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, r"\A(\w+\.py: .*: (read: |k = |.* of the variance).*\n)*\Z")
        self.notes = done.stderr
        return done.stdout

    def assert_failed(self, done, status, *words):
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
