"""One real server for all these tests, and `ai` as a real process, on pipes or on a terminal."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from aiosmtpd.controller import Controller

from commandcenter.standin import API_KEY, StandIn
from tests.support.mail import MailServer
from tests.support.server import Server


@pytest.fixture(scope="session")
def installation(tmp_path_factory, founded_home):
    mail = MailServer()
    smtp = Controller(mail, hostname="127.0.0.1", port=mail.port)
    smtp.start()
    with StandIn() as models:
        server = Server(
            tmp_path_factory.mktemp("cli") / "server",
            **founded_home(),
            ANTHROPIC_API_KEY=API_KEY,
            ANTHROPIC_BASE_URL=models.url,
            EMAIL_URL=mail.url,
            GITHUB_API_URL=models.url,
        ).start()
        try:
            with server.api() as api:
                yield Ai(server, api, models, mail)
        finally:
            smtp.stop()
            server.close()


class Ai:
    def __init__(self, server, api, models, mail):
        self.server, self.api, self.models, self.mail = server, api, models, mail
        self.token = api.headers["Authorization"].split()[1]

    def enter(self, home):
        self.home, self.terminals = home, []
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "COMMANDCENTER_URL": self.server.url,
            "COMMANDCENTER_TOKEN": self.token,
        }
        self.models.reset()
        self.mail.mails.clear()

    def __call__(self, *arguments, input="", exits=0, **environment):
        done = self.shell(["ai", *arguments], input, **environment)
        assert done.returncode == exits, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def shell(self, command, input="", **environment):
        options = {"env": self.environment | environment, "cwd": self.home, "timeout": 120}
        return subprocess.run(command, input=input, capture_output=True, text=True, **options)

    def terminal(self, *arguments, **environment):
        self.terminals.append(Terminal(arguments, self.environment | environment, self.home))
        return self.terminals[-1]

    def latest(self, kind):
        return self.api.get(f"/{kind}").json()["items"][0]


class Terminal(pexpect.spawn):
    def __init__(self, arguments, environment, home):
        options = {"encoding": "utf-8", "dimensions": (40, 120), "timeout": 60}
        # Started in a shell's background, the tests would hand down an ignored Ctrl-C.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        super().__init__("ai", list(arguments), env=environment, cwd=home, **options)
        self.shown = ""

    def read_nonblocking(self, *arguments):
        self.shown += (text := super().read_nonblocking(*arguments))
        return text

    def answer(self, prompt, text):
        self.expect_exact(prompt)
        self.sendline(text)

    def ends(self):
        self.expect(pexpect.EOF)
        assert "Traceback" not in self.shown, self.shown
        return self.wait()


@pytest.fixture
def ai(installation, tmp_path):
    installation.enter(tmp_path)
    yield installation
    for terminal in installation.terminals:
        terminal.close(force=True)
