"""A glance at the open missions, for what cannot wait for pydantic: completion, and the first frame."""

from pathlib import Path

from towercore.git.repository import common_dir
from towercore.model.errors import TowerError
from towercore.store.database import Database
from towercore.store.layout import Layout


def open_missions(directory: Path) -> list[tuple[str, str]]:
    """Ids and titles. Any trouble gives none: a full reading will report it."""
    try:
        layout = Layout(common_dir(directory))
        database = Database(layout.database, layout.lock("migration"))
        rows = database.query(
            "SELECT key, json_extract(doc, '$.title') FROM records "
            "WHERE kind = 'mission' AND live = 1 ORDER BY rowid"
        )
    except TowerError:
        return []
    database.close()
    return rows
