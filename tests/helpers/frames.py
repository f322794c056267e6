"""Frames of the real pandas, polars and pyarrow, if installed; and stand-ins for arrays."""

import unittest
from importlib.util import find_spec
from types import SimpleNamespace


def Pandas(names, rows, index=None):
    import pandas

    return pandas.DataFrame(rows, columns=list(names), index=index and list(index))


def Polars(names, rows):
    import polars

    return polars.DataFrame(rows, schema=list(names), orient="row")


def Arrow(names, rows):
    import pyarrow

    return pyarrow.table(list(map(list, zip(*rows))), names=list(names))


FRAMES = [Pandas, Polars, Arrow] if all(map(find_spec, ["pandas", "polars", "pyarrow"])) else []
needs_frames = unittest.skipUnless(FRAMES, "needs pandas, polars and pyarrow")


def array(rows, shape=(), kind="f"):
    """Like numpy's."""
    return SimpleNamespace(tolist=lambda: rows, shape=shape, dtype=SimpleNamespace(kind=kind))


class Tensor:
    """Like torch's, whose values is a method."""

    def __init__(self, rows):
        self.shape = len(rows), len(rows[0])
        self.values = self.tolist = lambda: rows
