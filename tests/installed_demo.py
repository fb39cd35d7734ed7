"""Starts an installed Tower's demo on a terminal, outside the checkout: installed_demo.py PATH_OF_TOWER"""

import os
import select
import subprocess
import sys
import tempfile
import termios
from pathlib import Path


def sees(terminal, text):
    shown = b""
    while text.encode() not in shown:
        assert select.select([terminal], [], [], 120)[0], f"{text!r} never showed: {shown[-3000:]}"
        shown += os.read(terminal, 65536)


with tempfile.TemporaryDirectory() as home:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    env = {
        "HOME": home,
        "TMPDIR": home,
        "PATH": os.environ["PATH"],
        "TERM": "xterm-256color",
        "LANG": "C.UTF-8",
    }
    demo = subprocess.Popen(
        [sys.argv[1], "demo"], cwd=home, env=env, stdin=theirs, stdout=theirs, stderr=theirs
    )
    try:
        sees(ours, "1 ready")
        for key, text in ((b"M", "Cancel"), (b"y", "M1 landed on main")):
            os.write(ours, key)
            sees(ours, text)
        os.write(ours, b"q")
        while demo.poll() is None:
            if select.select([ours], [], [], 0.1)[0]:
                os.read(ours, 65536)
    finally:
        demo.terminate()
    assert demo.wait() == 0
    assert not [*Path(home).glob("tower-demo-*")], "the demo left its folder behind"
print("The installed demo merged a mission, and cleaned up.")
