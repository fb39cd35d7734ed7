from sandbox import FILES, write


def test_init_writes_a_config_that_loads_and_nothing_in_the_checkout(blank):
    files = {"package.json": '{"scripts": {"test": "node --test"}}', "web/yarn.lock": "", "yarn.lock": ""}
    repo = blank.create(files=FILES | files)
    write(repo.path, {".env": "KEY=1\n"})

    answer = repo.ok("init", cwd=repo.path / "docs")

    settings = {it["key"]: it["value"] for it in repo.ok("config")["settings"]}
    assert (answer["base"], answer["checks"]) == ("main", ["yarn test"])
    assert settings["scope.shared"] == ["web/yarn.lock", "yarn.lock"]
    assert settings["worktrees.copy"] == []
    assert repo.git("status", "--porcelain") == ""


def test_a_second_init_keeps_the_config_the_base_and_the_missions(repo):
    repo.configure("# Mine")
    mission = repo.plan("docs")
    repo.git("switch", "--quiet", "--create", "elsewhere")

    assert repo.ok("init")["base"] == "main"
    assert "# Mine" in (repo.state / "config.toml").read_text() and mission["status"] == "planned"


def test_what_init_did_not_find_leaves_the_users_settings_showing(blank):
    write(
        blank.out, {"home/.config/tower/config.toml": '[worktrees]\nsetup = "mine"\n[spawn]\nworker = "qwen"'}
    )

    answer = blank.create().ok("init")

    assert (answer["setup"], answer["worker"]) == ("mine", "qwen")


def test_create_starts_the_base_that_was_asked_for_and_commits_nothing_of_the_operators(blank):
    write(blank.path, {"draft.txt": "Mine.\n"})
    blank.git("init", "--quiet")
    blank.git("add", "draft.txt")
    blank.refused("repo-invalid", "init")

    assert blank.ok("init", "--create", "--base", "trunk")["base"] == "trunk"
    assert blank.git("status", "--porcelain") == "A  draft.txt"


def test_create_makes_the_repository_too(blank):
    blank.path.mkdir()

    assert blank.ok("init", "--create")["base"] == "main"
