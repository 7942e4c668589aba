"""LongMemEval (Wu et al. 2024): one question, with its own history, to a case."""

from datetime import datetime

from nowthen.grader.cases import Fields


def case(item: Fields) -> Fields:
    turns, marked = [], []
    columns = item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"]
    for session, date, messages in zip(*columns, strict=True):
        for number, message in enumerate(messages, 1):
            if message["content"].strip():
                source = f"{session}#{number}"
                said = {"say": message["content"], "role": message["role"], "at": _iso(date)}
                turns.append({**said, "source": source, "conversation": session})
                marked += [source] * bool(message.get("has_answer"))
    question = {"ask": item["question"], "group": item["question_type"]}
    question["at"] = _iso(item["question_date"])
    if not item["question_id"].endswith("_abs"):
        question |= {"evidence": marked or item["answer_session_ids"], "reply": [item["answer"]]}
    return {"id": item["question_id"], "turns": turns, "questions": [question]}


def _iso(date: str) -> str:
    return datetime.strptime(date, "%Y/%m/%d (%a) %H:%M").isoformat()  # noqa: DTZ007
