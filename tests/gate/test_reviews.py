import pytest
from gate_support import REQUIRE_REVIEW, TILES, ZOOM, blockers, refusal, require_git


def agent_says(repo, mission, verdict):
    repo.ok("spawn", mission, "--role", "reviewer", "--agent", verdict, "--wait")


def test_an_approval_covers_one_commit(repo):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready()
    refusal(repo, "no-review", mission)
    refusal(repo, "tip-moved", mission.approve().commit({ZOOM: "later"}))

    tip = mission.approve()["tip"]
    repo.ok("merge", mission)
    trailers = repo.git("log", "-1", "--format=%(trailers)").splitlines()
    assert trailers == ["Tower-Mission: M1", f"Tower-Tip: {tip}", "Tower-Review: R2 by operator"]


def test_a_verdict_on_a_commit_that_is_no_longer_the_tip_is_refused(repo):
    mission = repo.ready()
    shown = mission["tip"]
    mission.commit({ZOOM: "later"})
    repo.refused("tip-moved", "review", mission, "--verdict", "merge", "--commit", shown)


def test_a_reviewer_cannot_approve_what_arrived_after_it_started(repo):
    repo.configure(REQUIRE_REVIEW)
    mission = repo.ready()
    later = f'git -C "{mission.tree}" commit -q --allow-empty -m Later'
    repo.agent("merge", f'{later}\ntower review M1 --verdict merge --json > "$OUT/answer"')
    agent_says(repo, mission, "merge")

    assert "tip-moved" in repo.said("answer")
    assert "no-review" in blockers(mission)


def test_items_give_a_review_its_status_and_rule_out_a_merge_verdict(repo):
    mission = repo.ready()
    items = ["--item", f"p2:{ZOOM}:1:Name it: clearly", "--item", "p1:Add a test"]
    repo.refused("invalid-argument", "review", mission, "--verdict", "merge", *items)

    review = repo.ok("review", mission, "--verdict", "fix-then-merge", *items)["review"]
    assert review["status"] == "p1-2items"
    assert review["items"][0] == {"priority": "p2", "path": ZOOM, "line": 1, "text": "Name it: clearly"}
    assert (list(blockers(mission)), mission["status"]) == (["not-clean", "review-not-approved"], "completed")


@pytest.mark.parametrize(
    ("verdict", "code"), [("hold", "review-hold"), ("fix-then-merge", "review-not-approved")]
)
def test_an_objection_stands_across_commits_and_rebases_though_review_is_optional(repo, verdict, code):
    mission = repo.ready()
    repo.ok("review", mission, "--verdict", verdict)
    mission.commit({ZOOM: "later"})
    repo.commit({"news": ""})
    repo.ok("rebase", mission)

    refusal(repo, code, mission)
    repo.ok("merge", mission.approve())


def test_only_the_operator_lifts_the_operators_objection(repo):
    for verdict in ("merge", "hold"):
        repo.agent(verdict, f"tower review M1 --verdict {verdict}")
    mission = repo.ready()
    repo.ok("review", mission, "--verdict", "hold")
    agent_says(repo, mission, "merge")
    assert "operator" in blockers(mission)["review-hold"]

    agent_says(repo, mission.approve(), "hold")
    assert "reviewer-m1" in blockers(mission)["review-hold"]


def test_a_mission_may_demand_review_but_waives_it_only_where_that_is_allowed(repo):
    mission = repo.ready()
    repo.ok("mission", mission, "--review-policy", "required")
    refusal(repo, "no-review", mission)

    repo.configure(REQUIRE_REVIEW)
    repo.ok("mission", mission, "--review-policy", "none", "--reason", "Generated")
    refusal(repo, "review-exemption-invalid", mission)
    repo.configure("[gates]\nallow_review_exemption = true")
    repo.ok("merge", mission)


def test_the_diff_since_a_review_leaves_out_what_the_base_brought(repo):
    mission = repo.ready().approve()
    repo.commit({"news": ""})
    repo.git("merge", "main", cwd=mission.tree)
    mission.commit({TILES: "SIZE = 1\n"})

    assert [it["path"] for it in repo.ok("diff", mission, "--since-review")["files"]] == [TILES]
    assert [it["path"] for it in repo.ok("diff", mission)["files"]] == [TILES, ZOOM]


def test_a_mission_with_no_commit_can_be_held_but_not_approved(repo):
    mission = repo.opened()
    repo.refused("nothing-to-merge", "review", mission, "--verdict", "merge")
    repo.ok("review", mission, "--verdict", "hold")


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_diff_is_what_lands_when_there_are_two_merge_bases(repo, by_hand):
    first = repo.ready("src/**", {"src/one": "1", "src/kept": "k"})
    repo.commit({"news": ""})
    second = repo.opened("src/**")
    repo.git("merge", "--no-edit", first["branch"], cwd=second.tree)
    second.commit({"src/one": None, "src/two": "2"}).complete()
    repo.ok("merge", first)

    def shown():
        return {it["path"]: it["status"] for it in repo.ok("diff", second)["files"]}

    assert shown() == {"src/one": "deleted", "src/two": "added"}
    if by_hand:
        repo.git("merge", "--no-edit", second["branch"])
    repo.ok("merge", second)
    assert shown() == {"src/one": "deleted", "src/two": "added"}

    repo.ok("merge", repo.ok("revert", second)["mission"]["id"])
    assert {path.name for path in repo.path.glob("src/*") if path.is_file()} == {"one", "kept"}


def test_the_base_chooses_the_merge_drivers_whatever_branch_the_operator_is_on(repo):
    require_git(repo, 2, 43, feature="attr.tree")
    repo.git("branch", "older")
    repo.commit({".gitattributes": "*.py merge=union\n"})
    mission = repo.ready(files={TILES: "SIZE = 1\n"})
    repo.commit({TILES: "SIZE = 2\n"})
    repo.git("switch", "older")
    repo.ok("merge", mission)
