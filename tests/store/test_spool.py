import hashlib

import pytest

from mirror.store.spool import Spool
from tests.sites.faults import noise

URL, HEADERS = "http://h/f", {"etag": '"1"'}
DATA = noise(7 << 20)


def write(spool, end):
    for at in range(spool.size, end, 1 << 20):
        spool.write(DATA[at : at + (1 << 20)])


@pytest.mark.parametrize(
    ("suffix", "damage", "megabytes"),
    [
        (".part", lambda data: data + b"never logged", 6),
        (".part", lambda data: data[:-9], 5),
        (".part", lambda data: data[:-9] + bytes(9), 5),
        (".part", lambda data: b"x" + data, 0),
        (".tmp", lambda data: data[:-9], 5),
        (".tmp", lambda data: bytes(len(data)), 0),
        (".tmp", lambda data: b"7\n", 0),
    ],
)
def test_a_download_resumes_from_the_last_point_that_is_intact(tmp_path, suffix, damage, megabytes):
    first = Spool(tmp_path, URL)
    first.start(HEADERS, resumable=True)
    write(first, 6 << 20)
    assert first.suspend()
    [file] = tmp_path.glob(f"*{suffix}")
    file.write_bytes(damage(file.read_bytes()))

    second = Spool(tmp_path, URL)
    second.recover()
    assert second.size == megabytes << 20
    write(second, len(DATA))
    content, digest = second.finish()
    assert (content.read_bytes() == DATA, digest) == (True, hashlib.sha256(DATA).hexdigest())


def test_what_cannot_be_resumed_is_not_kept(tmp_path):
    spool = Spool(tmp_path, URL)
    spool.start({}, resumable=False)
    write(spool, 6 << 20)
    assert not spool.suspend()
    assert list(tmp_path.iterdir()) == []
