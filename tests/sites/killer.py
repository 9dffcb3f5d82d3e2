"""Runs crawls in processes that are killed part-way. Forking saves importing mirror each time.

Each line of input is a JSON request, and each line of output that crawl's exit code.
"""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import traceback


class Killer:
    def __init__(self, proxy=""):
        """With a `proxy`, a loopback Site answers for any name."""
        environment = os.environ | ({"http_proxy": proxy} if proxy else {})
        argv = [sys.executable, "-m", "tests.sites.killer"]
        self._process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def crawl(self, url, seconds=60.0, step=0, **options):
        """The exit code; or None if killed, after `seconds` or before the write step `step`."""
        return self._run(url, seconds, step, options)

    def restore(self, folder, run, step):
        return self._run(folder, 60.0, step, run)

    def _run(self, *request):
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
        code = int(self._process.stdout.readline())
        return None if -code in (signal.SIGKILL, signal.SIGALRM) else code

    def close(self):
        self._process.communicate()


def _die_at(step):
    from mirror.store.journal import Journal

    steps = itertools.count(1)

    def counted(function):
        def call(*args, **kwargs):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args, **kwargs)

        return call

    for owner, name in (
        (os, "replace"),
        (os, "unlink"),
        (os, "rmdir"),
        (os, "link"),
        (Journal, "commit"),
    ):
        setattr(owner, name, counted(getattr(owner, name)))


def main():
    import filelock  # noqa: F401

    resolve = socket.getaddrinfo
    socket.getaddrinfo = lambda host, *more, **named: resolve("127.0.0.1", *more, **named)

    from mirror import Copy, Crawler, run
    from mirror.browser import exploration  # noqa: F401
    from mirror.library import restore  # noqa: F401

    for line in sys.stdin:
        url, seconds, step, options = json.loads(line)
        if child := os.fork():
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            continue
        try:
            # Few steps to go through, or many commits to cut.
            run.COMMIT_INTERVAL = 0.5 if step else 0.03
            _die_at(step)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # It ends a process as SIGKILL does.
            signal.setitimer(signal.ITIMER_REAL, seconds)
            if isinstance(options, int):
                os._exit(len(Copy(url).restore(options).failures))
            os._exit(Crawler(url, **options).go().exit_code)
        except BaseException:
            traceback.print_exc()
            os._exit(99)


if __name__ == "__main__":
    main()
