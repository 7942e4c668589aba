"""Ranks turns by their place in a conversation as well as by their own words.

The turn that answers often shares no word with the query: the turn before it asked the question.
"""

from datetime import timedelta

import numpy as np

from nowthen.claims import Period
from nowthen.storage.index import NOBODY, Index, Mask, Numbers, Scores
from nowthen.storage.schema import MICROSECOND, microseconds

# Added, in standard deviations of relevance. People open with their news, and a turn that gave a
# memory or is long says more than one that asks.
NAMED_SPEAKER, IN_PERIOD = 5.0, 6.0
OPENS, GAVE_A_MEMORY, LOG_LENGTH, ASKS = 1.0, 0.7, 1.0, -0.5
# Shares of other turns' relevance.
QUESTION_BEFORE, REPLY_AFTER, TWO_AWAY, BEST_IN_CONVERSATION = 0.45, 0.25, 0.2, 0.35
TOLD_LATER = timedelta(days=7)  # People report a thing for some days after it happens.


def rank_sources(
    index: Index, entries: Numbers, scores: Scores, speakers: list[int], period: Period | None
) -> tuple[Numbers, Scores, Scores]:
    """The sources of these entries and the turns next to them, with their own and total scores."""
    sources, owners = index.sources, index.entries.source[entries]
    own = np.zeros(sources.size + 1, np.float32)  # The last place stands for "no such turn", -1.
    np.maximum.at(own, owners, scores)
    near = np.unique(np.concatenate([owners, sources.after[owners], sources.before[owners]]))
    near = near[near >= 0]
    # A source that stands alone is its own context, or any turn of a conversation would beat it.
    total = own[near] * (1 + BEST_IN_CONVERSATION + REPLY_AFTER)
    in_talk = sources.conversation[near] != NOBODY
    if in_talk.any():
        turns = near[in_talk]
        gave = np.isin(turns, owners[index.entries.claim[entries]])
        total[in_talk] = own[turns] + GAVE_A_MEMORY * gave + _context(index, turns, own)
    if speakers:
        total += NAMED_SPEAKER * np.isin(sources.speaker[near], speakers)
    if period is not None:
        total += IN_PERIOD * told_about(sources.said_at[near], period)
    return near, own[near], total


def told_about(said: Numbers, period: Period) -> Mask:
    """Whether what was said at these times may report something that happened in a period."""
    start, end = microseconds(period.start), microseconds(period.end)
    return (start <= said) & (said < end + TOLD_LATER // MICROSECOND)


def _context(index: Index, turns: Numbers, own: Scores) -> Scores:
    sources = index.sources
    before, after, talk = sources.before[turns], sources.after[turns], sources.conversation[turns]
    two_before = np.where(before >= 0, sources.before[before], -1)
    two_after = np.where(after >= 0, sources.after[after], -1)
    best_in_talk = np.zeros(talk.max() + 1, np.float32)
    np.maximum.at(best_in_talk, talk, own[turns])
    context: Scores = (
        QUESTION_BEFORE * sources.asks[before] * own[before]
        + REPLY_AFTER * own[after]
        + TWO_AWAY * np.maximum(own[two_before], own[two_after])
        + BEST_IN_CONVERSATION * best_in_talk[talk]
        + LOG_LENGTH * np.log(np.maximum(sources.length[turns], 1) / index.mean_length)
        + OPENS * (before < 0)
        + ASKS * sources.asks[turns]
    )
    return context
