"""A reader who follows a page of the manual: saves its files, and runs its commands and code, in order."""

import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.pages import ROOT, blocks

PORT_IN_PAGES = "8000"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


class Reader:
    def __init__(self, cli, servers):
        self.cli, self.servers, self.port = cli, servers, free_port()
        self.printed = {}

    def follow(self, name, before=None):
        """`before` maps a command's first words to what the page has the reader do by hand before it."""
        names = {}
        for block in blocks(ROOT / name):
            if block.file_name:
                Path(block.file_name).write_text(block.text, "utf-8")
            elif block.language == "python":
                exec(block.text, names)
            elif block.language != "sh":  # which is how a page installs seqsvm, as tests/test_install.py does
                assert block.language == "console", f"a block of {block.language} needs its file's name"
                for command, shown in block.commands():
                    for words, by_hand in (before or {}).items():
                        if command.startswith(words):
                            by_hand()
                    self.printed[command] = self.type(command.replace(PORT_IN_PAGES, str(self.port)))
                    assert shown.strip() in self.printed[command]

    def output_of(self, words):
        (found,) = (text for command, text in self.printed.items() if command.startswith(words))
        return found

    def type(self, command):
        program, *arguments = shlex.split(command, comments=True)
        if program == "seqsvm":  # in this process, which saves a second of imports
            return self.cli(*arguments).out
        if arguments[-1] == "&":
            self.serve([program, *arguments[:-1]])
            return ""
        done = subprocess.run([program, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def serve(self, command):
        server = self.servers.enter_context(subprocess.Popen(command))
        self.servers.callback(server.terminate)
        while server.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        pytest.fail(f"{command[0]} stopped before it listened")


@pytest.fixture
def reader(cli, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as servers:
        yield Reader(cli, servers)
