"""LoCoMo (Maharana et al. 2024): the published array, or a file for each conversation."""

import re
from collections.abc import Iterator
from datetime import datetime

from nowthen.grader.cases import Fields

UNANSWERABLE = 5


def case(sample: Fields, fallback_id: str) -> Fields:
    turns = list(_turns(sample.get("conversation", sample)))
    questions = list(_questions(sample["qa"], {turn["source"] for turn in turns}))
    return {"id": sample.get("sample_id", fallback_id), "turns": turns, "questions": questions}


def _turns(chat: Fields) -> Iterator[Fields]:
    for name, turns in chat.items():
        if re.fullmatch(r"session_\d+", name):
            at = datetime.strptime(chat[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")  # noqa: DTZ007
            for turn in turns:
                yield {
                    "say": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
                    "at": at.isoformat(),
                    "source": turn["dia_id"],
                    "speaker": turn["speaker"],
                    "conversation": name,
                }


def _questions(questions: list[Fields], sources: set[str]) -> Iterator[Fields]:
    for question in questions:
        asked = {"ask": question["question"], "group": f"category {question['category']}"}
        # Some entries hold several ids, and a few name turns that do not exist.
        evidence = set(re.findall(r"D\d+:\d+", " ".join(question.get("evidence", [])))) & sources
        if question["category"] == UNANSWERABLE:
            yield asked
        elif evidence:
            yield {**asked, "evidence": sorted(evidence), "reply": [question["answer"]]}
