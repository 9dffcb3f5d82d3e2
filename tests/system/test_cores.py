import os
import subprocess
import sys
import threading

import pytest

from mirror.system import cores

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or cores.count() < 2, reason="needs Linux and two cores"
)


def test_a_library_user_keeps_every_core():
    before = os.sched_getaffinity(0)
    cores.gather()
    assert os.sched_getaffinity(0) == before


def test_threads_are_gathered_and_children_are_not():
    before, of_exempt = os.sched_getaffinity(0), []

    def exempt():
        cores.exempt_this_thread()
        cores.gather()
        of_exempt.append(os.sched_getaffinity(0))

    with cores.gathering_allowed():
        thread = threading.Thread(target=exempt)
        thread.start()
        thread.join()
        assert len(os.sched_getaffinity(0)) == 1 and cores.count() == len(before)
        waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
        with subprocess.Popen(waiting, stdin=subprocess.PIPE) as child:
            cores.release(child.pid)
            assert os.sched_getaffinity(child.pid) == before
    assert of_exempt == [before] == [os.sched_getaffinity(0)]
