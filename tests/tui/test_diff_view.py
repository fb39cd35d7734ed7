import threading
from dataclasses import replace

import pytest
from scratch_repository import ScratchRepository, numbered
from view_host import hosted

from towercore.git.changes import line_counts
from towercore.git.run import Git
from towercore.model.review import Comment, Item
from towertui.widgets.diff import Commit, Diff, DiffView, Remark, body, contents

NARROW, WIDE = (46, 20), (120, 40)
BEFORE = {"src/app.py": "def ttl():\n    return 60\n", "src/list.txt": numbered(100)}
AFTER = {
    "src/app.py": "def ttl():\n    return 3600\n",
    "src/list.txt": numbered(100).replace("line 10\n", "line ten\n").replace("line 90\n", ""),
    "tests/new.txt": "brand new\n",
}


@pytest.fixture
def repository(tmp_path):
    return ScratchRepository(tmp_path)


@pytest.fixture
def diff(repository):
    repository.commit(BEFORE)
    return committed(repository, AFTER)


def committed(repository, files, since="HEAD~"):
    tip = repository.commit(files)
    counts = line_counts(repository.git, since, tip)
    return Diff(repository.git, "M1", tip, "All changes", repository.changes(since), counts=counts)


def showing(diff, size=(80, 24)):
    view = DiffView()
    view.show(diff)
    return hosted(view, size)


def remark(text, path="src/app.py", line=2, drafted=False, **details):
    item = Item(priority="p1", text=text, path=path, line=line)
    return Remark(item, draft=Comment(commit="c", item=item) if drafted else None, **details)


async def test_loading_empty_and_failed_look_different(diff):
    async with hosted(DiffView()) as operator:
        await operator.presses(*"jG]}{)cezyS>|fl", "enter", "delete", "pagedown")
        looks = {operator.style_of("… Loading")}
        operator.view.show(replace(diff, changes=()))
        await operator.presses(*"jG]})cezy", "enter")
        looks.add(operator.style_of("No changes yet."))
        operator.view.show_failure("No [/b] branch")
        await operator.rests()
        looks.add(operator.style_of("✗ No [/b] branch"))
        assert (len(looks), operator.app.requests) == (3, [])


async def test_a_repository_that_cannot_be_read_is_a_failure_that_a_refresh_mends(diff, tmp_path):
    async with showing(replace(diff, git=Git(tmp_path / "gone"))) as operator:
        await operator.sees("✗ git cat-file failed")
        operator.view.show(diff)
        await operator.sees("return 3600")


async def test_the_file_list_has_counts_and_marks(diff):
    viewed = {"src/app.py": diff.changes[0].new_blob, "src/list.txt": "an older blob"}
    async with showing(replace(diff, viewed=viewed, out_of_scope={"tests/new.txt"}), WIDE) as operator:
        await operator.sees("brand new", "✓ viewed", "✗ out of scope", "file 1/3  1 viewed  +3 -3")
        listed = [" ".join(line[1:].split("│")[0].split()) for line in operator.lines[:3]]
        assert listed == ["M src/app.py ✓ +1 -1", "M src/list.txt +1 -2", "A tests/new.txt ✗ +1"]
        assert "return 3600" not in operator.text

        await operator.clicks("A tests/new.txt")
        await operator.is_on("tests/new.txt")


async def test_in_a_narrow_pane_the_file_list_takes_turns_with_the_diff(diff):
    async with showing(diff, NARROW) as operator:
        await operator.sees("return 3600")
        await operator.presses("f")
        assert "return 3600" not in operator.text
        await operator.presses("j", "j", "enter")
        await operator.sees("brand new", "file 3/3")


async def test_keys_move_by_line_hunk_file_and_page(diff):
    async with showing(diff, (80, 12)) as operator:
        await operator.rests()
        for keys, place in [
            ("jjj", "return 60"),
            ("}", "@@ -7,7"),
            ("}", "@@ -87,7"),
            ("{", "@@ -7,7"),
            ("[", "src/list.txt"),
            ("[", "src/app.py"),
            ("]]", "tests/new.txt"),
            ("g", "src/app.py"),
            (["pagedown"], "line 9"),
            ("G", "brand new"),
        ]:
            await operator.presses(*keys)
            assert place in operator.cursor_line, keys
        await operator.presses("]")
        await operator.sees("No file below.")


async def test_syntax_and_changes_within_a_line_stand_out(diff):
    async with showing(diff) as operator:
        await operator.rests()
        assert operator.style_of("def").color != operator.style_of("():").color
        assert operator.style_of("60").bgcolor != operator.style_of("return").bgcolor


async def test_without_colour_the_cursor_and_changed_words_still_show(diff, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with showing(diff) as operator:
        await operator.rests()
        await operator.presses(*"jjjj")
        assert "+     return 3600" in operator.cursor_line
        assert operator.style_of("3600").underline


async def test_side_by_side_keeps_the_cursors_line(diff):
    async with showing(diff, WIDE) as operator:
        await operator.searches("line ten")
        await operator.presses("|")
        old, new = operator.cursor_line.split("│")
        assert (old.split(), new.split()) == (["10", "-", "line", "10"], ["10", "+", "line", "ten"])
        await operator.presses("|")
        assert operator.cursor_line.split() == ["10", "+", "line", "ten"]


async def test_search_goes_both_ways_and_round_and_only_then_gives_up_escape(diff):
    async with showing(diff) as operator:
        await operator.searches("return")
        await operator.is_on("return 60")
        for key, place in [("enter", "3600"), ("ctrl+n", "return 60"), ("N", "3600")]:
            await operator.presses(key)
            assert place in operator.cursor_line
        await operator.searches("RETURN")
        await operator.sees("No match.")
        await operator.presses("escape")
        assert operator.app.escapes == 0
        await operator.presses("escape")
        assert operator.app.escapes == 1


async def test_a_long_line_scrolls_sideways_by_key_and_to_a_match(repository):
    async with showing(committed(repository, {"a": f"start{'.' * 300}needle\n"})) as operator:
        await operator.sees("start...", "...…")
        await operator.presses("l")
        assert "start" not in operator.text
        await operator.searches("needle")
        await operator.is_on("...needle")


@pytest.mark.parametrize(("moves", "line"), [("", None), ("jj", 1), ("jjj", 2), ("]}}jjjj", 90)])
async def test_a_comment_is_asked_for_on_a_line_of_the_new_side(diff, moves, line):
    async with showing(diff) as operator:
        await operator.rests()
        request = await operator.asks(*moves, "c")
        assert (type(request), request.line, request.diff) == (DiffView.CommentRequested, line, diff)


async def test_remarks_show_on_their_lines_and_none_is_dropped(diff):
    draft = remark("Too long [/b]", drafted=True)
    remarks = [
        draft,
        remark("Was wrong", author="reviewer-m1", outdated=True),
        remark("Far from any hunk", "src/list.txt", 50),
        remark("About it all", None, None),
        remark("On an unchanged file", "README.md", 3),
    ]
    async with showing(replace(diff, remarks=remarks), (80, 50)) as operator:
        await operator.sees("reviewer-m1 · line 2 · outdated", "line 50", "About it all", "README.md:3")
        assert operator.y_of("your draft") == operator.y_of("return 3600") + 1

        await operator.presses(")", ")")
        await operator.is_on("your draft")
        assert await operator.asks("k", "c") == DiffView.DraftEditRequested(
            operator.view.document.diff, draft
        )
        assert type(await operator.asks("delete")) is DiffView.DraftDiscardRequested


async def test_marking_a_file_viewed_names_its_blob_and_moves_on(diff):
    async with showing(diff) as operator:
        request = await operator.asks("z")
        assert (request.path, request.blob) == ("src/app.py", diff.changes[0].new_blob)
        operator.view.show(replace(diff, viewed={request.path: request.blob}))
        await operator.sees("✓ viewed")
        await operator.is_on("src/list.txt")
        await operator.presses("[", "enter")
        await operator.sees("return 3600")
        assert (await operator.asks("z")).blob is None


async def test_it_asks_for_the_editor_a_copy_and_changes_since_the_review(diff):
    async with showing(diff) as operator:
        await operator.rests()
        assert (await operator.asks("y")).text == "src/app.py"
        assert (await operator.asks("j", "y")).text.endswith("\n-    return 60\n+    return 3600")
        assert (await operator.asks("j", "j", "j", "y")).text == "    return 3600"
        assert await operator.asks("e") == DiffView.EditorRequested(diff, "src/app.py", 2)
        assert await operator.asks("S") == DiffView.SinceReviewToggled(diff)


async def test_commits_are_stepped_through_or_picked(diff):
    diff = replace(diff, commits=[Commit("a" * 40, "Add it"), Commit("b" * 40, "Test [/b] it")])
    async with showing(diff) as operator:
        assert (await operator.asks(">")).commit == "a" * 40
        await operator.clicks("2 commits")
        await operator.clicks("Test [/b] it")
        operator.view.show(replace(diff, commit=operator.app.requests[-1].commit))
        await operator.sees("Commit 2/2 · Test [/b] it")
        assert (await operator.asks(">")).commit is None


async def test_uncommitted_work_is_shown_apart_and_takes_no_comments(repository, diff):
    uncommitted = committed(repository, {"src/app.py": "unsaved\n"}).changes
    async with showing(replace(diff, uncommitted=uncommitted)) as operator:
        await operator.presses("G")
        await operator.presses("c")
        await operator.sees("Only committed work takes comments.")
        assert operator.y_of("brand new") < operator.y_of("Uncommitted") < operator.y_of("unsaved")


async def test_a_refresh_keeps_the_place_and_another_mission_does_not(repository):
    async with showing(committed(repository, {"m": numbered(200)})) as operator:
        await operator.searches("line 150")
        y = operator.y_of("+ line 150")
        newer = committed(repository, {"a": "x\n", "m": numbered(7, "extra") + numbered(200)}, since="HEAD~2")

        operator.view.show(newer)
        await operator.is_on("157 + line 150")
        assert operator.y_of("+ line 150") == y

        operator.view.show(replace(newer, mission_id="M2"))
        await operator.is_on("A a")


async def test_files_with_no_lines_to_show_say_what_happened(repository):
    repository.commit({"run": "x\n", "old": numbered(9)})
    (repository.root / "run").chmod(0o755)
    files = {"logo": b"\0\1", "empty": "", "old": None, "new": numbered(9)}
    async with showing(committed(repository, files)) as operator:
        await operator.sees("Binary file: 2 B.", "An empty file.", "Renamed from old", "now executable.")


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_awkward_paths_and_content_are_shown_as_text(repository, size):
    files = {"[b]a\nb\x1b[2J": b"[/b] \x1b[31mred\xff\n", "设计 文档.md": "宽" * 200 + "\n\u202egnp\tx\n"}
    async with showing(committed(repository, files), size) as operator:
        await operator.sees("[b]a␊b␛[2J", "[/b] ␛[31mred\\xff", "设计 文档.md", "\\u202egnp")
        assert {sum(part.cell_length for part in strip) for strip in operator.strips} == {size[0]}


async def test_a_minified_bundle_is_cut_and_says_so(repository):
    async with showing(committed(repository, {"a.js": "f(1);" * 1_000_000, "b": "after\n"})) as operator:
        await operator.sees("1 long line cut at 4,000 characters.", "f(1);f(1);", "after")
        await operator.presses("G")
        await operator.is_on("after")


async def test_five_thousand_files_are_read_on_demand_within_a_budget(repository, monkeypatch):
    monkeypatch.setattr(contents, "_BUDGET", 500_000)
    diff = committed(repository, {f"f{number:04}": f"text {number}.\n" for number in range(5000)})
    async with showing(diff) as operator:
        await operator.presses("G")
        await operator.is_on("text 4999.")
        assert len(operator.view.document.contents.files) < 200
        await operator.searches("text 3210.")
        await operator.is_on("text 3210.")
        assert len(operator.view.document.contents.files) < 1000


async def test_keys_answer_and_quitting_does_not_wait_while_git_hangs(diff, monkeypatch):
    release, readers = threading.Event(), []
    monkeypatch.setattr(
        body, "read_files", lambda *_: readers.append(threading.current_thread()) or release.wait()
    )
    try:
        async with showing(diff) as operator:
            await operator.pilot.press("]")
            await operator.is_on("src/list.txt")
            await operator.sees("… Loading")
        assert [(reader.is_alive(), reader.daemon) for reader in readers] == [(True, True)]
    finally:
        release.set()


async def test_it_survives_any_size(diff):
    async with showing(replace(diff, remarks=[remark("Words " * 40)])) as operator:
        for size in [(1, 1), (5, 2), (12, 3), (300, 4), (80, 24)]:
            await operator.pilot.resize_terminal(*size)
            await operator.presses("|", "f", "G", "f", "pageup")
        await operator.presses("g")
        await operator.sees("src/app.py", "file 1/3")


def test_every_key_can_be_remapped_and_none_is_the_apps():
    bindings = [binding for kind in DiffView.__mro__ for binding in vars(kind).get("BINDINGS", ())]
    keys = [key for binding in bindings for key in binding.key.split(",")]
    reserved = {*"123456789qnPEdsmxwvCtrMLTAVo", "tab", "plus", "space", "question_mark"}
    assert all(binding.id and binding.description for binding in bindings)
    assert len(set(keys) - reserved) == len(keys)
