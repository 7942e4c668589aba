"""A memory that is right about STORY by construction, and ways to break it."""

import time

from nowthen.grader import Answer, Item, Retrieval

STORY = {
    "id": "atlas",
    "group": "project",
    "steps": [
        {"note": "Atlas: npm test", "at": "2026-09-01", "source": "readme"},
        {"note": "Atlas: pnpm test", "at": "2026-09-10", "source": "PR 7"},
        {
            "ask": "Atlas: which command?",
            "at": "2026-09-12",
            "top": ["pnpm test"],
            "stale": ["npm test"],
            "source": "PR 7",
        },
    ],
}


def subject(text):
    return text.partition(":")[0]


class KeepsHistory:
    """The last thing written about a subject is current."""

    def reset(self):
        self.items = []

    def write(self, messages):
        for message in messages:
            self.put(Item(text=message.text, source=message.source, at=message.at))

    def put(self, new):
        retired = {"current": False}
        self.items = [
            item.model_copy(update=retired) if subject(item.text) == subject(new.text) else item
            for item in self.items
        ] + [new]

    def wait(self):
        pass

    def stored(self, at):
        return self.items

    def find(self, question):
        return [i for i in self.items if i.current and subject(i.text) == subject(question.text)]

    def line(self, item):
        return f"{item.text} ({item.at}, {item.source})"

    def retrieve(self, question):
        items = self.find(question)
        return Retrieval(items=items, prompt="\n".join(map(self.line, items)))

    def answer(self, question):
        return Answer(text=self.retrieve(question).prompt or "I don't know.")


class Overwrites(KeepsHistory):
    def put(self, new):
        self.items = list({subject(item.text): item for item in (*self.items, new)}.values())


class DeletesAndInserts(KeepsHistory):
    def put(self, new):
        self.items = [i for i in self.items if subject(i.text) != subject(new.text)] + [new]


class IgnoresUpdates(KeepsHistory):
    def put(self, new):
        self.items = self.items or [new]


class RetrievesTheOldest(KeepsHistory):
    def find(self, question):
        return self.items[:1]


class DropsText(KeepsHistory):
    def line(self, item):
        return f"({item.at}, {item.source})"


class DropsDates(KeepsHistory):
    def line(self, item):
        return f"{item.text} ({item.source})"


class DropsSources(KeepsHistory):
    def line(self, item):
        return f"{item.text} ({item.at})"


class Replies(KeepsHistory):
    def __init__(self, reply="Run npm test."):
        self.reply = reply

    def answer(self, question):
        return Answer(text=self.reply)


class Guesses(Replies):
    def find(self, question):
        return []


class WritesLater(KeepsHistory):
    def write(self, messages):
        self.pending = messages

    def wait(self):
        super().write(self.pending)


class Crashes(KeepsHistory):
    def write(self, messages):
        raise RuntimeError("429 Too Many Requests")


class Hangs(KeepsHistory):
    def write(self, messages):
        if messages[0].text.startswith("Hang"):
            time.sleep(60)
        super().write(messages)
