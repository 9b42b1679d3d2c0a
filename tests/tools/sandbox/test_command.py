"""`eks-platform sandbox`, as a user runs it."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.sandbox

SANDBOX = [str(Path(sys.executable).with_name("eks-platform")), "sandbox"]
# Leaves a process behind in a session of its own, says where the sandbox is, and waits.
LINGER = """
import os, subprocess, sys, time
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True)
print(os.environ["EKS_PLATFORM_SANDBOX"], flush=True)
time.sleep(600)
"""
LIST_QUEUES = """
import sys, boto3
sqs = boto3.client("sqs", "us-east-1")
sqs.create_queue(QueueName=sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
print(*(url.rpartition("/")[2] for url in sqs.list_queues()["QueueUrls"]))
"""


def run(*arguments, **options):
    return subprocess.run([*SANDBOX, *arguments], capture_output=True, text=True, timeout=300, **options)


@contextlib.contextmanager
def lingering(*launcher, **options):
    """A running sandbox. On leaving, it and all that it started must end."""
    argv = [*launcher, *SANDBOX, "python", "-c", LINGER]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **options) as process:
        directory = Path(process.stdout.readline().strip())
        started = psutil.Process(process.pid).children(recursive=True)
        assert len(started) == 3
        try:
            yield process
            process.wait(120)
            for _ in range(1200):
                if not directory.exists() and not any(map(is_running, started)):
                    break
                time.sleep(0.1)
            assert not list(filter(is_running, started))
            assert not directory.exists()
        finally:
            for leftover in [process, *filter(is_running, started)]:
                leftover.kill()


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("argv", "status"),
    [(["--", "sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -KILL $$"], 137), (["no-such-program"], 127)],
)
def test_the_commands_status_is_passed_on(argv, status):
    assert run(*argv).returncode == status


def test_with_no_command_it_opens_a_shell_in_the_current_folder(tmp_path):
    result = run(input="pwd; pulumi version; exit 3\n", cwd=tmp_path, env=os.environ | {"SHELL": "/bin/sh"})
    assert (result.returncode, result.stdout.split()) == (3, [str(tmp_path.resolve()), "3.125.0"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda n: n.name)
def test_a_signal_leaves_no_process_and_no_folder(number):
    with lingering(stdin=subprocess.DEVNULL) as process:
        process.send_signal(number)
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)


def test_ctrl_c_on_a_terminal_leaves_no_process():
    keyboard, terminal = pty.openpty()
    take_terminal = (
        "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); os.execv(sys.argv[1], sys.argv[1:])"
    )
    with lingering(sys.executable, "-c", take_terminal, stdin=terminal, start_new_session=True) as process:
        os.write(keyboard, b"\x03")
    os.close(keyboard)
    os.close(terminal)
    assert process.returncode == 130


def test_two_at_once_share_nothing():
    def start(queue):
        argv = [*SANDBOX, "python", "-c", LIST_QUEUES, queue]
        return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with start("left") as left, start("right") as right:
        assert [left.stdout.readline(), right.stdout.readline()] == ["ready\n"] * 2
        assert [left.communicate("\n")[0], right.communicate("\n")[0]] == ["left\n", "right\n"]


def test_options_reach_the_command(tmp_path):
    plugin = tmp_path / "my plugin"
    plugin.write_text('#!/bin/sh\necho "mine $1"\n')
    plugin.chmod(0o755)
    script = """
    pulumi-resource-aws argument; echo "$EKS_PLATFORM_CRDS"; echo "$EKS_PLATFORM_CHARTS"
    python -c 'import boto3; print(boto3.client("sts", "us-east-1").get_caller_identity()["Arn"])'
    """
    options = [
        "--plugin",
        "aws=my plugin",
        "--crds",
        ".",
        "--charts",
        ".",
        "--caller",
        "arn:aws:iam::111122223333:user/me",
    ]
    lines = run(*options, "sh", "-c", script, cwd=tmp_path).stdout.splitlines()
    assert lines == ["mine argument", *[str(tmp_path.resolve())] * 2, "arn:aws:iam::111122223333:user/me"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--crds", "nowhere"], "nowhere is not a folder"),
        (["--plugin", "aws"], "is not NAME=PATH"),
        (["--plugin", "aws=nowhere"], "not an executable file"),
        (["--plugin", "../aws=/bin/sh"], "not a plugin's name"),
        (["--caller", "arn:aws:sts::123456789012:assumed-role/a/b"], "not the ARN of an IAM role"),
    ],
)
def test_bad_options_get_a_message(options, words):
    result = run(*options, "true")
    assert result.returncode == 2
    assert words in result.stderr
    assert "Traceback" not in result.stderr


def test_the_users_stack_files_survive_stacks_that_come_and_go(tmp_path):
    files = {
        "Pulumi.yaml": "name: mine\nruntime: python\n",
        "Pulumi.dev.yaml": "# Mine.\nconfig:\n    mine:size:   {min: 1}\n",
        "Pulumi.removed.yaml": "config: {}\n",
        "Pulumi.edited.yaml": "config:\n  mine:a: b\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    script = """set -e
    for stack in dev new removed edited; do pulumi stack init $stack; done
    grep encryptionsalt Pulumi.dev.yaml
    pulumi config set c d
    pulumi stack rm --yes removed
    """
    result = run("sh", "-c", script, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    edited = {"Pulumi.edited.yaml": "config:\n  mine:a: b\n  mine:c: d\n"}
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files | edited
