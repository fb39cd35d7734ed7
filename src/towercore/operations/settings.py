"""The config in force, and the mode."""

from typing import Any

from pydantic import Field

from towercore.config import layers
from towercore.model.agent import Mode, Role
from towercore.model.errors import Code, TowerError
from towercore.model.record import Record, Text
from towercore.operations.follow_up import follow_up
from towercore.operations.operation import Request, Result, operation
from towercore.operations.session import Session
from towercore.store import files


class Setting(Record):
    key: str
    value: Any
    source: str


class InForce(Result):
    settings: tuple[Setting, ...]
    files: tuple[str, ...]


class SetMode(Request):
    set: Mode | None = Field(default=None, description="Leave out to read the mode.")
    reason: Text = ""

    @classmethod
    def guarded(cls) -> list[str]:
        return ["set"]


class ModeResult(Result):
    mode: Mode


class SetTheme(Request):
    theme: str


@operation("config", changes=False)
def config(session: Session, request: Request) -> InForce:
    """Show every setting in force, and where it comes from. Agents' environment values are hidden."""
    paths = session.project.layout.configs
    values, origins = session.project.settings().model_dump(mode="json"), layers.origins(paths)
    settings = [
        Setting(
            key=key, value="(hidden)" if "env." in key else value, source=str(origins.get(key, "default"))
        )
        for key, value in layers.flattened(values)
        if key in origins or not key.startswith("agents.")
    ]
    return InForce(settings=tuple(settings), files=tuple(map(str, paths)))


@operation("mode", changes=False)
def mode(session: Session, request: SetMode) -> ModeResult:
    """Read or set how much Tower does unasked: manual, assist or auto."""
    if not request.set:
        return ModeResult(mode=session.store.mode)
    if session.actor.role is Role.LEAD:
        if not session.project.settings().mode.allow_agent_control:
            raise TowerError(Code.NOT_AUTHORIZED, "Only the operator sets the mode here.", "Ask them to.")
        if not request.reason.strip():
            raise TowerError(Code.INVALID_ARGUMENT, "A lead must give a reason.", "Say why, in `reason`.")
    with session.write() as log:
        session.store.set_value("mode", request.set)
        log("mode-set", mode=request.set, reason=request.reason)
    follow_up(session)
    return ModeResult(mode=request.set)


@operation("theme", changes=False)
def theme(session: Session, request: SetTheme) -> Result:
    """Remember the control room's theme, in the file that decides it."""
    layout = session.project.layout
    path = layers.origins(layout.configs).get("ui.theme", layout.user_config)
    files.replace(path, layers.with_setting(path, "ui", "theme", request.theme))
    return Result()
