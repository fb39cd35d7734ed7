"""The `command` protocol: one run of any program is one turn."""

import asyncio
import codecs
import tempfile

from towercore.agents.failures import died
from towercore.agents.turn import Host, Outcome, Turn
from towercore.model import limits
from towercore.process.kept import Kept

_LAST_WORDS_LINES = 12
_CHUNK_BYTES = 64 * limits.KIB
_PROMPT_SECONDS = 0.3
"""How long an unfinished line is held back, in case the rest follows."""


class CommandDriver:
    def __init__(self, turn: Turn, host: Host) -> None:
        self._turn, self._host = turn, host
        self._kept: Kept | None = None
        self._recent = ""

    async def run(self) -> Outcome:
        turn = self._turn
        # A file, so that a program which never reads its input cannot block us.
        with tempfile.TemporaryFile() as prompt:
            prompt.write(turn.prompt.encode())
            prompt.seek(0)
            self._kept = kept = Kept(turn.command, cwd=turn.cwd, env=turn.env, stdin=prompt)
        self._host.started(kept.pid)
        self._host.prompted(None)

        output = asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(output)
        await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, kept.keeper.stdout)
        await self._relay(output)
        code = (await asyncio.to_thread(kept.wait)).exit_code

        last_words = "\n".join(self._recent.strip().split("\n")[-_LAST_WORDS_LINES:])
        return died(code, last_words, turn) if code else Outcome(last_words=last_words)

    async def steer(self, text: str) -> bool:
        return False

    def stop(self) -> None:
        if self._kept:
            self._kept.stop()

    async def _relay(self, output: asyncio.StreamReader) -> None:
        decode, held = codecs.getincrementaldecoder("utf-8")("replace").decode, ""
        while not output.at_eof():
            try:
                async with asyncio.timeout(_PROMPT_SECONDS if held else None):
                    held += decode(await output.read(_CHUNK_BYTES), output.at_eof())
                overdue = output.at_eof() or len(held) > 4 * _CHUNK_BYTES
            except TimeoutError:
                overdue = True
            if overdue and held and not held.endswith("\n"):
                held += "\n"
            lines, newline, held = held.rpartition("\n")
            if newline:
                self._host.record({"kind": "output", "text": lines})
                self._recent = f"{self._recent}{lines}\n"[-2 * limits.KIB :]
            await asyncio.sleep(0)  # a program that never pauses must not keep an interrupt waiting
