"""Cuts a reading into windows that fit the message model, and each window into drafts of claims."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nowthen.claims import Reading, Span
from nowthen.models.labels import KEPT
from nowthen.models.message import Analysis, message_model
from nowthen.reading import effect, layout, splitting
from nowthen.reading.describing import Draft
from nowthen.reading.entities import entity_spans
from nowthen.words import first_person, terms

WINDOW = 600  # Characters.
LONGEST_HEADING = 80
WORTH_KEEPING = 0.5
NOTE_CONFIDENCE, FOREIGN_CONFIDENCE = 0.8, 0.5


@dataclass(frozen=True, slots=True)
class Window:
    """A few sentences of one block. `about` is what the headings above it name."""

    reading: Reading
    span: Span
    about: tuple[str, ...]
    code: bool

    @property
    def text(self) -> str:
        return self.reading.text[slice(*self.span)]


def windows(reading: Reading) -> Iterator[Window]:
    text, note = reading.text, reading.message.note
    start, titled = _after_title(reading) if note else (0, ())
    blocks = layout.blocks(text, start)
    if not blocks or (not note and len(text) <= WINDOW):
        blocks = [layout.Block((0, len(text)))]
    for block in blocks:
        about = tuple(dict.fromkeys([*titled, *(h[:LONGEST_HEADING] for h in block.headings)]))
        spans = (layout.bounded if block.code else layout.sentences)(text, block.span)
        for group in layout.packed(list(spans), WINDOW):
            yield Window(reading, (group[0][0], group[-1][1]), about, block.code)


def _after_title(reading: Reading) -> tuple[int, tuple[str, ...]]:
    """Where a note begins after a title such as "Atlas update, 3 May:", and what that names."""
    heading = effect.heading_date(reading.text, reading.said_at)
    if heading is None or reading.text.lstrip().startswith("#"):
        return 0, ()
    title = reading.text[slice(*heading[1])]
    named = entity_spans(message_model().analyse([title])[0])
    return heading[1][1], tuple(title[slice(*span)] for span, kind, _ in named if kind == "project")


def foreign_drafts(window: Window) -> list[Draft]:
    """The models cannot judge other languages, so every statement in one is kept."""
    text, note = window.reading.text, window.reading.message.note
    return [
        Draft(window.reading, span, confidence=FOREIGN_CONFIDENCE)
        for span in layout.sentences(text, window.span)
        if note or (text[span[1] - 1] not in "?？" and len(terms(text[slice(*span)])) > 1)
    ]


def drafts(window: Window, analysis: Analysis, earlier: Callable[[], str | None]) -> list[Draft]:
    """`earlier` gives the text that came before the window, for a pronoun that points there."""
    message, worth = window.reading.message, analysis.chance(*KEPT)
    if not (message.note or message.save or (worth > WORTH_KEEPING and not window.code)):
        return []
    whole = (0, len(analysis.text))
    spans = [whole] if window.code else splitting.cut(analysis, keep_all=message.note) or [whole]
    confidence = NOTE_CONFIDENCE if message.note else NOTE_CONFIDENCE * (1 + worth) / 2
    offset = window.span[0]
    return [
        Draft(
            window.reading,
            (offset + span[0], offset + span[1]),
            _subject(window, analysis, span, earlier),
            confidence,
        )
        for span in spans
    ]


def _subject(
    window: Window, analysis: Analysis, span: Span, earlier: Callable[[], str | None]
) -> str | None:
    quote, subject = analysis.text[slice(*span)], None
    if not window.code and splitting.leans(analysis, span):
        subject = splitting.subject_before(analysis, span[0])
        if subject is None and not window.about and (before := earlier()):
            subject = _subject_in(before[-WINDOW // 2 :], analysis.text[: span[1]], span[0])
    elif window.reading.message.note and not first_person(quote):
        subject = splitting.project_before(analysis, span)
    names = [*([] if first_person(quote) else window.about), *filter(None, [subject])]
    unsaid = (name for name in dict.fromkeys(names) if not splitting.names(quote, name))
    return " / ".join(unsaid) or None


def _subject_in(before: str, text: str, start: int) -> str | None:
    joined = message_model().analyse([f"{before} {text}"])[0]
    start += len(before) + 1
    leans = splitting.leans(joined, (start, len(joined.text)))
    return splitting.subject_before(joined, start) if leans else None
