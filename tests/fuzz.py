"""Damaged files must give a result or a one-line error: python tests/fuzz.py FIRST_SEED COUNT"""

import re
import sys
from random import Random
from xml.etree import ElementTree

from helpers.support import kmeans, read

SAMPLES = [
    b"a 0.9 1\nb 0.01 0x1p-3\nc .5f 2e-1\n",
    b"% 2 dimensions\n% 3 points\n1 2\n3 4\n5 6\n",
    b'Title\n"","x","y","kind"\n"1",1.5,2,"a b"\n"2",3,4.5,"c"\n"3",5,6,"c"\n',
    b"\xef\xbb\xbfName;Gr\xc3\xb6\xc3\x9fe;y;\r\nA;1,5;2;\r\n;;;\r\nB;2,5;3;\r\n",
    b'"x" "y"\n"r1" 1 2\n# note\n"r2" 3 4\n',
    b'id,price,share,2019\n7,"$1,200.5",3%,NA\n9,$30,4.5%,2\n12,$7,1%,3\n',
    b"land;2019;2020\nA;1.200,5;7\nB;950;8,25\nTotal;2.150,5;15,25\n",
    b"% fat|mass|gain\n1.5|5 kg|(30)\n2|7 kg|$-\n9|1 kg|$4\n\nSource: us\n",
    b'k,a,b,c\n"# 1",1,,3\nq,,7,\nr,4,5,\nMean,2.5,6,3\n',
    b"shop,202301,202302\nA,5,7\nB,40,33\n",
    b"1.5 20\n3 4.25\n5 6\n",
    b"name\tx\nStore 1\t4\nStore 2\t5\n",
    b"@relation r\n@attribute x real\n@attribute 'c d' {a,b}\n@data\n1,a\n2,'b'\n",
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%,;.-+e_10\\<&\x0c\x1c\xa0\xff"),
    *(b"(", b")", b"|", b" kg", b"Total"),
    *(b"nan", b"NA", b"1e999", b"1e150", b"@data", b"0x", b"9" * 30, b"\xc2\xb2", b"\xd9\xa1"),
]
OPTIONS = [
    "--header",
    "--no-header",
    "--exclude 2",
    "--label 1",
    "--label none",
    "--columns 1-2",
    "--skip-missing --standardize",
]
ADVICE = r"--exclude [\d,-]*\d(?: --skip-missing)?|--label \w+|--[a-z-]+"


def damaged(rng):
    data = bytearray(rng.choice(SAMPLES))
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(3)])
        data[at : at + rng.choice([0, 0, 1, 1, 4, 40])] = piece
    return bytes(data)


def rows_read(data, options):
    """How many rows there are, or the message. Whatever is read must also be fit to show."""
    try:
        table = read(data, *options)
    except kmeans.InputError as error:
        return str(error)
    assert {len(column) for column in table.columns} == {len(table.kept)} != {0}, (data, options)
    result = kmeans.kmeans(table, 1)
    (result.summary() + kmeans.note_on(table)).encode()
    kmeans.encoded("".join(kmeans.table_with_ids(table, result.point_ids)))
    ElementTree.fromstring(str(result.plot()).encode())
    return table.size


def gives_result(seed):
    """True for a result, False for a refusal. Each option that a refusal offers must remove it."""
    rng = Random(seed)
    data = damaged(rng)
    options = rng.choice([[], [], [], *map(str.split, OPTIONS)])
    outcome = rows_read(data, options)
    if isinstance(outcome, int):
        return True
    for advice in re.findall(ADVICE, outcome.replace(" with --", " --")):
        assert rows_read(data, [*options, *advice.split()]) != outcome, (data, options, advice)
    return False


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    results = sum(map(gives_result, range(first, first + count)))
    print(f"{count} files: {results} results, {count - results} one-line errors")
