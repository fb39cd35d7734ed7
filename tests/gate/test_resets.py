"""What had landed, after the base is reset or squashed."""

import pytest
from gate_support import ZOOM, blockers


def dropped(repo):
    return [
        it["detail"].split()[0] for it in repo.tower("doctor")["checks"] if "no longer holds" in it["detail"]
    ]


@pytest.mark.parametrize("squashed", [False, True])
def test_work_that_a_reset_dropped_is_not_taken_for_landed(repo, squashed):
    before, first = repo.base(), repo.ready()
    second = repo.plan("docs/**", flags=["--dep", first.id])
    repo.ok("merge", first)
    repo.git("reset", "--hard", before)
    if squashed:
        repo.git("merge", "--squash", "refs/tower/landed/M1")
        repo.commit()

    assert dropped(repo) == ([] if squashed else ["M1"])
    assert repo.tower("merge", first)["ok"] == repo.tower("preflight", first)["ok"] == squashed
    assert ("deps-unmerged" not in blockers(second)) == squashed

    if not squashed:  # as the hint says
        again = repo.plan("src/maps/**")
        repo.ok("spawn", again, "--manual")
        repo.git("cherry-pick", "-m1", "refs/tower/landed/M1", cwd=again.tree)
        repo.ok("merge", again.complete())
        assert "deps-unmerged" not in blockers(second)


def test_a_mission_that_stood_on_a_dropped_one_is_dropped_too(repo):
    before = repo.base()
    repo.ok("merge", repo.ready())
    repo.ok("merge", repo.ready(files={ZOOM: "LEVELS = 20\n"}))
    repo.git("reset", "--hard", before)
    assert dropped(repo) == ["M1", "M2"]


@pytest.mark.parametrize("later", [{ZOOM: None}, {ZOOM: None, "src/maps/levels.py": "LEVELS = 18\n"}])
def test_a_squash_drops_nothing_that_later_work_moved_or_undid(repo, later):
    before = repo.base()
    repo.ok("merge", repo.ready())
    repo.ok("merge", repo.ready(files=later))
    repo.git("reset", "--soft", before)
    repo.git("commit", "--allow-empty", "-m", "Squash")
    assert dropped(repo) == []
