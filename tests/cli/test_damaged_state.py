import gc
import shutil
import sqlite3
from contextlib import closing

import pytest


def database(repo):
    gc.collect()  # closes the connections that commands left in this process
    return repo.state / "state.db"


def damage(repo):
    database(repo).write_bytes(b"Not a database. " * 300)


def failures(repo):
    return [it["name"] for it in repo.tower("doctor")["checks"] if it["status"] == "fail"]


@pytest.mark.parametrize("keep", [0, 100, 5000])
def test_damaged_state_is_refused_and_not_rewritten(repo, keep):
    repo.plan("docs")
    path = database(repo)
    path.write_bytes(left := path.read_bytes()[:keep])

    for command in ("status", "init", "plan --title A --scope a", "mode auto"):
        repo.refused("state-corrupt", *command.split())

    assert failures(repo) == ["state"]
    assert database(repo).read_bytes() == left


def test_state_from_a_newer_version_is_neither_rewritten_nor_restored_over(repo):
    with closing(sqlite3.connect(database(repo))) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = database(repo).read_bytes()

    for command in ("status", "init", "plan --title A --scope a", "restore"):
        repo.refused("state-version-unsupported", *command.split())

    assert failures(repo) == ["state"]
    assert database(repo).read_bytes() == before


def test_sound_state_is_not_restored(repo):
    repo.refused("invalid-transition", "restore")


def test_restoring_brings_back_missions_records_and_the_base_and_keeps_the_damaged_file(repo):
    mission = repo.ready()
    repo.ok("finding", "add", "--title", "Blurry")
    repo.ok("lease", "acquire", "gpu")
    repo.git("branch", "integration")
    repo.ok("base", "integration")
    damage(repo)

    answer = repo.ok("restore")

    assert (repo.state / answer["set_aside"]).read_bytes().startswith(b"Not a database")
    assert repo.ok("status")["base"] == "integration"
    assert repo.ok("finding", "list")["findings"] and repo.ok("lease", "list")["leases"]
    repo.ok("merge", mission)


def test_an_old_backup_is_settled_against_git_and_what_it_missed_is_paused(repo):
    landed, held = repo.ready(), repo.ready("docs", {"docs/new.md": "New.\n"})
    shutil.copy(repo.state / "backup.db", repo.out / "old.db")
    repo.ok("merge", landed)
    repo.ok("review", held, "--verdict", "hold")
    late = repo.opened("late").commit({"late/work": "Kept.\n"})
    damage(repo)
    shutil.copy(repo.out / "old.db", repo.state / "backup.db")

    assert repo.ok("restore")["to_check"] == ["M2", "M3"]

    assert [it["status"] for it in (landed, held, late)] == ["merged", "paused", "paused"]
    repo.ok("mission", late, "--resume")
    repo.ok("spawn", late, "--manual")
    assert (late.tree / "late/work").exists()
    assert repo.plan("other").id == "M4"


def test_starting_afresh_reuses_no_id_and_goes_on_with_the_log(repo):
    repo.ok("merge", repo.ready())
    database(repo).unlink()
    (repo.state / "backup.db").unlink()

    repo.ok("init")

    assert repo.plan("docs").id == "M2"
    assert repo.events()[-1]["mission_id"] == "M2"


def test_a_torn_line_in_the_activity_log_is_mended_by_the_next_change(repo):
    repo.plan("docs")
    log = repo.state / "activity.jsonl"
    log.write_bytes(log.read_bytes()[:-9])

    repo.plan("src")

    assert [event["seq"] for event in repo.events()] == [1, 2, 3]
