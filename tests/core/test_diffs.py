import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scratch_repository import ScratchRepository, numbered

from towercore.git import versions
from towercore.git.diffs import file_diffs, follow_line, patch_text
from towercore.git.hunks import Line, decoded, hunks

AWKWARD_PATHS = [
    "a b.txt",
    'say "hi"',
    "two\nlines",
    "设计.md",
    "-rf",
    "back\\slash",
    "bidi\u202e",
    "\x1b[2J",
]


@pytest.fixture
def repository(tmp_path):
    return ScratchRepository(tmp_path)


def only_diff(repository):
    (diff,) = file_diffs(repository.git, repository.changes())
    return diff


def assert_patch_rebuilds_the_commit(repository):
    git = repository.git
    patch = "".join(patch_text(git, repository.changes()))
    git("read-tree", "HEAD~")
    git("apply", "--cached", stdin=os.fsencode(patch))
    assert git("write-tree").text == git("rev-parse", "HEAD^{tree}").text
    return patch


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_lines_carry_their_numbers_on_both_sides(tmp_path, object_format):
    repository = ScratchRepository(tmp_path, f"--object-format={object_format}")
    repository.commit({"a": "one\ntwo\n"})
    repository.commit({"a": b"one\n\xff"})

    diff = only_diff(repository)

    assert diff.hunks[0].lines == [
        Line(" ", 1, 1, "one"),
        Line("-", 2, 0, "two"),
        Line("+", 0, 2, "\udcff"),
        Line("\\", 0, 0, "No newline at end of file"),
    ]
    assert (diff.added, diff.removed) == (1, 1)


def test_git_can_apply_a_patch_with_every_kind_of_change(repository):
    repository.commit({"edited": "a\r\nb", "gone": "x\n", "old": numbered(30), "run": "r\n", "link": "l\n"})
    (repository.root / "run").chmod(0o755)
    (repository.root / "link").unlink()
    (repository.root / "link").symlink_to("edited")
    repository.commit({"edited": b"a\r\n\xe9\n", "gone": None, "old": None, "new": numbered(31), "empty": ""})

    patch = assert_patch_rebuilds_the_commit(repository)

    assert "rename from old\nrename to new\n" in patch
    assert "old mode 100644\nnew mode 100755\n" in patch


def test_awkward_paths_are_quoted_as_git_reads_them(repository):
    repository.commit({path: f"{index}\n" for index, path in enumerate(AWKWARD_PATHS)})

    patch = assert_patch_rebuilds_the_commit(repository)

    assert "+++ b/设计.md\n" in patch
    assert "\x1b" not in patch
    assert "\u202e" not in patch


def test_a_path_that_is_not_utf8_is_spelt_in_octal(repository):
    repository.commit({"a": "x\n"})
    (patch,) = patch_text(repository.git, [replace(repository.changes()[0], path="caf\udce9")])
    assert '+++ "b/caf\\351"\n' in patch


def test_no_attribute_hides_a_change(repository):
    repository.commit({".gitattributes": "* -diff\n"})
    repository.commit({"a": "secret\n"})
    assert only_diff(repository).hunks[0].lines[0].text == "secret"


def test_a_submodule_shows_the_commit_that_it_points_to(repository):
    for digit in "12":
        repository.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor")
        repository.commit_index()

    assert f"+Subproject commit {'2' * 40}\n" in assert_patch_rebuilds_the_commit(repository)


@pytest.mark.parametrize(
    ("content", "obstacle", "in_patch"),
    [
        (b"\0" * 2048, "Binary file: 2.0 KiB.", "Binary files /dev/null and b/a differ"),
        (b"x" * (versions.FILE_BYTES + 1), "Too large to compare: 8.0 MiB.", "Too large"),
        (b"\n" * (versions.FILE_LINES + 1), "Too large to compare: 200,001 lines.", "Too large"),
    ],
    ids=["binary", "bytes", "lines"],
)
def test_what_cannot_be_compared_says_why(repository, content, obstacle, in_patch):
    repository.commit({"a": content})

    diff = only_diff(repository)

    assert (diff.hunks, diff.versions.obstacle) == ([], obstacle)
    assert in_patch in next(patch_text(repository.git, repository.changes()))


def test_a_missing_blob_spoils_only_its_own_file(repository):
    repository.commit({"a": "1\n", "b": "2\n"})
    first, second = repository.changes()

    lost, kept = file_diffs(repository.git, [replace(first, new_blob="f" * 40), second])

    assert "does not have the blob" in lost.versions.obstacle
    assert kept.added == 1


def test_blobs_are_read_in_batches_and_only_on_demand(repository, monkeypatch):
    repository.commit({f"f{number:04}": f"{number}\n" for number in range(1200)})
    reads, read_blobs = [], versions.read_blobs
    monkeypatch.setattr(versions, "read_blobs", lambda *given: reads.append(1) or read_blobs(*given))

    diffs = file_diffs(repository.git, repository.changes())

    assert (next(diffs).added, len(reads)) == (1, 1)
    assert [diff.hunks[0].lines[0].text for diff in diffs] == [str(number) for number in range(1, 1200)]
    assert len(reads) == 3


@pytest.mark.parametrize(
    ("line", "now"), [(1, 2), (9, 10), (10, None), (11, 12), (20, 21), (21, 24), (25, None), (26, 28)]
)
def test_a_line_is_followed_through_edits_and_a_rename(repository, line, now):
    old = repository.commit({"a": numbered(30)})
    text = numbered(30).replace("line 10\n", "ten\n").replace("line 21\n", "x\ny\nline 21\n")
    new = repository.commit({"a": None, "b": "first\n" + text.replace("line 25\n", "")})

    assert follow_line(repository.git, "a", line, old, new) == (now and ("b", now))


def test_a_line_stays_in_an_untouched_file_and_is_outdated_with_its_file_or_commit(repository):
    old = repository.commit({"kept": "1\n", "gone": "2\n"})
    new = repository.commit({"gone": None})

    assert follow_line(repository.git, "kept", 1, old, new) == ("kept", 1)
    assert follow_line(repository.git, "gone", 1, old, new) is None
    assert follow_line(repository.git, "kept", 1, "f" * 40, new) is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(*[st.lists(st.sampled_from([b"a", b"\n", b"\n", b"\r", b"\\ ", b"@@ ", b"\xff", b"+", b" "]))] * 2)
def test_every_line_of_a_hunk_has_its_own_number_and_text(old, new):
    sides = [decoded(b"".join(side)).split("\n") for side in (old, new)]
    for line in (line for hunk in hunks(b"".join(old), b"".join(new)) for line in hunk.lines):
        assert (line.old > 0, line.new > 0) == (line.sign in " -", line.sign in " +")
        for side, number in zip(sides, (line.old, line.new), strict=True):
            assert not number or side[number - 1] == line.text
