"""A running browser: its process, its throwaway profile and the pipes that lead to it."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import IO

from mirror.browser import programs
from mirror.browser.devtools import BrowserError, Connection, Message, Session

# No name resolves, so the browser itself can reach nothing: not even an address in digits.
OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")
_ARGUMENTS = (
    "--remote-debugging-pipe",
    "--no-startup-window",
    # It asks the user nothing, and does not look for updates, accounts or saved passwords.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-dev-shm-usage",  # A container's is too small.
    # On Windows, a browser that started itself again would lose the pipes.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
)
# The browser reads descriptor 3 and writes 4. The shell stays, to tidy up after a killed parent.
_SHELL_SCRIPT = 'exec 3<&0 4>&1 </dev/null >/dev/null; "$@"; rm -rf -- "$0"'
_STARTING = 120.0  # Seconds.
_ENDING = 2.0


class Chromium:
    """Made by `launch`. Each of its profiles keeps what its pages store in memory."""

    def __init__(self, program: str, arguments: Sequence[str], log: IO[bytes]) -> None:
        self._folder = tempfile.mkdtemp(prefix="mirror-browser-")
        command = [program, *_ARGUMENTS, *arguments, f"--user-data-dir={self._folder}"]
        if sys.platform != "win32" and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium cannot use it as root.
        its_input, commands = os.pipe()
        answers, its_output = os.pipe()
        # The connection closes both.
        self._connection = Connection(open(commands, "wb"), open(answers, "rb", buffering=0))  # noqa: SIM115
        try:
            self._process = _start(command, self._folder, its_input, its_output, log)
        except OSError as error:
            os.rmdir(self._folder)
            raise programs.missing(f"{program}: {error.strerror}") from None
        finally:
            os.close(its_input)
            os.close(its_output)
        self.session = self._connection.browser
        self._on_page: dict[str, Callable[[Session, str], None]] = {}  # By profile.
        self.session.on("Target.attachedToTarget", self._attached)

    @classmethod
    async def launch(cls, arguments: Sequence[str]) -> "Chromium":
        """Raises UsageError if there is none."""
        program = await programs.find()
        with tempfile.TemporaryFile() as log:
            browser = cls(program, arguments, log)
            hold_new_pages = browser.session.send(
                "Target.setAutoAttach",
                autoAttach=True,
                waitForDebuggerOnStart=True,
                flatten=True,
                filter=[{"type": "page"}],
            )
            try:
                await asyncio.wait_for(hold_new_pages, _STARTING)
            except (BrowserError, TimeoutError):
                browser.close()
                log.seek(0)
                raise programs.missing(_reason(program, log.read())) from None
        return browser

    async def new_window(self, on_popup: Callable[[Session, str], None]) -> tuple[Session, str]:
        """A blank page in a new profile. Returns its session and the profile's id.

        It is held until `Runtime.runIfWaitingForDebugger`, and so is each window that it opens.
        `on_popup` is given the session and the target id of those.
        """
        profile: str = (await self.session.send("Target.createBrowserContext"))["browserContextId"]
        self.session.post("Browser.setDownloadBehavior", behavior="deny", browserContextId=profile)
        opened: asyncio.Future[Session] = asyncio.get_running_loop().create_future()

        def on_page(session: Session, target: str) -> None:
            if opened.done():
                on_popup(session, target)
            else:
                opened.set_result(session)

        self._on_page[profile] = on_page
        await self.session.send("Target.createTarget", url="about:blank", browserContextId=profile)
        return await opened, profile

    async def close_profile(self, profile: str) -> None:
        del self._on_page[profile]
        await self.session.send("Target.disposeBrowserContext", browserContextId=profile)

    def close(self) -> None:
        self._connection.close()
        try:
            self._process.wait(_ENDING)
        except subprocess.TimeoutExpired:
            self._kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _kill(self) -> None:
        with contextlib.suppress(OSError):  # It has just ended.
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _attached(self, event: Message) -> None:
        target, session = event["targetInfo"], self.session.attached(event)
        if on_page := self._on_page.get(target.get("browserContextId", "")):
            on_page(session, target["targetId"])
        else:  # The user has opened it.
            session.post("Runtime.runIfWaitingForDebugger")


def _start(
    command: list[str], folder: str, its_input: int, its_output: int, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """It has a process group of its own, so that only its parent acts on Ctrl-C."""
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(its_input), msvcrt.get_osfhandle(its_output)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
    return subprocess.Popen(
        ["/bin/sh", "-c", _SHELL_SCRIPT, folder, *command],
        stdin=its_input,
        stdout=its_output,
        stderr=log,
        start_new_session=True,
    )


def _reason(program: str, log: bytes) -> str:
    if b"sandbox" in log.lower():
        return "this system does not let it use its sandbox"
    last_lines = log.decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"{program} did not answer", *last_lines])
