import gzip

import pytest

from mirror.links.generators import from_file

cbor2 = pytest.importorskip("cbor2", reason="it needs a DLL that Wine lacks", exc_type=ImportError)

URL = "http://h/pagefind/pagefind.en_1.pf_meta"
TABLE = b"pagefind_dcd" + cbor2.dumps(["1", [["p1", 256]], [["a", "z", "c1"]], []])


def test_chunks_are_named_by_the_binary_index():
    names = list(from_file(gzip.compress(TABLE), URL))
    assert names == ["fragment/p1.pf_fragment", "index/c1.pf_index"]


@pytest.mark.parametrize(
    "data", [b"", TABLE[:20], gzip.compress(TABLE, mtime=0)[:20], TABLE[:12] + b"\x07"]
)
def test_a_damaged_index_names_nothing(data):
    assert list(from_file(data, URL)) == []
