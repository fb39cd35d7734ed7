"""A glance at the state, for what cannot wait for pydantic: completion, and the first frame."""

from contextlib import suppress
from pathlib import Path

from towercore.config import documents
from towercore.git.repository import common_dir
from towercore.model.errors import Code, TowerError
from towercore.store.database import Database
from towercore.store.layout import Layout


def theme(layout: Layout) -> str:
    chosen = ""
    for path in layout.configs:
        with suppress(TowerError, KeyError, TypeError):
            chosen = str(documents.read(path, Code.CONFIG_INVALID)["ui"]["theme"])
    return chosen


def missions(directory: Path, *, finished: int = 0) -> list[tuple[str, str]]:
    """Ids and titles of those open, then of the latest `finished`. Any trouble gives none."""
    select = "SELECT key, json_extract(doc, '$.title') FROM records WHERE kind = 'mission' AND live = ?"
    try:
        layout = Layout(common_dir(directory))
        database = Database(layout.database, layout.lock("migration"))
        rows = database.query(f"{select} ORDER BY rowid", [True])
        rows += database.query(f"{select} ORDER BY rowid DESC LIMIT ?", [False, finished])
    except TowerError:  # a full reading will report it
        return []
    database.close()
    return rows
