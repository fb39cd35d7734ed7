def test_an_overlap_adds_a_dependency_and_names_the_glob(repo):
    repo.plan("src/**")

    answer = repo.ok("plan", "--title", "B", "--scope", "docs", "--scope", "src/maps/tiles.py")

    assert answer["missions"][0]["deps"] == ["M1"]
    assert "`src/maps/tiles.py` may overlap `src/**`" in answer["warnings"][0]["detail"]


def test_shared_files_surveys_and_finished_builds_order_nothing(repo):
    repo.configure('[scope]\nshared = ["README.md"]')
    repo.ok("mission", repo.plan("docs"), "--abandon", "--reason", "No need")
    repo.plan("docs", flags=["--survey"])
    repo.plan("README.md", "src")

    assert repo.plan("README.md", "docs")["deps"] == []


def test_a_dependency_holds_back_the_start_unless_early_and_the_merge_always(repo):
    first = repo.ready()
    second = repo.plan("docs", flags=["--dep", "m1"])

    repo.refused("deps-unmerged", "spawn", second, "--manual")
    repo.ok("spawn", second, "--manual", "--early")
    second.commit({"docs/new.md": "New.\n"}).complete()
    repo.refused("deps-unmerged", "merge", second)

    repo.ok("merge", first)
    repo.ok("merge", second)


def test_an_abandoned_dependency_satisfies_nothing_until_it_is_dropped(repo):
    first, second = repo.plan("src"), repo.plan("docs", flags=["--dep", "M1"])
    repo.ok("mission", first, "--abandon", "--reason", "No need")

    assert "--drop-dep M1" in repo.refused("deps-unmerged", "spawn", second, "--manual")["error"]["hint"]
    repo.refused("plan-invalid", "plan", "--title", "C", "--scope", "c", "--dep", first)

    repo.ok("mission", second, "--drop-dep", "m1")
    repo.ok("spawn", second, "--manual")


def test_a_wider_scope_makes_an_unstarted_mission_wait_and_is_logged(repo):
    first, second = repo.opened("src"), repo.plan("docs")

    answer = repo.ok("mission", first, "--scope", "src", "--scope", "docs/guide.md")

    assert [it["code"] for it in answer["warnings"]] == ["dependency-added"]
    assert second["deps"] == ["M1"]
    assert repo.events("mission-changed")[0]["scope"] == ["src", "docs/guide.md"]


def test_a_scope_may_not_grow_into_a_started_mission(repo):
    first, _ = repo.opened("src"), repo.opened("docs")

    repo.refused("scope-overlap", "mission", first, "--scope", ".", "--note", "Wider")

    assert (first["scope"], first["notes"]) == (["src"], [])


def test_a_dependency_that_was_dropped_does_not_come_back_with_another_change_of_scope(repo):
    first, second = repo.plan("src"), repo.plan("src/maps")
    repo.ok("mission", second, "--drop-dep", first)

    repo.ok("mission", first, "--scope", "src", "--scope", "docs")

    assert second["deps"] == []
