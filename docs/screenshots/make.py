"""Plays the demo and photographs it: python docs/screenshots/make.py [--all FOLDER]

It needs `rsvg-convert` and the font Fira Code. `--all` takes every pane and dialog, in both sizes and themes.
"""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from room_host import control_room  # noqa: E402

from towertui.demo import demo_project  # noqa: E402

IN_THE_DOCS = {"gate", "diff", "land"}


async def play(operator, shoot):
    async def selects(mission_id):
        operator.app.room.choose(mission_id)
        await operator.presses("1")

    async def shoots_dialog(key, title, name, typing=""):
        await operator.opens(key, title)
        await operator.types(typing)
        await shoot(name)
        await operator.presses("escape")
        await operator.is_back()

    await operator.sees("3 need you", "1 ready")
    await shoot("missions")
    await selects("M5")
    await operator.presses("v")
    await operator.until(lambda: operator.app.room.scene.row.facts.review and "working" not in operator.text)
    await operator.presses("6")
    await shoot("review")
    await selects("M2")
    await operator.presses("4")
    await shoot("gate")
    await selects("M1")
    await operator.presses("5")
    await operator.sees("charged")
    await operator.presses("/", *"count // 13", "enter", "escape")
    await operator.opens("c", "Comment")
    await operator.types("Name the 13: it will come up again in receipts.\n")
    await operator.sees("draft")
    await shoot("diff")
    await shoots_dialog("V", "Your verdict", "verdict")
    for key, name in (("7", "tail"), ("9", "log"), ("8", "findings"), ("2", "roster"), ("3", "inbox")):
        await operator.presses(key)
        await shoot(name)
    await shoots_dialog("enter", "Message to", "message", "Yes, from 20.00.")
    await selects("M1")
    await shoots_dialog("n", "New mission", "new", "Loyalty cards\tbakery/orders.py tes")
    await shoots_dialog("?", "Keys", "help")
    await shoots_dialog("A", "Mode", "mode")
    await shoots_dialog("ctrl+p", "Search for commands", "palette")
    await operator.opens("P", "Goal")
    await operator.types("Tell people about the bakery\n")
    await operator.sees("is proposed")
    await operator.is_back()
    await shoots_dialog("P", "proposes", "proposal")

    await selects("M3")
    await operator.opens("m", "Message to")
    await operator.types("Yes.\n")
    await operator.sees("2 ready")
    await operator.is_back()
    await shoots_dialog("L", "Merge M", "land")


async def photograph(folder, size, theme, wanted=None):
    with demo_project(pace=0) as directory:
        async with control_room(directory, size) as operator:
            operator.app.theme = theme

            async def shoot(name):
                if wanted and name not in wanted:
                    return
                await operator.pilot.pause(0.7)
                svg = re.sub(
                    r"@font-face \{.*?\}", "", operator.app.export_screenshot(title="tower"), flags=re.S
                )
                path = folder / (f"{name}.png" if wanted else f"{name}-{size[0]}-{theme}.png")
                svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
                subprocess.run(["rsvg-convert", "--output", path], input=svg.encode(), check=True)

            await play(operator, shoot)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--all"]:
        Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
        for size in ((160, 48), (80, 24)):
            for theme in ("textual-dark", "textual-light"):
                asyncio.run(photograph(Path(sys.argv[2]).resolve(), size, theme))
    else:
        asyncio.run(photograph(HERE.resolve(), (148, 34), "textual-dark", IN_THE_DOCS))
