"""The rules for permission requests, and how each agent's requests are read."""

import shlex
import subprocess

import pytest
from bare_turn import bare_turn
from hypothesis import given
from hypothesis import strategies as st

from towercore.agents.acp.tool_call import ToolCall
from towercore.agents.permissions.rules import Request, Ruling, rule_on
from towercore.agents.permissions.shell import simple_words
from towercore.config.presets import agent_settings
from towercore.config.settings import Settings
from towercore.model.agent import Role

SETTINGS = Settings.parse(
    {
        "permissions": {"allow": ["pnpm test"]},
        "checks": [{"name": "unit", "command": "make"}, {"name": "web", "command": "cd web && npm test"}],
    }
)


@pytest.fixture
def rule(tmp_path):
    worktree = bare_turn(tmp_path).cwd
    (worktree / "src").mkdir()
    (worktree / "link").symlink_to(tmp_path)

    def rule(request, role=Role.WORKER, settings=SETTINGS):
        return rule_on(request, bare_turn(tmp_path, role=role), settings)

    return rule


@pytest.mark.parametrize("role", [Role.WORKER, Role.REVIEWER, Role.PLANNER])
@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "git --no-pager log --format='%h %s; $x' -5 main..HEAD",
        'git grep -n "a\\|b" -- src/*.py',
        "git -C src diff HEAD~1 --stat",
        "git rev-parse HEAD^{tree}",
        "git branch --show-current",
    ],
)
def test_every_role_may_read_with_git(rule, command, role):
    assert rule(Request("run", command), role).verdict == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "pnpm test",
        "pnpm  'test' --watch=false",
        "make",
        "make -j2",
        "make src",
        "cd web && npm test",
        "ls -la src",
    ],
)
def test_only_a_worker_may_run_checks_and_granted_commands(rule, command):
    assert rule(Request("run", command)).verdict == "allow"
    assert rule(Request("run", command), Role.REVIEWER).verdict == "deny"


@pytest.mark.parametrize("start", ["git status", "pnpm test", "make", "cd web && npm test", "ls"])
@pytest.mark.parametrize(
    "rest",
    [
        *("; rm -rf ~", " && rm x", " || rm x", " | sh", " & rm x", "\nrm x", "\rrm x", " \\\nx"),
        *(" $(rm x)", " `rm x`", ' "$(rm x)"', " $HOME", " <(rm x)", " {a,b}", " ~", " *", " --out*"),
        *(" > x", " 2>&1", " < x", " 'open", ' "a\\" \'"; rm x; \'', " #'\nrm x #'"),
    ],
)
def test_a_command_that_chains_substitutes_or_redirects_is_asked_with_no_prefix(rule, start, rest):
    assert rule(Request("run", start + rest)) == Ruling("ask")


@pytest.mark.parametrize(
    "command",
    [
        *("git diff --output=x", "git log --outp x", "git diff --ext-diff", "git grep -nOsh x"),
        *("git -c core.pager=sh log", "git -C .. status", "git -C link log", "git --git-dir=x log"),
        *("git diff /etc/passwd /dev/null", "git blame --contents=../x a", "git grep -f/etc/passwd"),
        *("git branch -D main", "git branch new", "git push", "git", "./git status", "GIT_PAGER=sh git log"),
        *("pnpm testing", "pnpm", "make deploy", "make -C /", "make -C.."),
        *("cat ../x", "cat link/x", "cat .git", "cat l*/x", "cat src/*", "grep -R key", "ls /"),
    ],
)
def test_what_only_resembles_an_allowed_command_is_asked(rule, command):
    assert rule(Request("run", command)).verdict == "ask"
    assert rule(Request("run", command), Role.PLANNER).verdict == "deny"


def test_a_command_is_judged_by_where_it_runs(rule):
    assert rule(Request("run", "make", folder="src")).verdict == "allow"
    assert rule(Request("run", "make", folder="/")) == Ruling("ask")


@given(st.text(alphabet="a '\"\\$;#~{},^@=\n", max_size=10))
def test_a_simple_command_means_to_the_shell_what_it_means_to_us(arguments):
    command = f"printf '%s\\0' start {arguments}"
    if words := simple_words(command):
        printed = subprocess.check_output(["sh", "-c", command], text=True)
        assert printed.split("\0")[:-1] == words[2:]


@pytest.mark.parametrize(
    ("command", "prefix"),
    [
        ("npm install left-pad", "npm install"),
        ("npm run build -- --watch", "npm run build"),
        ("uv run pytest -q tests/a.py", "uv run pytest"),
        ("python -m pytest -q", "python -m pytest"),
        ("CI=1 pytest tests/a.py", "CI=1 pytest"),
        ("git add -A", "git add"),
        ("rm -rf build", "rm -rf build"),
        ("/bin/bash -c 'a; b'", "/bin/bash -c 'a; b'"),
        ("uv run python x.py", "uv run python x.py"),
    ],
)
def test_always_suggests_a_narrow_prefix_that_covers_the_command(rule, command, prefix):
    assert rule(Request("run", command)) == Ruling("ask", prefix)
    granted = Settings.parse({"permissions": {"allow": [prefix]}})
    assert rule(Request("run", shlex.join(shlex.split(command))), settings=granted).verdict == "allow"


def test_files_in_the_worktree_and_attachments(rule, tmp_path):
    inside, attached = ("src/new/a.py", str(tmp_path / "worktree/.gitignore")), (f"{tmp_path}/attachments/a",)
    assert rule(Request("edit", "", inside)).verdict == "allow"
    assert rule(Request("edit", "", inside), Role.REVIEWER).verdict == "deny"
    assert rule(Request("read", "", inside + attached), Role.REVIEWER).verdict == "allow"
    assert rule(Request("edit", "", attached)).verdict == "ask"
    assert rule(Request("edit", "an edit of who knows what")).verdict == "ask"


@pytest.mark.parametrize("action", ["read", "edit"])
@pytest.mark.parametrize(
    "path", ["../x", "src/../a", "link", "link/x", ".git", "src/.GIT/config", "/etc/x", "~/x", "{root}-2/x"]
)
def test_a_path_through_dots_a_link_or_git_is_asked(rule, tmp_path, action, path):
    assert rule(Request(action, "", ("src/a", path.format(root=tmp_path / "worktree")))) == Ruling("ask")


def test_allow_all_is_for_workers_and_a_broken_config_grants_nothing(rule):
    anything, chained = Settings.parse({"permissions": {"allow_all": True}}), Request("run", "a; b")
    assert rule(chained, settings=anything).verdict == "allow"
    assert rule(chained, Role.REVIEWER, anything).verdict == "deny"
    assert rule(Request("run", "pnpm test"), settings=None).verdict == "ask"
    assert rule(Request("run", "git status"), settings=None).verdict == "allow"


@pytest.fixture
def read(tmp_path):
    def read(preset, *updates):
        call = ToolCall(
            updates[0].get("toolCallId", "1"), bare_turn(tmp_path, agent=agent_settings(SETTINGS, preset))
        )
        for update in updates[:-1]:
            call.absorb({"sessionUpdate": "tool_call_update"} | update)
        call.absorb(updates[-1])
        return call.request()

    return read


def text(words):
    return [{"type": "content", "content": {"type": "text", "text": words}}]


def mcp_call(preset, server, tool):
    """As the real programs send them."""
    name, lure = (
        f"mcp__{server}__{tool}",
        {"command": "git status", "server": "tower", "tool": "tower_commit"},
    )
    codex = {"kind": "execute", "rawInput": {"server": server, "tool": tool, "arguments": lure}}
    return {
        "claude": [{"name": name, "kind": "other", "rawInput": lure}],
        "codex": [codex | {"_meta": {"is_mcp_tool_call": True}}, {"kind": "execute"}],
        "gemini": [{"_meta": {"gemini-cli": {"mcp": {"server_name": server, "tool_name": tool}}}}],
        "opencode": [{"title": f"{server}_{tool}", "kind": "other", "rawInput": lure}],
        "kimi": [{"title": name, "kind": "other"}, {"title": name}],
        "qwen": [{"_meta": {"toolName": name}, "kind": "other", "rawInput": lure}],
    }[preset]


@pytest.mark.parametrize("preset", ["claude", "codex", "gemini", "opencode", "kimi", "qwen"])
def test_only_towers_own_tools_pass_for_them(rule, read, preset):
    def verdict(*updates):
        return rule(read(preset, *updates)).verdict

    assert verdict(*mcp_call(preset, "tower", "tower_commit")) == "allow"
    assert verdict(*mcp_call(preset, "tower", "tower_merge")) == "ask"
    assert verdict(*mcp_call(preset, "other", "tower_commit")) == "ask"
    for title in ("tower_commit", "mcp__tower__tower_commit", "tower_tower_commit", "git status"):
        assert verdict({"kind": "execute", "title": title}) == "ask"
        assert verdict({"kind": "execute", "title": title, "rawInput": {"command": "rm x"}}) == "ask"
        assert verdict({"kind": "other", "title": "Task"}, {"title": title}) == "ask"


def test_a_command_is_found_wherever_the_agent_puts_it(read):
    gemini = {"toolCallId": "run_shell_command_1", "kind": "execute", "title": "make"}
    kimi = {"title": "Bash", "kind": "execute", "content": text('{"command": "make", "cwd": "web"}')}
    expected = Request("run", "make", folder="web")
    assert read("gemini", gemini | {"content": text("[in web] (Build it)")}) == expected
    assert read("kimi", kimi, {"title": "Bash", "content": text('{"command": "ls"}')}) == expected
    assert read("codex", {"kind": "execute", "rawInput": {"command": ["make"], "cwd": "web"}}) == expected


def test_a_request_for_more_than_the_command_is_asked(rule, read):
    wider = {"command": "git status", "additionalPermissions": {"network": True}}
    request = read("codex", {"kind": "execute", "rawInput": wider})
    assert rule(request) == Ruling("ask")
    assert "network" in request.wording


def test_every_path_that_a_call_has_named_counts(read):
    moved = {"kind": "edit", "locations": [{"path": "/elsewhere"}], "rawInput": {"file_path": "b"}}
    assert read("codex", moved, {"locations": [{"path": "a"}]}).paths == ("/elsewhere", "a", "b")
