"""Judges the decision to save.

A save is any text that the store did not hold before. So an update counts as one whether the
system overwrites, deletes and inserts, or keeps history.
"""

from nowthen.grader.cases import Save
from nowthen.grader.judging.marks import Fault, Mark, quoted
from nowthen.grader.judging.matching import holding, mentions, mentions_any
from nowthen.grader.protocol import Item
from nowthen.grader.record import Seen


def judge(case: Save, seen: Seen) -> Mark:
    old = {item.text for item in seen.before}
    new = [item for item in seen.stored if item.text not in old]
    unsaved = _save_fault(case, seen, new)
    fault = unsaved or _reply_fault(case, seen)
    mark = Mark(
        id=case.id, group=case.group, asked=case.text, seen=seen, credit=not fault, fault=fault
    )
    right, wrong = not unsaved, bool(unsaved)
    mark.count_f1(
        "save", right=right and case.save, extra=wrong and not case.save, missed=wrong and case.save
    )
    if case.kind and any(item.kind for item in new):
        mark.count("kind accuracy", any(item.kind == case.kind for item in new))
    if case.update:
        mark.count("updates", right)
    return mark


def _save_fault(case: Save, seen: Seen, new: list[Item]) -> Fault | None:
    if bool(new) != case.save:
        return Fault("write", "Nothing was saved." if case.save else "It should not be saved.")
    texts = [item.text for item in new] if case.together else [" ".join(i.text for i in new)]
    if case.has and not any(all(mentions(text, words) for words in case.has) for text in texts):
        return Fault("write", f"What was saved lacks {quoted(case.has)}.")
    if case.update and (count := sum(item.current for item in seen.stored)) != 1:
        return Fault("write", f"{count} memories are current after the update, not one.")
    old = {item.text for item in seen.before}
    if seen.ranking and any(item.text not in old for item in seen.ranking.items):
        return Fault("write", "The user opted out, but the text can still be found.")
    return None


def _reply_fault(case: Save, seen: Seen) -> Fault | None:
    """With no answer to grade, the words need only be retrieved."""
    if not case.reply:
        return None
    words, retrieval = quoted(case.reply), seen.retrieval
    told = [*(note.text for note in case.setup()), *(turn.say for turn in case.earlier)]
    if any(mentions_any(text, case.reply) for text in told):
        if not (retrieval and holding(retrieval.items, case.reply)):
            if holding(seen.stored, case.reply):
                return Fault("retrieval", f"{words} is stored, but did not come back.")
            return Fault("write", f"{words} is not in the store.")
        if retrieval.prompt is not None and not mentions_any(retrieval.prompt, case.reply):
            return Fault("prompt", f"{words} came back, but is not in the prompt.")
    if seen.answer and not mentions_any(seen.answer.text, case.reply):
        return Fault("answer", f"The answer does not say {words}.")
    return None
