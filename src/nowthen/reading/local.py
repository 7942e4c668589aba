"""The local reader: screens a message, and decides what in it is worth keeping."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from nowthen.claims import Entry, Message, Reading
from nowthen.models.message import Analysis, message_model
from nowthen.reading import effect, layout, screening
from nowthen.reading.describing import Draft, describe
from nowthen.reading.language import is_english
from nowthen.reading.screening import REDACTED
from nowthen.reading.windows import Window, drafts, foreign_drafts, windows

TURN_ENTRY = 1000  # Characters of a turn under one vector.
SURE = 0.9
LIKELY_PRIVATE, MAYBE_PRIVATE = 0.3, 0.05  # Storing what was private is worse than losing a turn.
# Recall must not answer from turns of these kinds: they assert nothing about the speaker.
UNASSERTED = ("hypothetical", "quoted", "paste", "task", "cancel", "goal_list")
QUESTIONS = ("recall", "web", "recall_web", "knowledge")
REASONS = {
    "chitchat": "small talk",
    "transient": "a passing state",
    "world": "a general remark",
    "hypothetical": "a what-if, wish or joke",
    "quoted": "someone else's words",
    "paste": "pasted code or data",
    "task": "a one-off request",
    "cancel": "a withdrawn request",
}
ASKED_NOT_TO = "the speaker asked for it not to be remembered"
# With such words a little doubt is enough. A note is stored on purpose, so it takes them.
_OPT_OUT = re.compile(
    r"\b(?:don['’]?t|do not|never) (?:remember|memori[sz]e|record|save|store|keep)"
    r"(?: th(?:is|at)| it|\W*$|[^\w\s])"
    r"|(?<!n't )(?<!nt )(?<!not )\bforget (?:i|what|that|this|it)\b|off the record",
    re.IGNORECASE,
)
# It restates what it wants gone, so keeping it would add a source to that very memory.
_FORGET_THAT = re.compile(r"\W*(?:please )?forget that (?:i|my|we|our)\b[^,.;:]*\W*", re.IGNORECASE)

PreviousTurn = Callable[[Message], str | None]


def read(messages: Sequence[Message], previous_turn: PreviousTurn) -> list[Reading]:
    """`previous_turn` looks up what was last stored in a message's conversation."""
    readings = [_screened(message) for message in messages]
    cut = {reading: list(windows(reading)) for reading in readings if _is_split(reading.message)}
    texts = list({w.text: None for group in cut.values() for w in group if is_english(w.text)})
    analysed = dict(zip(texts, message_model().analyse(texts), strict=True)) if texts else {}
    found: list[Draft] = []
    last: dict[str | None, Reading] = {}
    for reading in readings:
        message = reading.message
        before = last.get(message.conversation) if message.conversation else None
        last[message.conversation] = reading
        if before and before.reason == ASKED_NOT_TO and message.role != "user":
            _drop(reading, "it replies to something that was not to be remembered")
        elif reading.reason:
            continue
        elif reading in cut:
            earlier = partial(str, before.text) if before else partial(previous_turn, message)
            found += _judged(reading, cut[reading], analysed, earlier)
        elif message.note:
            found.append(Draft(reading, (0, len(reading.text)), confidence=SURE))
        else:
            reading.reason = f"only what people say becomes memory, and this is {message.role} text"
    describe(found, analysed)
    return readings


def _is_split(message: Message) -> bool:
    one_claim = message.key is not None or message.ends is not None or message.kind == "goal"
    return not one_claim and (message.note or message.role == "user")


def _drop(reading: Reading, reason: str) -> None:
    reading.text, reading.entries, reading.reason = "", [], reason


def _screened(message: Message) -> Reading:
    unquoted = message.text if message.key else screening.without_recalled(message.text)
    text = screening.redact(unquoted)
    said_at, dated = message.at or message.recorded_at, bool(message.at) or not message.undated
    if message.note and not message.at and (heading := effect.heading_date(text, said_at)):
        said_at, dated = heading[0], True
    reading = Reading(message=message, text=text, said_at=said_at, dated=dated)
    if text != unquoted:
        reading.warnings.append("A credential was redacted.")
    if unquoted != message.text:
        reading.warnings.append("A block of recalled memories was left out.")
    if not text.strip():
        _drop(reading, "it only repeats recalled memories")
    elif not message.note:
        for group in layout.packed(layout.sentences(text, (0, len(text))), TURN_ENTRY):
            span = group[0][0], group[-1][1]
            reading.entries.append(Entry(span=span, text=text[slice(*span)], turn=True))
    return reading


def _judged(
    reading: Reading,
    parts: list[Window],
    analysed: dict[str, Analysis],
    earlier: Callable[[], str | None],
) -> list[Draft]:
    analyses = [analysed[window.text] for window in parts if window.text in analysed]
    if reason := _must_drop(reading, analyses):
        _drop(reading, reason)
        return []
    reading.answerable = bool(analyses) and all(
        a.chance(*UNASSERTED, *QUESTIONS) < 0.5 for a in analyses
    )
    if reading.message.save is False:
        reading.reason = "it was not to be saved"
        return []
    found: list[Draft] = []
    for window in parts:
        analysis = analysed.get(window.text)
        found += drafts(window, analysis, earlier) if analysis else foreign_drafts(window)
        earlier = partial(str, window.text)
    if not reading.message.note:
        found = [draft for draft in found if REDACTED not in reading.text[slice(*draft.span)]]
    if not found:
        label = analyses[0].label if analyses else "chitchat"
        seems = "a credential" if REDACTED in reading.text else REASONS.get(label, "a question")
        reading.reason = f"it reads as {seems}"
    return found


def _must_drop(reading: Reading, analyses: list[Analysis]) -> str | None:
    """Patterns have already redacted the credentials that they know; the model catches the rest."""
    note = reading.message.note
    if note and len(analyses) > 1:  # One sentence is no reason to lose a whole document.
        if any(a.chance("secret") > SURE and REDACTED not in a.text for a in analyses):
            reading.warnings.append("It was kept, but a part of it may hold a credential.")
        return None
    if not note and _FORGET_THAT.fullmatch(reading.text):
        return "it asks to forget something, which takes `forget` with that memory's id"
    sure_enough = SURE if note else LIKELY_PRIVATE
    for analysis in analyses:
        if _OPT_OUT.search(analysis.text):
            private = analysis.chance("optout") > (0.5 if note else MAYBE_PRIVATE)
        else:
            private = not note and analysis.chance("optout") > LIKELY_PRIVATE
        if private:
            return ASKED_NOT_TO
        if analysis.chance("secret") > sure_enough and REDACTED not in analysis.text:
            return "it seems to hold a credential"
    return None
