import json

from sandbox import write

from towercore.model import limits

DSH = {
    "schemaVersion": 4,
    "somethingNew": True,
    "missions": [
        {"id": "M4", "title": "Landed", "scope": ["a"], "status": "merged"},
        {
            "id": "M5",
            "title": "Contour\nlines",
            "scope": ["src\\maps\\**"],
            "status": "under-the-weather",
            "tasks": [{"text": "Sample", "status": "done"}, {"text": "Draw", "status": "open"}, "Label"],
            "deps": ["M4", "M1"],
            "context": "Mind \x1b[31mthe\u202e gap",
            "worktree": {"path": "C:\\work\\m5", "branch": "old/contours"},
            "notes": None,
        },
        {"id": "M6", "title": "Look round", "kind": "survey", "deps": ["M5"], "worktree": None},
    ],
}
KIMI = {
    "version": 1,
    "missions": [
        {
            "id": "M1",
            "title": "Legend",
            "scope": ["docs/{key,legend}.md"],
            "branch": "not/made/yet",
            "tasks": [{"text": "Draft", "done": True}, {"text": "Print", "done": False}],
        }
    ],
}


def add(repo, state):
    write(repo.out, {"state.json": json.dumps(state) if isinstance(state, dict) else state})
    return repo.tower("import", "add", repo.out / "state.json")


def carry_on(repo, snapshot):
    printed = repo.run("import", "plan", snapshot["id"]).stdout
    assert "\x1b" not in printed and "\u202e" not in printed
    return repo.ok("plan", "-", stdin=printed)["missions"]


def test_an_import_activates_nothing_and_the_same_bytes_twice_change_nothing(repo):
    snapshot = add(repo, DSH)["snapshot"]
    events = repo.events()

    assert (snapshot["format"], snapshot["mission_count"]) == ("dsh-tower", 3)
    assert add(repo, DSH)["snapshot"] == snapshot
    assert repo.events() == events and repo.ok("status")["missions"] == []
    stored = repo.state / "imports" / f"{snapshot['id']}.json"
    assert (stored.read_text(), stored.stat().st_mode & 0o222) == (json.dumps(DSH), 0)


def test_the_plan_of_an_import_carries_on_the_unfinished_work(repo):
    repo.git("switch", "--quiet", "--create", "old/contours")
    old_tip = repo.commit({"src/maps/contours.py": ""})
    repo.git("switch", "--quiet", "main")

    build, survey = carry_on(repo, add(repo, DSH)["snapshot"])

    assert (build["title"], build["scope"], build["deps"]) == ("Contour lines", ["src/maps/**"], [])
    assert [task["text"] for task in build["tasks"]] == ["Draw", "Label"]
    assert "under-the-weather" in build["context"] and "old/contours" in build["context"]
    assert (survey["kind"], survey["deps"]) == ("survey", ["M1"])
    assert repo.ok("spawn", "M1", "--manual")["mission"]["tip"] == old_tip


def test_kimi_state_is_found_from_its_repository(repo):
    write(repo.out, {"old/.tower/comms/state.json": "\ufeff" + json.dumps(KIMI)})

    snapshot = repo.ok("import", "add", repo.out / "old")["snapshot"]
    [mission] = carry_on(repo, snapshot)

    assert snapshot["format"] == "kimi"
    assert [task["text"] for task in mission["tasks"]] == ["Print"]
    assert repo.ok("spawn", "M1", "--manual")["mission"]["tip"] == repo.base()


def test_the_map_of_ids_only_grows(repo):
    snapshot = add(repo, DSH)["snapshot"]["id"]
    for mission in (repo.plan("a"), repo.plan("b"), "M2"):
        repo.ok("import", "map", snapshot, "m5", mission)

    repo.refused("invalid-argument", "import", "map", snapshot, "M9", "M1")
    repo.refused("mission-not-found", "import", "map", snapshot, "M5", "M9")
    assert repo.ok("import", "list")["snapshots"][0]["mappings"] == [["M5", "M1"], ["M5", "M2"]]


def test_a_damaged_unknown_or_oversized_file_is_refused_with_the_cause(repo):
    causes = [
        (json.dumps(DSH)[:90], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "should be a table"),
        (DSH | {"schemaVersion": 6}, "schema_version"),
        ({"missions": []}, "neither"),
        ({"version": 1}, "missions: is required"),
        (KIMI | {"missions": KIMI["missions"] * 2}, "the same id"),
        (" " * (limits.IMPORT_BYTES + 1), "limit of 16 MiB"),
    ]
    for state, cause in causes:
        error = add(repo, state)["error"]
        assert error["code"] == "legacy-invalid" and cause in error["message"]

    repo.refused("legacy-invalid", "import", "add", repo.path)
    assert repo.ok("import", "list")["snapshots"] == []
