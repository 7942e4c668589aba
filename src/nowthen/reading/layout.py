"""The shape of a text: its Markdown blocks, sentences, and the places where a clause can end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from nowthen.claims import Span

LONGEST_SENTENCE = 600  # Characters. Longer ones are cut at a space, to fit the models' window.

_HEADING = re.compile(r" {0,3}(#{1,6}) +(\S.*)")
_NEXT_HEADING = re.compile(r"\s*+(?:(#{1,6}) |\Z)")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?(?=\S)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_RULE = re.compile(r"[\s|:=*_-]*")
_SENTENCE_END = re.compile(r"[.!?…]{1,9}[\"'”’)\]*]{0,3}\s+|[。！？]\s*|(?<!\n)\n\s*+(?![a-z])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:dr|mr|mrs|ms|mx|prof|st|mt|jr|sr|vs|approx|dept|e\.g|i\.e|[ap]\.m|sept?|oct|nov|dec"
    r"|jan|feb|aug)|\.\.)\.\s+\Z",
    re.IGNORECASE,
)
_CODE_SPAN = re.compile(r"`[^`\n]{1,300}`")
_JOINER = r"(?:and|but|so|because|since|though|although|plus|also|btw|anyway|as|while|which|cos|bc)"
_CLAUSE_END = re.compile(
    rf"(?:[,;:]|\.\.\.|…|\s[-–—])\s+(?:{_JOINER},?\s+)?|\s{_JOINER}\s+|—"
    r"|(?<! is)(?<! was)(?<!['’]s)\s(?=(?:can|could|would) (?:you|u)\b|(?:what|how|any)\w* )",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list item, table row or code fence, and the headings that it is under."""

    span: Span
    headings: tuple[str, ...] = ()
    code: bool = False


def blocks(text: str, start: int = 0) -> list[Block]:
    found: list[Block] = []
    headings: dict[int, str] = {}
    in_fence = continues = False
    for match in re.compile(r"[^\n]*\n|[^\n]+").finditer(text, start):
        line, (first, last) = match[0].rstrip(), match.span()
        fence = _FENCE.match(line) is not None and line.count("```") < 2
        if in_fence or (fence and found and text[slice(*found[-1].span)].rstrip().endswith(":")):
            # A fence that a line introduces ("Run the tests with:") is one claim with it.
            found[-1] = Block((found[-1].span[0], last), found[-1].headings, code=True)
            in_fence, continues = in_fence != fence, False
        elif heading := _HEADING.match(line):
            level, continues = len(heading[1]), False
            headings = {n: h for n, h in headings.items() if n < level}
            following = _NEXT_HEADING.match(text, last)
            if following and (not following[1] or len(following[1]) <= level):
                # With nothing under it, a heading is all that its section says.
                found.append(Block((first + heading.start(2), last), tuple(headings.values())))
            headings[level] = heading[2].strip("#*_` ")
        elif _RULE.fullmatch(line):
            continues = False
        else:
            item, row = _ITEM.match(line), line.lstrip().startswith("|")
            if continues and not (item or fence or row):
                found[-1] = Block((found[-1].span[0], last), found[-1].headings)
            else:
                span = first + (item.end() if item else 0), last
                found.append(Block(span, tuple(headings.values()), code=fence or row))
            in_fence, continues = fence, not (fence or row)
    return found


def trimmed(text: str, span: Span) -> Span:
    part = text[slice(*span)]
    start = span[0] + len(part) - len(part.lstrip())
    return start, max(start, span[0] + len(part.rstrip()))


def sentences(text: str, span: Span) -> list[Span]:
    cuts = [span[0]]
    for match in _outside_code(_SENTENCE_END, text, span):
        if not _ABBREVIATION.search(text[max(match.start() - 8, 0) : match.end()]):
            cuts.append(match.end())
    return [piece for whole in pairwise([*cuts, span[1]]) for piece in bounded(text, whole)]


def bounded(text: str, span: Span, longest: int = LONGEST_SENTENCE) -> Iterator[Span]:
    """The span without its outer spaces, in pieces if it is too long."""
    start, end = trimmed(text, span)
    while end - start > longest:
        cut = max(text.rfind(space, start + longest // 2, start + longest) for space in " \n")
        cut = cut if cut > 0 else start + longest
        piece, start = trimmed(text, (start, cut)), cut
        if piece[0] < piece[1]:
            yield piece
    if start < end:
        yield trimmed(text, (start, end))


def clauses(text: str, sentence: Span) -> list[Span]:
    """The stretches between the places where a claim could begin or end, less joining words."""
    found, start = [], sentence[0]
    for match in _outside_code(_CLAUSE_END, text, sentence):
        if match.start() > start:
            found.append((start, match.start()))
            start = match.end()
    return [*found, (start, sentence[1])] if start < sentence[1] else found


def packed(spans: list[Span], longest: int) -> list[list[Span]]:
    """Neighbouring spans, in groups that each cover at most `longest` characters if they can."""
    groups: list[list[Span]] = []
    for span in spans:
        if groups and span[1] - groups[-1][0][0] <= longest:
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def _outside_code(pattern: re.Pattern[str], text: str, span: Span) -> Iterator[re.Match[str]]:
    code = {place for match in _CODE_SPAN.finditer(text, *span) for place in range(*match.span())}
    return (match for match in pattern.finditer(text, *span) if match.start() not in code)
