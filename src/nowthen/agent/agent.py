"""Agent: one conversation with one brain."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from nowthen import checking, settings
from nowthen.agent import graph
from nowthen.agent.conversation import Conversation, Said
from nowthen.agent.exchange import Exchange
from nowthen.agent.intent import read_intent
from nowthen.agent.langchain import LangChainModel
from nowthen.agent.local import LocalChooser
from nowthen.agent.remote import RemoteChooser
from nowthen.agent.turns import ToolCall, Turn
from nowthen.agent.web import Search, keyless
from nowthen.brain import Brain, workings
from nowthen.errors import InputError, ModelError, NowthenError
from nowthen.llm import Endpoint
from nowthen.llm.chat import ChatModel
from nowthen.reading import moments, screening
from nowthen.reading.moments import When

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

LONGEST_MESSAGE = 100_000


class Agent:
    """Chats over a brain, with the tools search_memory, save_memory, web_search and manage_goal.

    `model` is an `Endpoint` or a LangChain chat model; with none, no LLM is used. `web` is a
    function from a query to a list of {"title", "url", "text"}, or False for no search; the default
    sends queries to public search engines. Give an earlier `conversation` to carry on with it.
    """

    def __init__(
        self,
        brain: Brain,
        *,
        model: "Endpoint | BaseChatModel | None" = None,
        web: Search | Literal[False] | None = None,
        conversation: str | None = None,
    ) -> None:
        if not isinstance(brain, Brain):
            raise InputError(f"An agent needs a brain, from store.brain(), not {brain!r:.80}.")
        self._remote, self._web = _remote(model), _search(web)
        name = checking.optional_name(conversation, "conversation")
        self._conversation = Conversation(brain, name)
        graph.compiled()  # A missing extra shows now, and not at the first message.

    @property
    def conversation(self) -> str:
        return self._conversation.name

    def send(self, text: str, *, at: When | None = None) -> Turn:
        """One turn. `at` is when it is said. Raises ModelError if the LLM fails."""
        exchange = self._begin(text, at)
        for _ in self._run(exchange):
            pass
        return exchange.turn

    def stream(self, text: str, *, at: When | None = None) -> Iterator[str | ToolCall | Turn]:
        """Pieces of the reply as they come, each ToolCall as it ends, and last the whole Turn."""
        return self._run(self._begin(text, at))

    def _begin(self, text: str, at: When | None) -> Exchange:
        shared = workings(self._conversation.brain).shared
        typed = checking.text(text, "The message", LONGEST_MESSAGE)
        screened = screening.redact(typed)
        exchange = Exchange(
            conversation=self._conversation,
            history=self._conversation.history(),
            text=screened,
            at=shared.now() if at is None else moments.start_of(at, shared.zone, "at"),
            intent=read_intent(typed, self._conversation.brain),
            web=self._web,
        )
        exchange.turn.trace.append(exchange.intent.describe())
        if screened != typed:
            exchange.turn.warnings.append("A credential was redacted.")
        return exchange

    def _run(self, exchange: Exchange) -> Iterator[str | ToolCall | Turn]:
        try:
            yield from graph.run(exchange, self._remote or LocalChooser(exchange))
        except ModelError as error:
            done = ", ".join(call.name for call in exchange.turn.tool_calls if not call.error)
            safe = f"These had already run: {done}." if done else "No memory was changed."
            raise ModelError(f"{error} {safe}") from error
        finally:
            self._record(exchange)
        yield exchange.turn

    def _record(self, exchange: Exchange) -> None:
        turn = exchange.turn
        if exchange.intent.private:
            turn.trace.append("Neither the message nor the reply is stored.")
            return
        try:
            # The reader screens the turn again. A reply may repeat one that it dropped.
            dropped = exchange.keep(save=False).source_id is None
            if turn.reply and not (dropped and self._conversation.stored):
                self._conversation.add(Said("assistant", turn.reply, exchange.asked), exchange.at)
        except NowthenError as error:
            turn.warnings.append(f"This turn is missing from the conversation's history: {error}")


def _remote(model: "Endpoint | BaseChatModel | None") -> RemoteChooser | None:
    if model is None:
        return None
    if isinstance(model, Endpoint):
        return RemoteChooser(ChatModel(model))
    if not hasattr(model, "bind_tools"):
        raise InputError(
            f"model must be a nowthen.llm.Endpoint or a LangChain chat model, not {model!r:.80}."
        )
    return RemoteChooser(LangChainModel(model))


def _search(web: Search | Literal[False] | None) -> Search | None:
    if web is None:
        return keyless if settings.switch("NOWTHEN_WEB", default=True) else None
    if web is not False and not callable(web):
        raise InputError(f"web must be a search function, or False for none, not {web!r:.80}.")
    return web or None
