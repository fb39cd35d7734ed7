"""All that the operator can ask for. Keys, the palette, the key bar and help are made from this table."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message


@dataclass(frozen=True)
class Command:
    id: str
    """Also names its flow: `gate.merge` is `towertui.flows.gate.merge`."""
    keys: str
    label: str
    help: str

    @property
    def binding(self) -> Binding:
        # One without a key gets a name that no terminal sends, so that the config can still give it one.
        keys = self.keys or f"unbound:{self.id}"
        return Binding(keys, f"command('{self.id}')", self.help, show=False, id=self.id)


class Asked(Message):
    """A pane's request for a flow."""

    def __init__(self, flow: str, *arguments: object) -> None:
        super().__init__()
        self.flow, self.arguments = flow, arguments


_TABLE = (
    ("plan.new", "n", "new", "New mission"),
    ("plan.propose", "P", "plan", "Plan from a goal or a file; open the proposal"),
    ("plan.edit", "E", "edit", "Edit the mission"),
    ("mission.abandon", "d", "abandon", "Abandon the mission"),
    ("mission.complete", "C", "complete", "Complete the mission"),
    ("mission.commit", "", "commit", "Commit the changes in its worktree"),
    ("mission.pause", "p", "pause", "Pause or resume the mission"),
    ("mission.reopen", "", "reopen", "Reopen the mission"),
    ("mission.note", "", "note", "Add a note or a blocker"),
    ("mission.tasks", "", "tasks", "Tick or drop a task"),
    ("mission.teardown", "T", "teardown", "Tear down what has finished"),
    ("agent.spawn", "s", "start", "Start a worker"),
    ("agent.choose", "", "start with", "Start with another agent, by hand, or from a ref"),
    ("agent.message", "m", "message", "Send a message"),
    ("agent.broadcast", "", "message all", "Send a message to every running agent"),
    ("agent.interrupt", "x", "interrupt", "Interrupt the agent, or cancel the running check"),
    ("agent.adopt", "", "adopt", "Adopt the lost agents"),
    ("agent.mode", "A", "mode", "Choose how much Tower does unasked"),
    ("review.rework", "w", "rework", "Send the mission back to its worker"),
    ("review.start", "v", "reviewer", "Start a reviewer"),
    ("review.verdict", "V", "verdict", "Give your verdict"),
    ("gate.test", "t", "test", "Run the checks"),
    ("gate.rebase", "r", "rebase", "Rebase onto the base"),
    ("gate.merge", "M", "merge", "Merge the mission"),
    ("gate.land", "L", "land all", "Land the whole ready queue"),
    ("gate.revert", "", "revert", "Revert the merged mission"),
    ("gate.base", "", "base", "Change the base branch"),
    ("records.finding", "F", "finding", "File a finding"),
    ("records.batches", "", "batches", "Batches: create, close or abandon one"),
    ("records.leases", "", "leases", "Leases: acquire or release one"),
    ("records.imports", "", "imports", "Imports of dsh-tower or Kimi Code state"),
    ("upkeep.doctor", "", "doctor", "Run the doctor"),
    ("upkeep.settings", "", "settings", "Show the settings in force"),
    ("upkeep.restore", "", "restore", "Restore damaged state from its backup"),
    ("outside.config", "comma", "config", "Edit the config"),
    ("outside.editor", "e", "editor", "Open the worktree in $EDITOR"),
    ("outside.shell", "o", "shell", "Open a shell in the worktree"),
    ("look.next", "space", "next", "Go to the next thing that needs you"),
    ("look.help", "question_mark", "help", "Help"),
)
COMMANDS = {row[0]: Command(*row) for row in _TABLE}
PANES = ("missions", "roster", "inbox", "gate", "diff", "review", "tail", "findings", "log")
BINDINGS = [
    *(command.binding for command in COMMANDS.values()),
    *(
        Binding(str(number), f"pane('{name}')", name.capitalize(), show=False, id=f"pane.{name}")
        for number, name in enumerate(PANES, 1)
    ),
    Binding("plus", "zoom", "Zoom the pane", show=False, id="room.zoom"),
    Binding("escape", "back", "Back", show=False, id="room.back"),
    Binding("q", "app.quit", "Quit; agents and merges go on", show=False, id="room.quit"),
]
