"""Asks a chat model: for text and tool calls, whole or streamed, or for JSON of a given shape."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from nowthen.errors import ModelError
from nowthen.llm.endpoint import Endpoint
from nowthen.llm.replies import Assembly, Reply
from nowthen.llm.transport import EndpointError, Json, Transport

# Both as in OpenAI's API.
Messages = Sequence[Mapping[str, Any]]
Tools = Sequence[Mapping[str, Any]]
Shape = TypeVar("Shape")

PATH = "/chat/completions"
FORMATS = ("json_schema", "json_object", None)  # With None, only the prompt asks for JSON.
REFUSALS = (400, 404, 422, 500)
MOST_OPENINGS = 200  # Braces in a reply that are tried as the start of its JSON.
_ABOUT_FORMAT = re.compile("format|schema|json|grammar|structured", re.IGNORECASE)


class ChatModel:
    """Safe to share between threads. Every failure is a ModelError.

    It never sends `tool_choice`, which Ollama lacks: to force an answer, leave the tools out.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._transport = Transport(endpoint)
        # What the server last took: a place in FORMATS, and whether a temperature.
        self._takes = 0, True

    def complete(self, messages: Messages, tools: Tools = ()) -> Reply:
        return self._complete(_body(messages, tools))

    def stream(self, messages: Messages, tools: Tools = ()) -> Iterator[str | Reply]:
        """Pieces of text as they come, and last the whole Reply."""
        assembly = Assembly()
        for event in self._transport.events(PATH, _body(messages, tools)):
            if piece := self._add(assembly, event):
                yield piece
        yield self._reply(assembly)

    def structured(self, messages: Messages, shape: type[Shape]) -> Shape:
        """`shape` is a dataclass. Describe it in the messages too: not every server takes it."""
        reply = self._in_best_way(_body(messages, ()), shape)
        if reply.cut_off:
            raise ModelError(f"The reply of {self.endpoint} was cut off at its token limit.")
        decoder, checker = json.JSONDecoder(strict=False), TypeAdapter(shape)
        for opening in list(re.finditer("{", reply.text))[:MOST_OPENINGS]:
            try:
                return checker.validate_python(decoder.raw_decode(reply.text, opening.start())[0])
            except (ValueError, RecursionError):
                continue
        raise ModelError(f"The reply of {self.endpoint} was not the JSON that was asked for.")

    def _in_best_way(self, body: Json, shape: type[object]) -> Reply:
        """Gives up each option that the server refuses. Reasoning models take no temperature."""
        place, cold = self._takes
        while True:
            options = _response_format(FORMATS[place], shape) | ({"temperature": 0} if cold else {})
            try:
                reply = self._complete(body | options)
            except EndpointError as error:
                if error.status not in REFUSALS:
                    raise
                refusal = str(error).removeprefix(str(self.endpoint))
                if cold and "temperature" in refusal:
                    cold = False
                elif FORMATS[place] and _ABOUT_FORMAT.search(refusal):
                    place += 1
                else:
                    raise
            else:
                self._takes = place, cold
                return reply

    def _complete(self, body: Json) -> Reply:
        assembly = Assembly()
        self._add(assembly, self._transport.post(PATH, body))
        return self._reply(assembly)

    def _add(self, assembly: Assembly, answer: Json) -> str:
        try:
            return assembly.add(answer)
        except ValidationError as error:
            raise EndpointError(f"{self.endpoint} did not answer with a chat reply.") from error

    def _reply(self, assembly: Assembly) -> Reply:
        reply = assembly.reply()
        if not assembly.finished:
            raise EndpointError(f"{self.endpoint} stopped before its reply was complete.")
        if not reply.text and not reply.tool_calls:
            why = ": it ran out of tokens" if reply.cut_off else ""
            raise ModelError(f"The reply of {self.endpoint} was empty{why}.")
        return reply


def _body(messages: Messages, tools: Tools) -> Json:
    return {"messages": list(messages)} | ({"tools": list(tools)} if tools else {})


def _response_format(name: str | None, shape: type[object]) -> Json:
    if name != "json_schema":
        return {"response_format": {"type": name}} if name else {}
    schema = {
        "name": shape.__name__,
        "strict": True,
        "schema": _strict(TypeAdapter(shape).json_schema()),
    }
    return {"response_format": {"type": name, "json_schema": schema}}


def _strict(schema: Any) -> Any:
    """OpenAI wants every property required, no others allowed, and no defaults."""
    if isinstance(schema, list):
        return list(map(_strict, schema))
    if not isinstance(schema, dict):
        return schema
    closed = {name: _strict(part) for name, part in schema.items() if name != "default"}
    if "properties" in closed:
        closed |= {"required": list(closed["properties"]), "additionalProperties": False}
    return closed
