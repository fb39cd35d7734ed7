"""Answering what is in the inbox."""

from functools import partial

from towercore.model.message import Message
from towercore.operations import mail
from towertui.dialogs.fields import Field
from towertui.dialogs.form import Form
from towertui.dialogs.menu import Menu, Option
from towertui.flows.agent import write_to
from towertui.room import Room
from towertui.scene import Inapplicable, Scene


async def answer(room: Room, scene: Scene, message: Message, choice: str) -> None:
    give = partial(room.errands.ask, mail.answer, id=message.id, answer=choice)
    if not message.awaits_answer:
        if choice != "deny":
            raise Inapplicable("This is not a request. Enter replies to it.")
        await room.errands.ask(mail.dismiss, ids=[message.id])
    elif choice != "always":
        await give()
    elif not message.prefix:
        raise Inapplicable("Only a simple command can be allowed always.")
    else:
        field = Field("prefix", "Prefix", message.prefix, required=True)
        await Form(room, "Always allow commands that start so", "Allow", [field], lambda it: give(**it)).ask()


async def reply(room: Room, scene: Scene, message: Message) -> None:
    board = scene.board
    sender = next((agent for agent in board.agents if agent.name == message.sender), None)
    if message.awaits_answer:
        options = [Option("allow", "Allow once"), Option("deny", "Deny")]
        options += [Option("always", "Allow always", message.prefix)] if message.prefix else []
        if choice := await Menu(f"{message.sender} {message.body}", options).over(room):
            await answer(room, scene, message, choice)
    elif board.proposal and message.kind == "notice" and message.sender == board.proposal.author:
        room.perform("plan.propose")
    elif sender or message.sender == "lead":
        await write_to(room, message.sender, running=bool(sender and sender.running))
    else:
        await room.errands.ask(mail.dismiss, ids=[message.id])
        if message.mission_id:
            await room.action_pane("gate")
