"""Testing, rebasing and landing."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from towercore.autopilot.decide import ready
from towercore.gate.facts import Facts
from towercore.git import refs
from towercore.model.text import counted, listing
from towercore.operations import landing, rebasing, reverting, setup
from towercore.operations.session import Session
from towertui.dialogs.confirm import Confirm
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form
from towertui.room import Room
from towertui.scene import Inapplicable, Scene
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import GOOD, MUTED, STRONG, WARNING

_MOST_COMMITS = 50


def _evidence(facts: Facts) -> Iterator[Content]:
    if facts.already_in_base:
        yield Content.styled("✓ its work is in the base already", GOOD)
    elif facts.receipt:
        ran = (check for check in facts.receipt.checks if not check.skipped)
        yield from (literal_line(f"✓ {check.name} {check.summary}", GOOD) for check in ran)
    elif facts.passed_in_queue:
        yield Content.styled("✓ passed in the queue", GOOD)
    elif facts.needed_checks:
        yield literal_line(f"◌ {listing(sorted(facts.needed_checks))} will run first", WARNING)
    else:
        yield Content.styled("! no check covers it", WARNING)
    if facts.approved and facts.review:
        yield literal_line(f"✓ approved by {facts.review.reviewer}", GOOD)
    else:
        yield Content.styled("· not reviewed", MUTED)


def _manifest(session: Session, queue: Sequence[Facts]) -> Content:
    blocks = []
    for facts in queue:
        since = facts.prospect and facts.prospect.since
        commits = refs.commits(session.project.git, facts.tip or "", facts.base_tip, since or facts.base_tip)
        lines = [literal_line(f"{facts.mission.id} {facts.mission.title}", STRONG)]
        if (earlier := len(commits) - _MOST_COMMITS) > 0:
            lines.append(Content.styled(f"  {counted(earlier, 'earlier commit')}", MUTED))
        for commit in commits[-_MOST_COMMITS:]:
            lines.append(Content.styled(f"  {commit.id[:7]} ", MUTED) + literal_line(commit.subject))
        blocks.append(Content("\n").join([*lines, Content("  ") + Content("   ").join([*_evidence(facts)])]))
    return Content("\n\n").join(blocks)


async def _land(room: Room, queue: Sequence[Facts]) -> None:
    """Merges the commits that were shown, and no others."""
    tips = {facts.mission.id: facts.tip for facts in queue}
    manifest = await room.errands.read(lambda session: _manifest(session, queue))
    if await Confirm(f"Merge {listing(tips)} into {queue[0].base}?", manifest, "Merge").over(room):
        await room.errands.job(landing.merge, missions=list(tips), expect=tips)
        room.tell(f"{listing(tips)} landed on {queue[0].base}.")
    else:  # Enter sends a form, and here it cancels
        room.tell("Nothing was merged.")


async def merge(room: Room, scene: Scene) -> None:
    mission = scene.require_branch().mission
    board = await room.read_afresh(mission.id)
    if board.problem:
        raise board.problem
    row = Scene(board, mission.id).require_open()
    if row.ruling.blockers or not row.facts:
        await room.deck.open("gate")
        raise Inapplicable(f"{mission.id} cannot land: {listing(it.code for it in row.ruling.blockers)}.")
    await _land(room, [row.facts])


async def land(room: Room, scene: Scene) -> None:
    board = await room.read_afresh(
        *(row.mission.id for row in scene.board.rows if row.mission.phase == "completed")
    )
    if not (queue := ready(board.rows)):
        raise board.problem or Inapplicable("No mission is ready to land.")
    await _land(room, queue)


async def test(room: Room, scene: Scene) -> None:
    mission = scene.require_branch().mission
    await room.deck.open("gate", focus=False)
    await room.errands.job(landing.test, mission=mission.id)
    room.tell(f"{mission.id} passes its checks.")


async def rebase(room: Room, scene: Scene) -> None:
    row, base = scene.require_branch(), scene.board.base
    mission, prospect = row.mission, row.facts and row.facts.prospect
    if prospect and not (prospect.behind or prospect.rewritten):
        raise Inapplicable(f"{mission.id} is on top of {base} already.")
    body = f"{mission.title}\n\nIts old tip is saved, and an approval carries over."
    if await Confirm(f"Rebase {mission.id} onto {base}?", body, "Rebase").over(room):
        answer = await room.errands.job(rebasing.rebase, mission=mission.id)
        room.tell(f"{mission.id} is at {answer['tip'][:7]}.")


async def revert(room: Room, scene: Scene) -> None:
    if not (mission := scene.require_row().mission).merged_commit:
        raise Inapplicable(f"{mission.id} has not been merged.")
    body = f"{mission.title}\n\nThis makes a mission that undoes it, which you then merge like any other."
    if await Confirm(f"Revert {mission.id}?", body, "Revert").over(room):
        answer = await room.errands.job(reverting.revert, mission=mission.id)
        await room.choose_new(answer["mission"]["id"])


async def base(room: Room, scene: Scene) -> None:
    field = Field("branch", "Branch", scene.board.base, required=True)
    await Form(
        room, "Where missions land", "Change", [field], lambda it: room.errands.ask(setup.base, **it)
    ).ask()
