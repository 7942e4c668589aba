"""From async code, run each call in a thread. One store serves them all."""

import asyncio

import nowthen


async def turn(store: nowthen.Store, user: str, text: str) -> str:
    brain = store.brain(user)
    await asyncio.to_thread(brain.observe, text)
    recall = await asyncio.to_thread(brain.recall, "Where do I live?")
    return f"{user}: {recall.hits[0].text if recall.status != 'unknown' else 'never told'}"


async def main() -> None:
    with await asyncio.to_thread(nowthen.open, "example.db") as store:
        turns = turn(store, "alice", "I live in Leeds."), turn(store, "bob", "Good morning!")
        print(*await asyncio.gather(*turns), sep="\n")


asyncio.run(main())
