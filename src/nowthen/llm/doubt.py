"""Tells where the local reader is unsure enough for the LLM to be worth a call."""

from nowthen.claims import Reading
from nowthen.models.labels import KEPT
from nowthen.models.message import message_model
from nowthen.reading.language import is_english
from nowthen.reading.windows import windows

UNSURE = (0.15, 0.85)  # The chance that a turn is worth keeping.


def doubtful(reading: Reading) -> bool:
    """The local models know only English, and some turns are neither clearly kept nor dropped."""
    texts = [window.text for window in windows(reading) if not window.code]
    if not all(map(is_english, texts)):
        return True
    if reading.message.note or reading.message.save:
        return False
    chances = (analysis.chance(*KEPT) for analysis in message_model().analyse(texts))
    return any(UNSURE[0] < chance < UNSURE[1] for chance in chances)
