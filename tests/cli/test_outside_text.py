from contextlib import chdir

from click.testing import CliRunner
from sandbox import write

from towertui.cli import tower

NASTY = "look\x1b]0;title\x07\x1b[2J\r\x9b\u202e[/b]"


def on_a_terminal(repo, *args):
    with chdir(repo.path):
        return CliRunner().invoke(tower, [*map(str, args)], color=True, catch_exceptions=False).output


def test_nothing_from_outside_reaches_the_terminal_as_a_command(repo):
    write(repo.out, {"nasty": f"{NASTY}\n"})
    repo.agent("bot", 'cat "$OUT/nasty"; exit 1')
    repo.check('cat "$OUT/nasty"; exit 1')
    mission = repo.plan("docs", NASTY, flags=["--task", NASTY, "--context", NASTY])
    repo.ok("spawn", mission, "--agent", "bot", "--wait")
    repo.ok("mission", mission, "--note", NASTY, "--blocker", NASTY)
    mission.commit({f"stray-{NASTY}": NASTY})
    repo.ok("finding", "add", "--title", "Odd", "--body", NASTY)
    repo.ok("batch", "create", mission, "--require", NASTY)
    readings = "status M1,diff M1,diff M1 --stat,preflight M1,test M1,merge M1,roster,tail M1,inbox --all,log"
    commands = [*map(str.split, readings.split(",")), ("finding", "show", "F1"), ("batch", "status")]

    for command in (*commands, ("interrupt", NASTY), ("plan", "--title", "A", "--scope", NASTY)):
        for flags in (["--json"], ()):
            shown = on_a_terminal(repo, *command, *flags)
            assert not any(it in shown for it in ("\x1b]", "\x1b[2J", "\a", "\r", "\x9b", "\u202e")), command
        assert "look" in shown, command


def test_columns_line_up_after_wide_characters(repo):
    repo.plan("a", title="地图")
    repo.plan("b", title="Atlas")

    assert repo.run("status").stdout.splitlines()[2:] == ["M1  地图   planned", "M2  Atlas  planned"]
