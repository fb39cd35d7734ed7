"""The agent's process, as asyncio streams."""

import asyncio
import subprocess

from towercore.agents.turn import Turn
from towercore.model import limits
from towercore.process.kept import Kept

_STDERR_BYTES = 2 * limits.KIB
_EXIT_SECONDS = 0.5


class _Tail(asyncio.Protocol):
    """Drains a pipe, so that the writer never blocks, and keeps the end."""

    kept = b""

    def data_received(self, data: bytes) -> None:
        self.kept = (self.kept + data)[-_STDERR_BYTES:]


class Program:
    """Starts at once. Raises `OSError` if the program cannot be run."""

    def __init__(self, turn: Turn) -> None:
        pipe = subprocess.PIPE
        self._kept = Kept(turn.command, cwd=turn.cwd, env=turn.env, stdin=pipe, stdout=pipe, stderr=pipe)
        self.pid = self._kept.pid
        self._errors = _Tail()
        self._input: asyncio.WriteTransport | None = None
        self._outputs: list[asyncio.ReadTransport] = []
        self._exit = asyncio.create_task(asyncio.to_thread(self._kept.wait))

    async def streams(self) -> tuple[asyncio.StreamWriter, asyncio.StreamReader]:
        loop, keeper, reader = asyncio.get_running_loop(), self._kept.keeper, asyncio.StreamReader()
        self._outputs = [
            (await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), keeper.stdout))[0],
            (await loop.connect_read_pipe(lambda: self._errors, keeper.stderr))[0],
        ]
        self._input, flow = await loop.connect_write_pipe(asyncio.streams.FlowControlMixin, keeper.stdin)
        return asyncio.StreamWriter(self._input, flow, None, loop), reader

    @property
    def last_errors(self) -> str:
        return self._errors.kept.decode(errors="replace").strip()

    async def end(self) -> int:
        """Gives it a moment to save its conversation, then ends its whole tree. Returns its exit code."""
        if self._input:
            self._input.close()
            await asyncio.wait([self._exit], timeout=_EXIT_SECONDS)
        self._kept.stop()
        ending = await self._exit
        for output in self._outputs:
            output.close()
        return ending.exit_code
