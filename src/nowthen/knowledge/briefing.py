"""The few memories to put in a system prompt before anything has been asked."""

from dataclasses import replace
from datetime import datetime

from nowthen.knowledge import salience
from nowthen.recall import prompt
from nowthen.records import Briefing
from nowthen.workings import Workings

LEAD = "These hold now, the most relevant first. Use them only where they help."


def brief(
    workings: Workings, topic: str | None, limit: int, at: datetime | None, scope: str
) -> Briefing:
    with workings.viewing(at) as view:
        ranking = salience.ranked(view, scope, topic)
        best = {
            lead: {name: part.item(place) for name, part in ranking.parts.items()}
            for place, lead in enumerate(ranking.leads[:limit].tolist())
        }
        found = view.hits({lead: sum(parts.values()) for lead, parts in best.items()})
    hits = [replace(hit, parts=best[lead]) for lead, hit in found.items()]
    return Briefing(hits=hits, prompt=prompt.block(LEAD, hits) if hits else "")
