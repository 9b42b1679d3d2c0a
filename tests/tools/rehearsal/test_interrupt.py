import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support.projects import Project

pytestmark = pytest.mark.sandbox


def test_on_a_terminal_progress_is_live_and_a_cancelled_run_leaves_nothing_behind(tmp_path):
    started, scratch = tmp_path / "started", tmp_path / "tmp"
    scratch.mkdir()
    main = f"import pathlib, time\npathlib.Path({str(started)!r}).touch()\ntime.sleep(600)"
    project = Project.program(tmp_path / "project", main)
    project.configure("dev", {})
    stale = project.write("rehearsal/report.md", "## Fine")
    reader, terminal = pty.openpty()
    env = {**os.environ, "TMPDIR": str(scratch), "TERM": "xterm"}
    command = [Path(sys.executable).with_name("eks-platform"), "rehearse"]
    shown = b""

    with subprocess.Popen(command, cwd=project.directory, env=env, stderr=terminal) as process:
        children = []
        while process.poll() is None:
            time.sleep(0.1)
            if select.select([reader], [], [], 0)[0]:
                shown += os.read(reader, 65536)
            if started.exists() and not children:
                children = psutil.Process(process.pid).children(recursive=True)
                process.send_signal(signal.SIGTERM)
    os.close(reader)
    os.close(terminal)

    assert process.returncode == 130
    assert shown.count(b"dev: preview") > 1
    assert [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(scratch.iterdir()) == []
    assert not stale.exists()
