"""Damaged files must give a result or a one-line error: python tests/fuzz.py FIRST_SEED COUNT"""

import sys
import traceback
from random import Random
from xml.etree import ElementTree

from support import kmeans

SAMPLES = [
    b"a 0.9 1\nb 0.01 0x1p-3\nc .5f 2e-1\n",
    b"% 2 dimensions\n% 3 points\n1 2\n3 4\n5 6\n",
    b'Title\n"","x","y","kind"\n"1",1.5,2,"a b"\n"2",3,4.5,"c"\n"3",5,6,"c"\n',
    b"\xef\xbb\xbfName;Gr\xc3\xb6\xc3\x9fe;y;\r\nA;1,5;2;\r\n;;;\r\nB;2,5;3;\r\n",
    b'"x" "y"\n"r1" 1 2\n# note\n"r2" 3 4\n',
    b"name\tx\nStore 1\t4\nStore 2\t5\n",
    b"@relation r\n@attribute x real\n@attribute 'c d' {a,b}\n@data\n1,a\n2,'b'\n",
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%,;.-+e_10\\<&\x0c\x1c\xa0\xff"),
    *(b"nan", b"NA", b"1e999", b"1e150", b"@data", b"0x", b"9" * 30, b"\xc2\xb2", b"\xd9\xa1"),
]


def damaged(rng):
    data = bytearray(rng.choice(SAMPLES))
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(3)])
        data[at : at + rng.choice([0, 0, 1, 1, 4, 40])] = piece
    return bytes(data)


def gives_result(seed):
    """True for a result, False for a clear refusal; anything else is raised."""
    rng = Random(seed)
    data = damaged(rng)
    options = {}
    if rng.random() < 0.3:
        columns, label = rng.choice(["", "1-2", "2", "x,y"]), rng.choice(["", "1", "kind"])
        options = {"columns": columns, "label": label, "header": rng.random() < 0.5}
    try:
        table = kmeans.read(data, **options)
    except ValueError as error:
        ours = "raise ValueError(" in traceback.extract_tb(error.__traceback__)[-1].line
        assert ours and "\n" not in str(error), (data, options, error)
        return False
    lengths = {len(column) for column in [*table.columns, table.labels() or table.columns[0]]}
    assert len(lengths) == 1 and 0 not in lengths, (data, options)
    outcome = kmeans.Outcome(table, kmeans.kmeans(zip(*table.columns), 1), "", False)
    kmeans.summary(outcome, "").encode()
    ElementTree.fromstring(kmeans.picture(outcome, ""))
    return True


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    results = sum(map(gives_result, range(first, first + count)))
    print(f"{count} files: {results} results, {count - results} one-line errors")
