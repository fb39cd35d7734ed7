"""What grows with history, and what does not: 100 open missions, then 2,000 finished and 200,000 events."""

import sys

from rig import TOWER, Terminal, median_of, ms, sealed_repo, show, timed

from towercore.model.mission import Completion, Status
from towercore.workspace.project import Project

FLOOR = "import click, pydantic\nclass One(pydantic.BaseModel):\n    name: str"


def measure():
    with sealed_repo(200) as repo:
        _open_missions(repo, range(1, 11))
        pairs = [
            [
                timed(command, repo.path)
                for command in ([TOWER, "status", "--json"], [sys.executable, "-c", FLOOR])
            ]
            for _ in range(21)
        ]
        ours, floor = (sorted(times)[10] for times in zip(*pairs, strict=True))
        usual = _look(repo)
        _open_missions(repo, range(11, 101))
        many = _look(repo)
        _add_history(repo)
        old = _look(repo)
    return [
        ("`status --json`, 10 missions", f"{ms(ours)}; floor {ms(floor)}; ratio {ours / floor:.2f}", "1.5"),
        *(
            (
                f"{what}: 10 open, 100 open, with history",
                f"{ms(usual[what])}, {ms(many[what])}, {ms(old[what])}",
                "flat",
            )
            for what in usual
        ),
    ]


def _open_missions(repo, numbers):
    for n in numbers:
        repo.ready(f"new{n}/**", {f"new{n}/a.py": "A = 1\n"}, title=f"Change {n}")


def _add_history(repo):
    store = Project.open(repo.path).store
    model = store.mission("M1").but(
        phase=Status.MERGED, worktree=None, torn_down=True, merged_commit=repo.base()
    )
    completion = Completion(report="It does what was asked. " * 20, tip=repo.base(), at=0)
    with store.write("operator") as log:
        for _ in range(2000):
            mission = store.missions.put(model.but(id=store.new_id("M"), completion=completion))
            for _ in range(100):
                log("mission-changed", mission.id, note=["Something that happened."])


def _look(repo):
    def start(text):
        with Terminal([TOWER], repo.path) as terminal:
            return terminal.seconds_to_show(text, terminal.started)

    commands = ("status", "status --json --open", "status --json", "preflight M5")
    return {
        "Start to missions listed": median_of(5, lambda: start("Change 10")),
        "Start to every mission judged": median_of(3, lambda: start("↑1")),
        **{f"`{it}`": median_of(5, lambda it=it: timed([TOWER, *it.split()], repo.path)) for it in commands},
    }


if __name__ == "__main__":
    show(measure())
