"""Lets the caller's own LangChain chat model stand where an endpoint would."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from nowthen.errors import ModelError
from nowthen.llm.chat import Messages, Tools
from nowthen.llm.replies import Assembly, Reply

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class LangChainModel:
    def __init__(self, model: "BaseChatModel") -> None:
        self._model = model

    def stream(self, messages: Messages, tools: Tools = ()) -> Iterator[str | Reply]:
        """Its chunks go through the same assembly as an endpoint's, which takes thinking out."""
        assembly = Assembly()
        whole: Any = None
        try:
            model = self._model.bind_tools(list(map(dict, tools))) if tools else self._model
            for chunk in model.stream(list(map(dict, messages))):
                whole = chunk if whole is None else whole + chunk
                if piece := assembly.add({"choices": [{"delta": {"content": str(chunk.text)}}]}):
                    yield piece
        except Exception as error:  # Each provider has its own.
            raise ModelError(f"{type(self._model).__name__} failed: {error!r:.300}.") from error
        calls = [
            {"id": call["id"], "function": {"name": call["name"], "arguments": call["args"]}}
            for call in ([*whole.tool_calls, *whole.invalid_tool_calls] if whole else [])
        ]
        if piece := assembly.add({"choices": [{"message": {"tool_calls": calls}}]}):
            yield piece
        reply = assembly.reply()
        if not reply.text and not reply.tool_calls:
            raise ModelError(f"The reply of {type(self._model).__name__} was empty.")
        yield reply
