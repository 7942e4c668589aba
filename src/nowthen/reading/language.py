"""Tells English, which the models can read, from everything else."""

import re

from nowthen.models.encoder import vocabulary

# Frequent in one language and no word in the other.
_ENGLISH = frozenset(
    """the and my our with have has are you it its that this for from of at not what i'm we she he
    they your were been live work like love use uses called""".split()
)
_FOREIGN = frozenset(
    """ich bin und der das ist nicht mein meine habe ein eine wir jetzt wohne je suis le les une
    est et mon mes nous pas dans avec j'ai j'habite à el los las una es soy estoy tengo vivo mi mis
    y que en por para con ahora eu meu minha não sou em moro uma tenho il sono mio mia che ho abito
    ik het een mijn woon niet heb jag och är ett bor jeg og har mitt jestem nie się mam mieszkam w
    mój moja bir ve benim saya aku dan yang tinggal tôi của là ở olen minun asun""".split()
)
_CODE = re.compile(r"`[^`]*`|(?<!\S)\S*[\d/_=@]\S*")


def is_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+(?:'\w+)?", _CODE.sub(" ", text))
    letters = "".join(words)
    other_script = sum(
        letter > "\u024f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters
    )
    lowered = {word.lower() for word in words}
    english = len(lowered & _ENGLISH)
    if other_script > len(letters) / (2 if english else 6):
        return False
    # Names are capitalised in any language, so only the other words count.
    common = [word for word in words[:1] + [w for w in words[1:] if w.islower()] if len(word) > 2]
    foreign = len(
        {word.lower() for word in words[:1] + [w for w in words if w.islower()]} & _FOREIGN
    )
    if foreign > english + 1:
        return False
    if english or len(words) < 3:
        return True
    broken = sum(len(vocabulary().ids(word)) > 1 for word in common)
    accented = any(not word.isascii() for word in common)
    if foreign or accented:
        return broken < len(common) / 2
    return len(common) < 4 or broken < len(common)
