"""Asks a chat model: for text and tool calls, whole or streamed, or for JSON of a given shape."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from nowthen.errors import ModelError
from nowthen.llm.endpoint import Endpoint
from nowthen.llm.replies import Assembly, Reply
from nowthen.llm.transport import EndpointError, Json, Transport

Messages = Tools = Sequence[Mapping[str, Any]]  # Both as in OpenAI's API.
Shape = TypeVar("Shape", bound=BaseModel)

PATH = "/chat/completions"
FORMATS = ("json_schema", "json_object", None)  # With None, only the prompt asks for JSON.
MOST_OPENINGS = 200  # Braces in a reply that are tried as the start of its JSON.
_ABOUT_FORMAT = re.compile("format|schema|json|grammar|structured", re.IGNORECASE)


class ChatModel:
    """Safe to share between threads. Every failure is a ModelError.

    It never sends `tool_choice`, which Ollama lacks: to force an answer, leave the tools out.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._transport = Transport(endpoint)
        self._format = 0  # The first of FORMATS that the server has not refused.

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
        """The messages must describe the JSON too, since not every server takes a schema."""
        reply = self._in_best_format(_body(messages, ()), shape)
        if reply.cut_off:
            raise ModelError(f"The reply of {self.endpoint} was cut off at its token limit.")
        decoder = json.JSONDecoder(strict=False)
        for opening in list(re.finditer("{", reply.text))[:MOST_OPENINGS]:
            try:
                return shape.model_validate(decoder.raw_decode(reply.text, opening.start())[0])
            except (ValueError, RecursionError):
                continue
        raise ModelError(f"The reply of {self.endpoint} was not the JSON that was asked for.")

    def _in_best_format(self, body: Json, shape: type[BaseModel]) -> Reply:
        place = self._format
        while True:
            try:
                reply = self._complete(body | _response_format(FORMATS[place], shape))
            except EndpointError as error:
                about_format = _ABOUT_FORMAT.search(str(error).removeprefix(str(self.endpoint)))
                if not (FORMATS[place] and about_format and error.status in (400, 404, 422, 500)):
                    raise
                place += 1
            else:
                self._format = place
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


def _response_format(name: str | None, shape: type[BaseModel]) -> Json:
    if name != "json_schema":
        return {"response_format": {"type": name}} if name else {}
    schema = {"name": shape.__name__, "strict": True, "schema": _strict(shape.model_json_schema())}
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
