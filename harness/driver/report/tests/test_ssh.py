"""--exec through a real OpenSSH server, on loopback, with keys that last for the test."""

import os
import platform
import pwd
import select
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

from flawed import FLAWED, counts, run, skip_script
from support import RUNNER, DriverTest

LOOPBACK = "127.0.0.1"
SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin:/usr/local/sbin")
QEMU = shutil.which("qemu-aarch64-static") or shutil.which("qemu-aarch64")
EMULATOR = [] if platform.machine() == "aarch64" else [QEMU, "-cpu", "max"]

SERVER_CONFIG = """
ListenAddress 127.0.0.1:{port}
HostKey "{folder}/host"
AuthorizedKeysFile "{folder}/user.pub"
PidFile none
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
DisableForwarding yes
SetEnv "HOME={folder}"
"""
CLIENT_CONFIG = """
HostName 127.0.0.1
HostKeyAlias board
UserKnownHostsFile "{folder}/known_hosts"
GlobalKnownHostsFile none
IdentityFile "{folder}/user"
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
KexAlgorithms curve25519-sha256
"""


def has_login_shell():
    try:
        return Path(pwd.getpwuid(os.getuid()).pw_shell).name not in ("nologin", "false")
    except KeyError:
        return False


class Server:
    def __init__(self, folder):
        self.folder = folder
        for key in "host", "user":
            command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(command, check=True)
        (folder / "known_hosts").write_text("board " + (folder / "host.pub").read_text())
        (folder / "client").write_text(CLIENT_CONFIG.format(folder=folder))
        if os.geteuid() == 0:  # sshd then needs the empty folder that its service would make
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        # Another program may take the port between its choice and its use.
        if not any(self.start() for _ in range(3)):
            raise RuntimeError("sshd did not start: " + (folder / "log").read_text())

    def start(self):
        with socket.create_server((LOOPBACK, 0)) as probe:
            self.port = probe.getsockname()[1]
        config, log = self.folder / "server", self.folder / "log"
        config.write_text(SERVER_CONFIG.format(port=self.port, folder=self.folder))
        with log.open("w") as stream:
            self.process = subprocess.Popen([SSHD, "-D", "-e", "-f", config], stderr=stream)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            if "Server listening" in log.read_text():
                return True
            time.sleep(0.02)
        self.stop()
        return False

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def command(self, runner, before="", port=None):
        remote = before + shlex.join([*EMULATOR, str(runner)])
        options = ["-T", "-F", str(self.folder / "client"), "-p", str(port or self.port)]
        return shlex.join(["ssh", *options, "board", remote])


def relay(listener, port, limit=2_000_000):
    """Carries one connection to the server, and cuts it after `limit` bytes of replies."""
    with listener, listener.accept()[0] as client:
        with socket.create_connection((LOOPBACK, port)) as server:
            while limit > 0:
                source = select.select([server, client], [], [])[0][0]
                data = source.recv(4096)
                if not data:
                    return
                (client if source is server else server).sendall(data)
                limit -= len(data) if source is server else 0


class Ssh(DriverTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.server = Server(Path(folder.name))
        cls.addClassCleanup(cls.server.stop)

    def assert_same(self, remote, local):
        for report in remote, local:
            by_cpu = [row for kernel in report["kernels"] for row in kernel.get("checked_on", [])]
            for row in report["grid"] + by_cpu:
                del row["cpu"]
        self.assertEqual(counts(remote), counts(local))
        for member in "case", "element", "map", "known_entry":
            self.assertEqual(*([each[member] for each in r["findings"]] for r in (remote, local)))

    def test_the_report_is_that_of_a_local_run(self):
        arguments = ("run", "--cases", 20, "--jobs", 2)
        remote = self.report(0, *arguments, "--exec", self.server.command(RUNNER))
        self.assert_same(remote, self.report(0, *arguments))

    def test_findings_are_those_of_a_local_run_and_replay_over_the_link(self):
        command = self.server.command(FLAWED)
        remote = self.report(1, "run", "--kernel", "inexact", "--cases", 3, "--exec", command)
        self.assert_same(remote, self.report(1, *run("inexact", cases=3)))
        words = shlex.split(remote["findings"][0]["replay"])
        self.assertIn(command, words)
        self.assertEqual(self.report(1, *words[1:], "--no-shrink")["failed"], 1)

    def test_a_banner_and_a_printf_do_no_harm(self):
        command = self.server.command(FLAWED, before=r"printf 'Welcome\r\n\0\377TWCK unended'; ")
        result = self.expect(0, "run", "--kernel", "chatty", "--cases", 60, "--exec", command)
        self.assertRegex(result.stdout, r"\n6\d passed, 0 failed, 0 skipped\n$")
        self.assertNotIn("debug:", result.stdout)
        self.assertIn("debug:", result.stderr)

    def test_a_dropped_connection_is_no_finding(self):
        listener = socket.create_server((LOOPBACK, 0))
        command = self.server.command(FLAWED, port=listener.getsockname()[1])
        cut = threading.Thread(target=relay, args=(listener, self.server.port), daemon=True)
        cut.start()
        arguments = ("--kernel", "right", "--cases", 1000000, "--jobs", 1, "--exec", command)
        report = self.report(2, "run", *arguments)
        cut.join()
        self.assertGreater(report["passed"], 0)
        self.assertEqual((report["failed"], report["findings"], report["complete"]), (0, [], False))
        self.assertIn("lost the runner", report["errors"][0])

    def test_a_runner_that_is_not_on_the_board(self):
        self.refuses("before its hello", "run", "--exec", self.server.command(self.folder / "none"))


if __name__ == "__main__":
    if SSHD is None or shutil.which("ssh") is None:
        skip_script("OpenSSH's server or client is not installed")
    if not has_login_shell():
        skip_script("this user has no login shell for sshd to start")
    unittest.main()
