"""A small Git repository that no configuration of the machine can reach."""

import os

from towercore.git.changes import changes
from towercore.git.run import AS_TOWER, Git


class ScratchRepository:
    def __init__(self, folder, *init_options):
        self.root = folder / "repository"
        self.root.mkdir()
        self.git = _SealedGit(self.root, home=folder)
        self.git("init", "-q", "-b", "main", *init_options)
        self.commit({})

    def commit(self, files, message="Change"):
        """`files` maps each path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(os.fsencode(content))
        self.git("add", "-A")
        return self.commit_index(message)

    def commit_index(self, message="Change"):
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").text

    def changes(self, old="HEAD~", new="HEAD"):
        return changes(self.git, old, new)


class _SealedGit(Git):
    def __init__(self, directory, home):
        super().__init__(directory)
        self._env = {"PATH": os.environ["PATH"], "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1", **AS_TOWER}


def numbered(count, word="line"):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))
