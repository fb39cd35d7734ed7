import json
import shlex

from gate_support import ZOOM, blockers
from sandbox import PROGRAM, codes

OVERREACH = [
    "merge M1",
    "mission M2 --scope .",
    "mission M2 --clear-blockers",
    "review M2 --verdict merge",
    "complete M1 --report Mine",
    "commit M1 -m Mine",
    "rebase M2",
    "base other",
    "teardown --force",
]


def test_a_worker_cannot_open_the_gate_for_itself(repo):
    repo.ready()
    repo.agent("bot", 'env -u TOWER_AGENT -u TOWER_RUN tower merge M1 --json > "$OUT/answer"')
    repo.ok("spawn", repo.plan("docs/**"), "--agent", "bot", "--wait")

    assert codes(json.loads(repo.said("answer"))) == {"not-authorized"}
    for command in OVERREACH:
        repo.refused("not-authorized", *command.split(), env={"TOWER_AGENT": "worker-m2"})
    repo.refused("not-authorized", "merge", "M1", env={"TOWER_AGENT": "nobody"})
    assert repo.landings() == 0


def test_the_code_under_test_cannot_act_as_the_operator(repo):
    repo.check(f'{shlex.join(PROGRAM)} review M1 --verdict merge --json > "$OUT/answer"; test -e {ZOOM}')
    mission = repo.ready()
    repo.ok("review", mission, "--verdict", "hold")
    repo.ok("test", mission)

    assert codes(json.loads(repo.said("answer"))) == {"not-authorized"}
    assert "review-hold" in blockers(mission)
