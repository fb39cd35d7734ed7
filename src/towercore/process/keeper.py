"""A small program that runs one command and answers for its whole process tree.

    keeper.py CHANNEL_FD SECONDS contain|finish COMMAND...

It writes the command's pid on the channel, or why it could not start, and at the end `timeout` if time ran
out. `contain` ends the tree when the command exits or the channel closes, which it also does when Tower is
killed. `finish` lets the command complete whatever becomes of Tower. Locks handed to the keeper are held
until it exits, and the command never inherits them.

It starts without `site` and imports little, because every check and agent waits for it.
"""

import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # the same, less the enums, which take a quarter of the start

_PR_SET_CHILD_SUBREAPER = 36


def _adopt_orphans() -> bool:
    """On Linux, a descendant that daemonises stays our descendant."""
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def _reap(statuses: dict[int, int]) -> bool:
    """Collects the children that have ended, and says whether any is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]
    except ChildProcessError:
        return False
    return True


def _end_tree(search: bool) -> None:
    import site

    site.main()
    from towercore.process.environment import MARK
    from towercore.process.tree import end_processes

    end_processes(below=os.getpid(), mark=os.environ.get(MARK) if search else None)


def _tell(channel: int, line: object) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.write(channel, f"{line}\n".encode(errors="replace"))
    except OSError:
        pass


def _start(command: list[str]) -> int:
    for name in os.listdir("/dev/fd"):  # noqa: PTH208 (so is pathlib)
        try:
            os.set_inheritable(int(name), int(name) <= 2)
        except OSError:
            continue
    child = os.posix_spawnp(
        command[0], command, os.environ, setsid=True, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ)
    )
    # The command alone holds its input, so that whoever writes to it notices when it is gone.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return child


def main() -> int:
    channel, seconds, contain = int(sys.argv[1]), float(sys.argv[2]), sys.argv[3] == "contain"
    adopting = contain and _adopt_orphans()
    signals, ringer = os.pipe()
    os.set_blocking(ringer, False)
    signal.set_wakeup_fd(ringer)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        child = _start(sys.argv[4:])
    except OSError as error:
        _tell(channel, f"{sys.argv[4]}: {error.strerror}")
        return 127
    _tell(channel, child)

    statuses: dict[int, int] = {}
    deadline = time.monotonic() + seconds
    while (others := _reap(statuses)) and child not in statuses:
        if (left := deadline - time.monotonic()) <= 0:
            _tell(channel, "timeout")
            break
        ready = select.select([signals, channel] if contain else [signals], [], [], min(left, 3600))[0]
        asked_to_stop = signals in ready and set(os.read(signals, 256)) != {signal.SIGCHLD}
        if contain and (asked_to_stop or channel in ready):
            break

    stopped = child not in statuses
    if stopped or (contain and (others or not adopting)):
        _end_tree(search=contain and not adopting)
        _reap(statuses)
    code = -signal.SIGTERM if stopped else os.waitstatus_to_exitcode(statuses[child])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    os._exit(main())
