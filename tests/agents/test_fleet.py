"""From a goal to landed work, with Claude and Codex in every role."""

from agents.crew import Agent, until

PLAN = [
    {"title": "Add zoom levels", "scope": ["src/maps/**"], "agent": "claude"},
    {"title": "Add a detour", "scope": ["src/routes/**"], "agent": "codex"},
]
OBJECTION = {"priority": "p1", "path": "src/maps/zoom.py", "line": 1, "text": "Eighteen, not eighty"}


def delivers(program, agent, path, content):
    return [
        agent.writes(program, path, content),
        program.tower("commit", message=f"Write {path}"),
        program.tower("complete", report="It is written."),
        "Done.",
    ]


def test_a_goal_is_planned_built_objected_to_reworked_and_landed(repo, model, hire):
    claude, codex = hire("claude"), hire("codex")
    repo.configure('[spawn]\nplanner = "claude"\nreviewer = "codex"\n[review]\nrequire_review = true')
    repo.check("test -f README.md")
    first, second = Agent(repo, "worker-m1"), Agent(repo, "worker-m2")
    unscoped = claude.tower("propose", missions=[{"title": "Do it all"}])
    planning = model.on("Zoom and detours", play=[unscoped, claude.tower("propose", missions=PLAN), "There."])
    model.on("You are worker-m1", play=delivers(claude, first, "src/maps/zoom.py", "LEVELS = 80\n"))
    model.on("You are worker-m2", play=delivers(codex, second, "src/routes/detour.py", "MILES = 3\n"))
    model.on(OBJECTION["text"], play=delivers(claude, first, "src/maps/zoom.py", "LEVELS = 18\n"))
    approves = [codex.tower("review", verdict="merge"), "Approved."]
    objects = [codex.tower("review", verdict="fix-then-merge", items=[OBJECTION]), "Not yet."]
    model.on("You are reviewer-m1", play=objects)
    model.on("You are reviewer-m1", OBJECTION["text"], play=approves)
    model.on("You are reviewer-m2", play=approves)

    planner = Agent(repo, repo.ok("plan", "--goal", "Zoom and detours")["agent"]["name"])
    planner.becomes("idle", "retired")
    assert "plan-invalid" in planning.results[0]
    assert not repo.ok("status")["missions"]
    assert len(repo.ok("plan", "--approve")["missions"]) == 2

    run = repo.start("run")
    until(lambda: run.poll() is not None or "waiting" in map(repo.agent_state, ("worker-m1", "worker-m2")))
    assert run.poll() == 0, first.story() + second.story()
    run.stdout.close()
    verdicts = sorted((it["mission_id"], it["seq"], it["verdict"]) for it in repo.events("reviewed"))
    assert [verdict for *_, verdict in verdicts] == ["fix-then-merge", "merge", "merge"]
    assert repo.landings() == 0

    repo.ok("merge", "--all")
    assert repo.git("show", "main:src/maps/zoom.py", "main:src/routes/detour.py") == "LEVELS = 18\nMILES = 3"
