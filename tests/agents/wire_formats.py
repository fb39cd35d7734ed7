"""The four model APIs that the agents speak: how to read a request, and how to stream a reply."""

import json
import uuid
from dataclasses import dataclass

TOKENS_IN, TOKENS_OUT = 1000, 100


@dataclass
class Call:
    """A tool call, under the name that the agent gives the tool. Codex takes text for `arguments`."""

    name: str
    arguments: dict | str


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _text(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content or ""


class Messages:
    """Claude."""

    @staticmethod
    def heard(request):
        for message in request["messages"]:
            content = message["content"]
            for part in [{"text": content}] if isinstance(content, str) else content:
                if part.get("type") == "tool_result":
                    yield "result", _text(part.get("content"))
                elif message["role"] != "assistant":
                    yield "user", part.get("text", "")

    @staticmethod
    def events(reply):
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": _id("toolu"), "name": reply.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
        message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        stop = {"stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn"}
        yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}


class Responses:
    """Codex."""

    @staticmethod
    def heard(request):
        for item in request["input"]:
            if item.get("type", "").endswith("_output"):
                yield "result", _text(item.get("output"))
            elif item.get("role") == "user":
                yield "user", _text(item["content"])

    @staticmethod
    def events(reply):
        response = {"id": _id("resp")}
        yield {"type": "response.created", "response": response}
        if not isinstance(reply, Call):
            item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": []}
            yield {"type": "response.output_item.added", "item": item}
            yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": reply}
            item = item | {"content": [{"type": "output_text", "text": reply}]}
        else:
            item = {"type": "custom_tool_call", "call_id": _id("call"), "name": reply.name}
            item["input"] = reply.arguments
        yield {"type": "response.output_item.done", "item": item}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
        yield {"type": "response.completed", "response": response | {"usage": usage}}


class ChatCompletions:
    """opencode, Kimi and Qwen."""

    @staticmethod
    def heard(request):
        for message in request["messages"]:
            if message["role"] in ("tool", "user"):
                yield "result" if message["role"] == "tool" else "user", _text(message["content"])

    @staticmethod
    def events(reply):
        delta, reason = {"content": reply}, "stop"
        if isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        chunk = {"id": _id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "m"}
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
        usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
        yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}
        yield "[DONE]"


class GenerateContent:
    """Gemini."""

    @staticmethod
    def heard(request):
        for content in request["contents"]:
            for part in content["parts"]:
                if "functionResponse" in part:
                    yield "result", "\n".join(map(str, part["functionResponse"]["response"].values()))
                elif content["role"] == "user":
                    yield "user", part.get("text", "")

    @staticmethod
    def events(reply):
        part = {"text": reply}
        if isinstance(reply, Call):
            part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
        yield {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT},
        }


BY_PATH = {
    "/messages": Messages,
    "/responses": Responses,
    "/chat/completions": ChatCompletions,
    ":streamGenerateContent": GenerateContent,
}


def server_sent(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
