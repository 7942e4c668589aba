"""Ranks turns by their place in a conversation as well as by their own words.

The turn that answers often shares no word with the query: the turn before it asked the question.
"""

import numpy as np

from nowthen.claims import Period
from nowthen.storage.index import NOBODY, Index, Numbers, Scores
from nowthen.storage.schema import microseconds

# In standard deviations of relevance, or as a share of another turn's relevance.
NAMED_SPEAKER = 3.0
IN_PERIOD = 5.0
LENGTH = 1.0
AFTER_QUESTION = 0.45
BEFORE, AFTER, SAME_SPEAKER = 0.05, 0.15, 0.15
CONVERSATION = 0.35
ASKS = -0.3
TOLD_LATER = 7 * 86_400 * 10**6  # People report a thing for some days after it happens.


def rank_sources(
    index: Index, entries: Numbers, scores: Scores, speakers: list[int], period: Period | None
) -> tuple[Numbers, Scores, Scores]:
    """The sources of these entries and the turns next to them, with their own and total scores."""
    sources = index.sources
    own = np.zeros(sources.size + 1, np.float32)  # The last place stands for "no such turn", -1.
    np.maximum.at(own, index.entries.source[entries], scores)
    matched = np.unique(index.entries.source[entries])
    near = np.unique(np.concatenate([matched, sources.after[matched], sources.before[matched]]))
    near = near[near >= 0]
    before, after, talk = sources.before[near], sources.after[near], sources.conversation[near]
    two_before = np.where(before >= 0, sources.before[before], -1)
    two_after = np.where(after >= 0, sources.after[after], -1)
    best_in_talk = np.zeros(talk.max() + 1, np.float32)
    np.maximum.at(best_in_talk, talk, own[near])
    in_talk = talk != NOBODY
    context = (
        (BEFORE + AFTER_QUESTION * sources.asks[before]) * own[before]
        + AFTER * own[after]
        + SAME_SPEAKER * np.maximum(own[two_before], own[two_after])
        + CONVERSATION * best_in_talk[talk]
        + LENGTH * np.log(np.maximum(sources.length[near], 1) / index.mean_length)
        + ASKS * sources.asks[near]
    )
    # A source that stands alone is its own context, or any turn of a conversation would beat it.
    total = own[near] + np.where(in_talk, context, (CONVERSATION + AFTER) * own[near])
    total += NAMED_SPEAKER * np.isin(sources.speaker[near], speakers)
    if period is not None:
        said = sources.said_at[near]
        total += IN_PERIOD * (
            (microseconds(period.start) <= said) & (said < microseconds(period.end) + TOLD_LATER)
        )
    return near, own[near], total.astype(np.float32)
