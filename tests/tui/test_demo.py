import tempfile

from room_host import control_room
from sandbox import processes_under

from towertui.demo import demo_project


async def test_the_demo_plays_through_to_the_last_landing_and_cleans_up(blank, monkeypatch):
    (blank.out / "home/.gitconfig").unlink()
    monkeypatch.setattr(tempfile, "tempdir", str(blank.out))
    with demo_project(pace=0) as directory:
        async with control_room(directory) as operator:
            await operator.sees("3 need you", "1 ready", "out of scope: bakery/menu.py", "after M1")
            await operator.confirms("M", "Merge M1")
            await operator.sees("conflict: CHANGELOG.md")

            await operator.presses("j", "g", "w")
            await operator.sees_row("M2 Allergen labels", "ready")
            await operator.presses("j")
            await operator.opens("m", "Message to worker-m3")
            await operator.types("Yes.\n")
            await operator.is_back()
            await operator.presses("j", "s")
            await operator.sees("3 ready")

            await operator.presses("j", "v")
            await operator.sees_row("M5 Stock count", "needs you")
            await operator.opens("A", "manual (now)")
            await operator.presses("2")
            await operator.sees("4 ready")
            await operator.confirms("L", "into main?")
            await operator.sees("5 finished")
        assert "SoldOut" in (directory / "bakery/stock.py").read_text()

    assert not directory.parent.exists()
    assert [path.name for path in (blank.out / "home").iterdir()] == []
    assert not processes_under(blank.out)
