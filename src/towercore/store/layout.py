"""Where everything lives under `<git-common-dir>/tower`."""

import os
from pathlib import Path


def xdg(variable: str, fallback: str) -> Path:
    chosen = Path(os.environ.get(variable, ""))
    return (chosen if chosen.is_absolute() else Path.home() / fallback) / "tower"


class Layout:
    def __init__(self, common_dir: Path) -> None:
        self.root = root = common_dir / "tower"
        self.database = root / "state.db"
        self.backup = root / "backup.db"
        self.activity = root / "activity.jsonl"
        self.board = root / "MISSIONS.md"
        self.pulse = root / "pulse"
        """Rewritten after every commit to the database, for those who watch."""
        self.config = root / "config.toml"
        self.user_config = xdg("XDG_CONFIG_HOME", ".config") / "config.toml"
        self.configs = (self.user_config, self.config)
        self.briefings = root / "briefings"
        self.transcripts = root / "transcripts"
        self.attachments = root / "attachments"
        self.logs = root / "logs"
        self.errors = root / "logs" / "errors.log"
        self.reports = root / "reports"
        self.imports = root / "imports"
        self.submodules = root / "submodules"
        self.run = root / "run"
        """Locks, doorbells and shims: nothing here needs to outlast its processes."""

    @property
    def initialised(self) -> bool:
        return self.database.exists() or self.backup.exists()

    def lock(self, name: str) -> Path:
        return self.run / "locks" / name

    def agent_lock(self, name: str) -> Path:
        return self.lock(f"agent-{name}")

    def doorbell(self, name: str) -> Path:
        return self.run / "doorbells" / name

    def transcript(self, name: str) -> Path:
        return self.transcripts / f"{name}.jsonl"
