"""The local reader: screens a message, decides what in it is worth keeping, and cuts that out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nowthen.claims import Entry, Message, Reading, Span
from nowthen.models.labels import KEPT
from nowthen.models.message import Analysis, message_model
from nowthen.reading import effect, layout, screening, splitting
from nowthen.reading.describing import Draft, describe
from nowthen.reading.entities import entity_spans
from nowthen.reading.language import is_english
from nowthen.words import first_person, terms

WINDOW = 600  # Characters that the message model reads at once.
TURN_ENTRY = 1000  # Characters of a turn under one vector.
SURE = 0.9
# Recall must not answer from turns of these kinds: they assert nothing about the speaker.
UNASSERTED = ("hypothetical", "quoted", "paste", "recall", "web", "recall_web", "knowledge")
UNASSERTED += ("task", "cancel", "goal_list")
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
# A note is stored on purpose, so it takes these words as well as the model to drop one.
_OPT_OUT = re.compile(r"\b(?:remember|memor|record|sav|stor|forget|keep)", re.IGNORECASE)

PreviousTurn = Callable[[Message], str | None]


@dataclass(slots=True)
class _Window:
    """A few sentences of one block."""

    reading: Reading
    span: Span
    block: layout.Block

    @property
    def text(self) -> str:
        return self.reading.text[slice(*self.span)]


def read(messages: Sequence[Message], previous_turn: PreviousTurn) -> list[Reading]:
    """`previous_turn` looks up what was last stored in a message's conversation."""
    readings = [_screened(message) for message in messages]
    windows = {reading: list(_windows(reading)) for reading in readings}
    texts = list({w.text: None for group in windows.values() for w in group if is_english(w.text)})
    analysed = dict(zip(texts, message_model().analyse(texts), strict=True)) if texts else {}
    drafts: list[Draft] = []
    last: dict[str | None, Reading] = {}
    for reading in readings:
        message = reading.message
        before = last.get(message.conversation) if message.conversation else None

        def earlier(message: Message = message, before: Reading | None = before) -> str | None:
            return before.text if before else previous_turn(message)

        if before and before.reason == _ASKED_NOT_TO and message.role != "user":
            _drop(reading, "it replies to something that was not to be remembered")
        else:
            drafts += _drafts(reading, windows[reading], analysed, earlier)
        last[message.conversation] = reading
    describe(drafts, analysed)
    return readings


_ASKED_NOT_TO = "the speaker asked for it not to be remembered"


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
    if not text.strip():
        _drop(reading, "it only repeats recalled memories")
    elif not message.note:
        for group in layout.packed(layout.sentences(text, (0, len(text))), TURN_ENTRY):
            span = group[0][0], group[-1][1]
            reading.entries.append(Entry(span=span, text=text[slice(*span)], turn=True))
    return reading


def _whole(message: Message) -> bool:
    return message.key is not None or message.ends is not None or message.kind == "goal"


def _windows(reading: Reading) -> Iterator[_Window]:
    message, text = reading.message, reading.text
    if _whole(message) or not (message.note or message.role == "user"):
        return
    heading = effect.heading_date(text, reading.said_at) if message.note else None
    plain_heading = heading and not text.lstrip().startswith("#")
    title = (text[slice(*heading[1])],) if heading and plain_heading else ()
    blocks = layout.blocks(text, heading[1][1] if heading and plain_heading else 0)
    if not blocks or (not message.note and len(text) <= WINDOW):
        blocks = [layout.Block((0, len(text)))]
    for block in blocks:
        spans = (
            list(layout.bounded(text, block.span))
            if block.code
            else layout.sentences(text, block.span)
        )
        for group in layout.packed(spans, WINDOW):
            named = layout.Block(
                block.span, (*filter(None, map(_name_in, title)), *block.headings), block.code
            )
            yield _Window(reading, (group[0][0], group[-1][1]), named)


def _name_in(title: str) -> str | None:
    """The project or firm in a heading such as "Atlas update, 3 May:"."""
    for span, entity_type, confidence in entity_spans(message_model().analyse([title])[0]):
        if entity_type in ("project", "organisation") and confidence > 0.5:
            return title[slice(*span)]
    return None


def _drafts(
    reading: Reading,
    windows: list[_Window],
    analysed: dict[str, Analysis],
    earlier: Callable[[], str | None],
) -> list[Draft]:
    message = reading.message
    if reading.reason:
        return []
    if _whole(message):
        return [Draft(reading, (0, len(reading.text)), confidence=SURE)]
    if not windows:
        reading.reason = f"only what people say becomes memory, and this is {message.role} text"
        return []
    analyses = [analysed[window.text] for window in windows if window.text in analysed]
    if reason := _must_drop(reading, analyses):
        _drop(reading, reason)
        return []
    reading.answerable = all(analysis.chance(*UNASSERTED) < 0.5 for analysis in analyses)
    if message.save is False:
        reading.reason = "it was not to be saved"
        return []
    drafts: list[Draft] = []
    for before, window in pairwise([None, *windows]):
        analysis = analysed.get(window.text)
        context = (lambda before=before: before.text) if before else earlier
        drafts += _cut(window, analysis, context) if analysis else _foreign(window)
    if not message.note:
        drafts = [d for d in drafts if screening.REDACTED not in reading.text[slice(*d.span)]]
    if not drafts:
        label = analyses[0].label if analyses else "chitchat"
        found = "a credential" if screening.REDACTED in reading.text else REASONS.get(label)
        reading.reason = f"nothing lasting: it reads as {found or 'a question'}"
    return drafts


def _must_drop(reading: Reading, analyses: list[Analysis]) -> str | None:
    """Patterns have already redacted the credentials that they know; the model catches the rest."""
    note = reading.message.note
    if note and len(analyses) > 1:  # One sentence is no reason to lose a whole document.
        return None
    for analysis in analyses:
        asked = analysis.chance("optout")
        if asked > SURE and _OPT_OUT.search(analysis.text) if note else asked > 0.5:
            return _ASKED_NOT_TO
        if (
            analysis.chance("secret") > (SURE if note else 0.5)
            and screening.REDACTED not in analysis.text
        ):
            return "it seems to hold a credential"
    return None


def _foreign(window: _Window) -> list[Draft]:
    """The models cannot judge other languages, so every statement in one is kept."""
    text, note = window.reading.text, window.reading.message.note
    return [
        Draft(window.reading, span, confidence=0.5)
        for span in layout.sentences(text, window.span)
        if note or (text[span[1] - 1] not in "?？" and len(terms(text[slice(*span)])) > 1)
    ]


def _cut(window: _Window, analysis: Analysis, earlier: Callable[[], str | None]) -> list[Draft]:
    reading, block, offset = window.reading, window.block, window.span[0]
    note, worth = reading.message.note, analysis.chance(*KEPT)
    if not (note or reading.message.save or (worth > 0.5 and not block.code)):
        return []
    whole = (0, len(analysis.text))
    cuts = [] if block.code else splitting.cut(analysis, keep_all=note)
    heading = " / ".join(dict.fromkeys(block.headings[:1] + block.headings[-1:]))
    drafts = []
    for cut in cuts or [splitting.Cut(whole, not block.code and splitting.leans(analysis, whole))]:
        quote, subject = analysis.text[slice(*cut.span)], None
        if cut.leans:
            subject = splitting.subject_before(analysis, cut.span[0])
            if cut.span[0] == 0 and not heading and (turn := earlier()):
                subject = _subject_in(turn[-WINDOW // 2 :], quote)
        if heading and not first_person(quote):
            names = [*heading.split(" / "), subject]
            subject = " / ".join(
                n for n in dict.fromkeys(names) if splitting.with_subject(n, quote)[0] and n
            )
        span = offset + cut.span[0], offset + cut.span[1]
        drafts.append(Draft(reading, span, subject, 0.8 if note else 0.4 + 0.4 * worth))
    return drafts


def _subject_in(turn: str, quote: str) -> str | None:
    joined = message_model().analyse([f"{turn} {quote}"])[0]
    start = len(turn) + 1
    leans = splitting.leans(joined, (start, len(joined.text)))
    return splitting.subject_before(joined, start) if leans else None
