"""The four tools. None takes a brain, and arguments that a tool does not declare are ignored."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel, Field, ValidationError

from nowthen.agent import web, wording
from nowthen.agent.conversation import LABEL
from nowthen.agent.exchange import Exchange, GoalReport, Request, Value
from nowthen.agent.intent import GoalAction
from nowthen.errors import InputError
from nowthen.reading import screening
from nowthen.records import Recall, Trace
from nowthen.words import terms

OVERVIEW = 8  # Memories that answer "What do you know about me?"
_ABOUT_MEMORY_ITSELF = "know known remember recall told tell user everything anything all far "
_ABOUT_MEMORY_ITSELF += "actually really already memory stored saved things myself list show"


class Tool(BaseModel, ABC):
    """The fields are the arguments, and the docstring is what the model reads."""

    name: ClassVar[str]

    @property
    def writes(self) -> bool:
        return False

    @abstractmethod
    def run(self, exchange: Exchange) -> tuple[Value, str]:
        """The result, and its text for the model."""


class SearchMemory(Tool):
    """Look up what the user has said before about themselves, their people, things or projects.
    Not for general knowledge."""

    name = "search_memory"
    query: str = Field(description="One whole question in the user's voice: 'Where do I live?'")

    def run(self, exchange: Exchange) -> tuple[Value, str]:
        recall = exchange.brain.recall(self.query, at=exchange.at)
        asked = set(terms(self.query))
        if asked and asked <= set(terms(_ABOUT_MEMORY_ITSELF)):
            recall = self._overview(exchange) or recall
        exchange.turn.recalls.append(recall)
        return recall, recall.prompt

    def _overview(self, exchange: Exchange) -> Recall | None:
        briefing = exchange.brain.briefing(limit=OVERVIEW, at=exchange.at)
        note = "The question has no topic, so the most important memories answer it."
        trace = Trace(question=self.query, time="now", notes=[note], prompt=briefing.prompt)
        found = Recall(status="found", hits=briefing.hits, prompt=briefing.prompt, trace=trace)
        return found if briefing.hits else None


class SaveMemory(Tool):
    """Save the user's latest message, in their own words, when it gives or changes a lasting fact,
    preference or event of their life or work. Not for goals, questions, what-ifs or small talk."""

    name = "save_memory"

    @property
    def writes(self) -> bool:
        return True

    def run(self, exchange: Exchange) -> tuple[Value, str]:
        write = exchange.keep(save=True)
        return write, wording.as_data(wording.saved(write))


class WebSearch(Tool):
    """Search the web for what changes: news, weather, prices, releases. The query leaves this
    machine. If it depends on a fact about the user, get that from search_memory first."""

    name = "web_search"
    query: str = Field(min_length=1, max_length=500, description="With no needless private detail.")

    def run(self, exchange: Exchange) -> tuple[Value, str]:
        if exchange.web is None:
            raise InputError("Web search is switched off.")
        found = web.pages(exchange.web(screening.redact(self.query)))
        return found, web.block(found)


class ManageGoal(Tool):
    """Add, list, update, complete or abandon the user's goals. If it is unclear which goal they
    mean, ask them and do not call this."""

    name = "manage_goal"
    action: GoalAction
    goal: str | None = Field(None, description="A new goal's text, or an open one's id or words.")
    text: str | None = Field(None, description="For update: the goal's new wording.")
    due: str | None = Field(None, description="For add or update: the deadline, as YYYY-MM-DD.")
    note: str | None = Field(None, description="Progress, or why it is closed.")

    @property
    def writes(self) -> bool:
        return self.action != "list"

    def run(self, exchange: Exchange) -> tuple[Value, str]:
        report = self._report(exchange)
        return report, wording.as_data(wording.goals(report, ids=True))

    def _report(self, exchange: Exchange) -> GoalReport:
        goals, due, note = exchange.brain.goals, self.due or None, self.note or None
        origin: dict[str, Any] = {
            "at": exchange.at,
            "source": LABEL,
            "conversation": exchange.conversation.name,
        }
        if self.action == "list":
            return GoalReport("list", goals.list())
        if not self.goal:
            raise InputError(f"Say which goal to {self.action}, in `goal`.")
        if self.action == "add":
            return GoalReport("add", [goals.add(self.goal, due=due, **origin)])
        if self.action == "update":
            change = goals.update(self.goal, self.text or None, due=due, note=note, **origin)
        else:
            close = goals.complete if self.action == "complete" else goals.abandon
            change = close(self.goal, note=note, **origin)
        if change.goal is None:
            return GoalReport("ambiguous", change.candidates)
        only_noted = self.action == "update" and not (self.text or due)
        return GoalReport("note" if only_noted else self.action, [change.goal])


TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (SearchMemory, SaveMemory, WebSearch, ManageGoal)
}


def parse(request: Request) -> Tool:
    if request.name not in TOOLS:
        raise InputError(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    if request.problem:
        raise InputError(request.problem)
    try:
        return TOOLS[request.name].model_validate(request.arguments)
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"Bad arguments. {'; '.join(faults)}.") from error


def specifications(*, with_web: bool) -> list[dict[str, Any]]:
    """As OpenAI's API and LangChain both take them."""
    offered = (tool for tool in TOOLS.values() if with_web or tool is not WebSearch)
    return [{"type": "function", "function": _function(tool)} for tool in offered]


def _function(tool: type[Tool]) -> dict[str, Any]:
    schema = tool.model_json_schema()
    # Every argument is a string. Some servers cannot read pydantic's unions with null.
    properties = {
        name: {"type": "string"}
        | {key: part[key] for key in ("description", "enum") if key in part}
        for name, part in schema["properties"].items()
    }
    return {
        "name": tool.name,
        "description": " ".join(schema["description"].split()),
        "parameters": {
            "type": "object",
            "properties": properties,
            "required": schema.get("required", []),
            "additionalProperties": False,
        },
    }
