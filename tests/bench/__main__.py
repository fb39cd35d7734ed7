"""Prints the table of docs/performance.md: python tests/bench [PART...]"""

import subprocess
import sys
from pathlib import Path

PARTS = ("control_room", "queue_speed", "views", "scale", "doors", "agent_memory", "load")

for part in sys.argv[1:] or PARTS:
    print(f"\n| {part} | Measured | Target |\n|---|---|---|", flush=True)
    # Each in a process of its own, so that none is measured with another's imports and memory.
    script = f"import rig, {part}; rig.show({part}.measure())"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
