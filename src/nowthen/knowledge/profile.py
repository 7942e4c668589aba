"""A short summary of what holds now, in groups, with a citation on every line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from nowthen.errors import InputError, ModelError
from nowthen.knowledge import salience
from nowthen.knowledge.salience import Ranking
from nowthen.records import Kind, Memory, Profile, ProfileLine
from nowthen.storage.schema import mentions
from nowthen.storage.summaries import GOAL_DUE
from nowthen.storage.views import View
from nowthen.workings import Workings

ESSENTIALS, ABOUT, PEOPLE, WORK = "Essentials", "About", "People", "Work and tools"
BY_KIND: dict[Kind, str] = {"preference": "Preferences", "goal": "Goals", "episodic": "Events"}
# The most lines in each group, in the order shown.
LINES = {ESSENTIALS: 12, ABOUT: 6, PEOPLE: 6, WORK: 6, "Preferences": 6, "Goals": 6, "Events": 3}
FACTS_SORTED = 900  # Only the most salient facts have their entities looked up.
LONGEST_LINE = 240


def summarise(workings: Workings, at: datetime | None, scope: str, *, prose: bool) -> Profile:
    with workings.viewing(at) as view:
        groups = _grouped(view, salience.ranked(view, scope))
        chosen = [(g, m) for g, most in LINES.items() for m in view.memories(groups[g][:most])]
    lines = [
        ProfileLine(number=n, group=group, text=_worded(m), memory_id=m.id, sources=m.sources)
        for n, (group, m) in enumerate(chosen, 1)
    ]
    sources = {source.id: source for line in lines for source in line.sources}
    profile = Profile(text=_listed(lines), lines=lines, sources=list(sources.values()))
    return _in_prose(workings, profile) if prose else profile


def _grouped(view: View, ranking: Ranking) -> dict[str, list[int]]:
    leads, kinds = ranking.leads, ranking.kinds
    essential = ranking.vital & (kinds != "goal")
    groups: dict[str, list[int]] = defaultdict(list, {ESSENTIALS: leads[essential].tolist()})
    groups |= {group: leads[~essential & (kinds == k)].tolist() for k, group in BY_KIND.items()}
    facts, types = leads[~essential & (kinds == "fact")][:FACTS_SORTED].tolist(), defaultdict(set)
    for mention in view.ledger.select(mentions, "claim", facts):
        types[mention.claim].add(mention.type)
    for lead in facts:
        working = types[lead] & {"project", "technology", "organisation"}
        groups[PEOPLE if "person" in types[lead] else WORK if working else ABOUT].append(lead)
    return groups


def _worded(memory: Memory) -> str:
    source = memory.sources[0]
    text = " ".join(memory.text.split())
    if len(text) > LONGEST_LINE:
        text = text[: LONGEST_LINE - 1] + "…"
    timed = memory.kind == "episodic" or (memory.event_from and not memory.metadata.get(GOAL_DUE))
    remarks = [
        source.speaker and f"said by {' '.join(source.speaker.split())}",
        source.role != "user" and f"written by the {source.role}",
        # "Yesterday" and "next week" mean nothing without it.
        timed and f"said {source.said_at.date()}",
        memory.conflicts_with and "in doubt",
    ]
    remarked = "; ".join(remark for remark in remarks if isinstance(remark, str))
    return f"{text} ({remarked})" if remarked else text


def _listed(lines: Sequence[ProfileLine]) -> str:
    return "\n\n".join(
        "\n".join([group, *(f"- {line.text} [{line.number}]" for line in members)])
        for group, members in groupby(lines, lambda line: line.group)
    )


def _in_prose(workings: Workings, profile: Profile) -> Profile:
    """Whatever the prose does not cite follows it as a list, so that nothing is lost."""
    adviser = workings.shared.adviser
    if adviser is None:
        raise InputError(
            'Prose needs an LLM. Open the store with llm=..., or set NOWTHEN_READER to "unsure" '
            'or "llm".'
        )
    if not profile.lines:
        return profile
    from nowthen.knowledge.prose import narrate

    try:
        sentences, rejected = narrate(adviser, profile.lines)
    except ModelError as error:
        return replace(profile, warnings=[f"The LLM wrote no prose: {error}"])
    cited = {number for sentence in sentences for number in sentence.cites}
    rest = _listed([line for line in profile.lines if line.number not in cited])
    text = "\n\n".join(filter(None, [" ".join(s.cited() for s in sentences), rest]))
    warnings = [f"Left out {rejected} of the LLM's sentences as unsupported."] if rejected else []
    return replace(profile, text=text, prose=bool(sentences), warnings=warnings)
