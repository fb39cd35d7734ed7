"""Installs the pinned agent programs afresh, into a cache outside the repository. Runs none of them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from towercore.config.presets import PRESETS

CACHE = Path(os.environ.get("TOWER_TEST_CACHE") or Path.home() / ".cache" / "tower-test-agents")
NODE = (24, 15)


def node_folder():
    """The folder of a Node that is new enough for every agent, or None."""
    for node in (CACHE / "node" / "bin" / "node", shutil.which("node")):
        if node and Path(node).exists():
            version = subprocess.check_output([node, "--version"], text=True)
            if tuple(int(part) for part in version.lstrip("v").split(".")[:2]) >= NODE:
                return Path(node).resolve().parent
    return None


def prefix(agent):
    return CACHE / PRESETS[agent]["package"].replace("/", "+")


def program(agent):
    return prefix(agent) / "node_modules" / ".bin" / PRESETS[agent]["command"][0]


def is_installed(agent):
    return (prefix(agent) / "installed").exists()


def install_node():
    if not shutil.which("micromamba"):
        sys.exit("These tests need Node {}.{} or later on PATH, or micromamba to install it.".format(*NODE))
    shutil.rmtree(CACHE / "node", ignore_errors=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", CACHE / "node"]
    subprocess.run([*create, "--channel", "conda-forge", "nodejs=24"], check=True)


def install(agent):
    env = os.environ | {"PATH": f"{node_folder()}{os.pathsep}{os.environ['PATH']}"}
    shutil.rmtree(prefix(agent), ignore_errors=True)
    prefix(agent).mkdir(parents=True)
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", prefix(agent)]
    subprocess.run([*npm, PRESETS[agent]["package"]], env=env, check=True)
    if agent == "opencode":
        # Its install script picks a binary and tries it, so it gets no network either.
        subprocess.run(
            ["unshare", "--map-root-user", "--net", node_folder() / "node", "postinstall.mjs"],
            cwd=prefix(agent) / "node_modules" / "opencode-ai",
            env={"PATH": f"{node_folder()}:{os.defpath}", "HOME": str(prefix(agent) / "home")},
            check=True,
        )
    (prefix(agent) / "installed").touch()


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PRESETS):
        sys.exit(f"No such agent: {', '.join(sorted(unknown))}. There are: {', '.join(PRESETS)}.")
    if not node_folder():
        install_node()
    for name in sys.argv[1:] or PRESETS:
        if not is_installed(name):
            print(f"Installing {PRESETS[name]['package']}", flush=True)
            install(name)
