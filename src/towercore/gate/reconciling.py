"""Works out how a mission's work came to be in the base without a merge of its own, and records that."""

from towercore.gate.facts import Facts
from towercore.gate.landed import landed_ref
from towercore.gate.touchdown import record_merged
from towercore.git import refs
from towercore.git.run import Git
from towercore.model.mission import Mission
from towercore.workspace import rescue
from towercore.workspace.project import Project


def reconcile(project: Project, actor: str, facts: Facts, *, came_by_queue: bool) -> str:
    """Records a mission whose work is already in the base, and returns the commit that brought it."""
    assert facts.tip and facts.prospect
    git, store, mission_id = project.git, project.store, facts.mission.id
    tip = facts.tip if facts.prospect.ahead else _last_work(project, facts.mission, facts.tip)
    commit, fork = facts.base_tip, facts.mission.fork
    if refs.contains(git, facts.base_tip, tip):
        commit = _bringer(git, tip, facts.base_tip)
        fork = _start_of_fast_forward(git, facts, tip) if commit == tip else fork
        came_by_queue |= any(it.merged_commit == commit and not it.reconciled for it in store.missions.past())
    refs.keep(git, {landed_ref(mission_id): commit})
    with store.write(actor):
        store.missions.update(mission_id, fork=fork)
        record_merged(project, actor, mission_id, tip, commit, None, reconciled=True, gated=came_by_queue)
    return commit


def _last_work(project: Project, mission: Mission, tip: str) -> str:
    """Not always the tip: the branch may have caught up with the base since, and stand on somebody else's."""
    git, completed = project.git, mission.completion and mission.completion.tip
    moves = refs.moves(git, refs.branch_ref(mission.branch or ""))
    work = next((it.commit for it in moves if it.commit == completed or it.own), completed)
    if not work or not mission.fork or not refs.commit_of(git, work):
        return tip
    if not refs.contains(git, work, mission.fork):  # `tower rebase` has moved both since
        work = next((it.commit for it in reversed(moves) if refs.contains(git, it.commit, mission.fork)), tip)
    if work != tip:
        rescue.save(project, mission.id, work)
    return work


def _bringer(git: Git, tip: str, base_tip: str) -> str:
    """The commit that brought a tip into the base: a merge, or the tip itself."""
    descendants = set(git("rev-list", "--ancestry-path", f"{tip}..{base_tip}", "--").text.split())
    mainline = git("rev-list", "--first-parent", f"{tip}..{base_tip}", "--").text.split()
    first = next((commit for commit in reversed(mainline) if commit in descendants), None)
    return first if first and refs.resolve(git, f"{first}^") != tip else tip


def _start_of_fast_forward(git: Git, facts: Facts, tip: str) -> str | None:
    """Only the base's log tells. A revert from the fork would also undo what the branch took in since."""
    mission = facts.mission
    assert mission.fork
    work = {tip, mission.completion.tip} if mission.completion else {tip}
    for before, _ in refs.moves(git, refs.branch_ref(facts.base)):
        if not any(refs.contains(git, before, commit) for commit in work):
            start = refs.merge_base(git, before, tip)
            return start if start and refs.contains(git, start, mission.fork) else mission.fork
    return mission.fork
