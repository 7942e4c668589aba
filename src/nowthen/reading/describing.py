"""Works out the rest of a claim once its words are chosen: kind, time, entities, importance."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nowthen.claims import Claim, Entry, Reading, Span
from nowthen.models.encoder import Floats, once, quantised
from nowthen.models.message import Analysis, message_model
from nowthen.reading import effect, entities
from nowthen.reading.language import is_english
from nowthen.reading.splitting import with_subject
from nowthen.records import Kind
from nowthen.words import BLANK

LONGEST_ANALYSED = 1200  # Characters of a keyed text, which is never split.
USUAL_IMPORTANCE: dict[Kind, float] = {
    "fact": 0.6,
    "preference": 0.55,
    "goal": 0.7,
    "episodic": 0.3,
}
# A claim whose slot is close to one of these questions matters for good.
VITAL_QUESTIONS = (
    "What is my name?",
    "What am I allergic to?",
    "What is my child allergic to?",
    "What medical conditions do I have?",
    "What medication do I take?",
    "What is my blood type?",
    "When is my birthday?",
    "What are my children called?",
    "Who is my partner?",
    "What are my pronouns?",
)
VITAL_FROM, VITAL_AT = 0.45, 0.65


@dataclass(frozen=True, slots=True)
class Draft:
    """A span of a reading that will be a claim. A reader may settle its kind."""

    reading: Reading
    span: Span
    subject: str | None = None
    confidence: float = 0.8
    kind: Kind | None = None


def describe(drafts: Sequence[Draft], analysed: dict[str, Analysis] | None = None) -> None:
    """Adds each draft to its reading's entries. `analysed` spares a second look at a text."""
    worded = [with_subject(d.subject, d.reading.text[slice(*d.span)]) for d in drafts]
    analysed = dict(analysed or {})
    unseen = list({text[:LONGEST_ANALYSED]: None for _, text in worded if text not in analysed})
    if unseen:
        analysed.update(zip(unseen, message_model().analyse(unseen), strict=True))
    for draft, (subject, text) in zip(drafts, worded, strict=True):
        claim = _claim(
            draft, subject, text, analysed.get(text) or analysed[text[:LONGEST_ANALYSED]]
        )
        turn = next((e for e in draft.reading.entries if e.turn and e.text == text), None)
        if turn and turn.claim is None:
            turn.claim = claim
        else:
            draft.reading.entries.append(Entry(span=draft.span, text=text, turn=False, claim=claim))


def _claim(draft: Draft, subject: str | None, text: str, analysis: Analysis) -> Claim:
    reading, message = draft.reading, draft.reading.message
    english = is_english(analysis.text)
    kind = message.kind or draft.kind or (_kind(analysis, note=message.note) if english else "fact")
    timing = effect.timing(analysis.text, reading.said_at, episodic=kind == "episodic")
    if kind == "goal" or message.ends:
        timing = effect.Timing(reading.said_at, reading.said_at, timing.event)
    named, related = entities.extract(analysis) if english else ([], [])
    claim = Claim(
        text=text,
        subject=subject,
        kind=kind,
        scope=message.scope,
        key=message.key,
        speaker=message.speaker,
        english=english,
        importance=_importance(kind, analysis) if english else USUAL_IMPORTANCE[kind],
        confidence=draft.confidence,
        said_at=reading.said_at,
        dated=reading.dated,
        valid_from=timing.valid_from,
        attested_at=timing.attested_at,
        event=timing.event,
        slot=quantised(analysis.slot),
        entities=named,
        relations=related,
    )
    claim.digest = _digest(claim, message.metadata)
    return claim


def _kind(analysis: Analysis, *, note: bool) -> Kind:
    chances: dict[Kind, float] = {
        "fact": analysis.chance("fact", "fact_in_request"),
        "preference": analysis.chance("preference"),
        "episodic": analysis.chance("episodic", "goal_done", "goal_drop", "goal_update"),
        "goal": analysis.chance("goal_set"),
    }
    if sum(chances.values()) < 0.2 or (note and 0 < chances["goal"] < 0.8):
        chances["goal"] = 0  # A goal is never replaced, so it takes a clear one.
    return max(chances, key=chances.__getitem__)


@once
def _vital_slots() -> Floats:
    return np.stack([analysis.slot for analysis in message_model().analyse(VITAL_QUESTIONS)])


def _importance(kind: Kind, analysis: Analysis) -> float:
    closeness = float((_vital_slots() @ analysis.slot).max())
    vital = min(max((closeness - VITAL_FROM) / (VITAL_AT - VITAL_FROM), 0), 1)
    return round(USUAL_IMPORTANCE[kind] + vital * (0.95 - USUAL_IMPORTANCE[kind]), 2)


def _digest(claim: Claim, metadata: object) -> str:
    """Equal for exact repeats. Under a key, other spelling or metadata is another value."""
    if claim.key is not None:
        parts = [claim.scope, claim.key, claim.text, claim.kind == "goal", metadata]
    else:
        words = re.sub(rf"[\s{BLANK}]+", " ", claim.text).casefold().rstrip(".! ")
        day = claim.event.start if claim.event else claim.said_at
        when = day.date().isoformat() if claim.kind == "episodic" or claim.event else None
        parts = [claim.scope, None, words, claim.kind == "goal", claim.speaker, when]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
