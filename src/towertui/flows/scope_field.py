"""A scope as it is typed: globs on one line, completed from the tracked files and counted."""

import re
from collections.abc import Sequence

from textual.content import Content
from textual.suggester import Suggester

from towercore.git import changes
from towercore.model.errors import Code, TowerError
from towercore.model.file_index import FileIndex
from towercore.model.scope import normalise
from towercore.model.text import counted, one_line
from towercore.operations.session import Session
from towertui.dialogs.fields import Field
from towertui.widgets.literal import literal_line
from towertui.widgets.looks import MUTED, WARNING

# Globs part at spaces and commas, but not inside braces or quotes.
_GLOB = re.compile(r'"([^"]*)"|((?:\{[^{}]*\}|[^\s,"])+)')


def globs_in(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _GLOB.findall(text)]


def as_typed(globs: Sequence[str]) -> str:
    return " ".join(glob if globs_in(glob) == [glob] else f'"{glob}"' for glob in globs)


class ScopeField(Suggester):
    def __init__(self, session: Session) -> None:
        """Reads Git, so make it in a thread."""
        super().__init__(use_cache=False, case_sensitive=True)
        project = session.project
        self._index = FileIndex(changes.tracked_files(project.git, project.base_tip()), project.ignores_case)

    def field(self, globs: Sequence[str] = ()) -> Field:
        return Field(
            "scope", "Scope", as_typed(globs), "src/auth/** tests/test_auth.py   → completes", suggester=self
        )

    async def get_suggestion(self, value: str) -> str | None:
        typed = value.rpartition(" ")[2].removeprefix("!")
        found = self._index.complete(typed)
        return (
            value + found[len(typed) :] if found and " " not in found and one_line(found) == found else None
        )

    def normalised(self, text: str) -> list[str]:
        try:
            return [*map(normalise, globs_in(text))]
        except ValueError as error:
            raise TowerError(Code.INVALID_ARGUMENT, str(error)) from None

    def matches(self, text: str) -> Content:
        def count(glob: str) -> Content:
            files = self._index.count([glob.removeprefix("!")])
            return literal_line(f"{glob} ") + Content.styled(
                counted(files, "file"), MUTED if files else WARNING
            )

        return Content.styled(" · ", MUTED).join([*map(count, self.normalised(text))])
