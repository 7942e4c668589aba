"""A bounded load test on loopback: python -m benchmarks.load POSTGRESQL_URL.

Two `nowthen serve` processes share a new schema, which is dropped afterwards. Clients write to and
read from many brains through both, and halfway through one server is killed. A client whose
request fails sends it to the other server, as a load balancer would.
"""

import argparse
import json
import os
import random
import re
import secrets
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import httpx
import numpy as np
import psycopg

import nowthen
from benchmarks import texts

MIX = {"remember": 0.3, "search": 0.5, "recall": 0.2}
SEEDED = 5  # Notes in each brain before the clock starts.


@dataclass(frozen=True)
class Call:
    kind: str
    brain: str
    body: dict[str, str]


@dataclass(frozen=True)
class Result:
    call: Call
    ended: float
    milliseconds: float
    sent_again: bool
    reply: Any  # None if it failed on both servers.


@contextmanager
def new_store(url: str) -> Iterator[str]:
    schema = f"benchmark_{secrets.token_hex(4)}"
    try:
        yield f"{url}{'&' if '?' in url else '?'}schema={schema}"
    finally:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


@contextmanager
def serving(location: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [sys.executable, "-m", "nowthen", "serve", "--host", "127.0.0.1", "--port", "0"]
    settings = {**os.environ, "NOWTHEN_STORE": location, "NOWTHEN_RATE_LIMIT": "0"}
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (address := re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())):
                sys.exit("A server did not start.")
            yield server, address[0]
        finally:
            server.kill()


def plan(brains: list[str], size: int) -> list[Call]:
    chance = random.Random(0)
    notes, questions = texts.new_facts(size), texts.questions(size)
    bodies = {
        "remember": lambda n: {"text": notes[n], "idempotency_key": f"{n}", "source": f"call {n}"},
        "search": lambda n: {"query": questions[n]},
        "recall": lambda n: {"question": questions[n]},
    }
    kinds = chance.choices(list(MIX), list(MIX.values()), k=size)
    return [Call(kind, chance.choice(brains), bodies[kind](n)) for n, kind in enumerate(kinds)]


def send(client: httpx.Client, call: Call, addresses: list[str]) -> Result:
    started, reply, tries = time.perf_counter(), None, 0
    while reply is None and tries < len(addresses):
        url, tries = f"{addresses[tries]}/v1/brains/{call.brain}/{call.kind}", tries + 1
        try:
            reply = client.post(url, json=call.body).raise_for_status().json()
        except httpx.HTTPError:
            continue
    ended = time.perf_counter()
    return Result(call, ended, (ended - started) * 1000, tries > 1, reply)


def drive(location: str, calls: list[Call], clients: int) -> dict[str, Any]:
    with ExitStack() as stack:
        (_, survivor), (victim, doomed) = (stack.enter_context(serving(location)) for _ in "ab")
        client = stack.enter_context(httpx.Client(timeout=60, trust_env=False))
        for address in (survivor, doomed):
            send(client, Call("recall", calls[0].brain, {"question": "Are you warm?"}), [address])
        killed: list[float] = []

        def one(number: int) -> Result:
            first = doomed if number % 2 and not killed else survivor
            if number == len(calls) // 2:
                victim.kill()
                killed.append(time.perf_counter())
            return send(client, calls[number], list(dict.fromkeys([first, survivor])))

        started = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            results = list(pool.map(one, range(len(calls))))
    return {
        "two servers": speed([r for r in results if r.ended <= killed[0]], started),
        "one server": speed([r for r in results if r.ended > killed[0]], killed[0]),
        "sent again": sum(result.sent_again for result in results),
        "failed": sum(result.reply is None for result in results),
        **audit(location, results),
    }


def speed(results: list[Result], since: float) -> dict[str, float]:
    done = [result for result in results if result.reply is not None]
    figures = {"requests a second": len(done) / (max(r.ended for r in results) - since)}
    for kind in MIX:
        if times := [result.milliseconds for result in done if result.call.kind == kind]:
            figures |= {f"{kind} p{p} ms": float(np.percentile(times, p)) for p in (50, 95)}
    return {name: round(value, 1) for name, value in figures.items()}


def audit(location: str, results: list[Result]) -> dict[str, int]:
    """Reads the store itself, for each write that a server said that it had kept."""
    writes = [r for r in results if r.call.kind == "remember" and r.reply and r.reply["source_id"]]
    with nowthen.open(location) as store:
        copies = Counter(
            (name, source.label)
            for name in store.brains()
            for source in store.brain(name).sources()
        )
    found = [copies[write.call.brain, write.call.body["source"]] for write in writes]
    return {
        "acknowledged writes": len(writes),
        "lost writes": found.count(0),
        "doubled writes": sum(count > 1 for count in found),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--brains", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=6000)
    parser.add_argument("--clients", type=int, default=8)
    asked = parser.parse_args()
    brains = [f"user-{number}" for number in range(asked.brains)]
    notes = texts.facts(SEEDED * asked.brains)
    with new_store(asked.url) as location:
        with nowthen.open(location) as store:
            for number, name in enumerate(brains):
                store.brain(name).remember_many({"text": t} for t in notes[number :: len(brains)])
        figures = drive(location, plan(brains, asked.requests), asked.clients)
    shape = {"brains": asked.brains, "requests": asked.requests, "clients": asked.clients}
    print(json.dumps(shape | figures, indent=2))
    sys.exit(bool(figures["failed"] or figures["lost writes"] or figures["doubled writes"]))


if __name__ == "__main__":
    main()
