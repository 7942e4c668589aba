"""Destroys by age. Unlike fading, it runs only when it is called, and cannot be undone."""

import os
from datetime import datetime, timedelta

from nowthen.errors import InputError
from nowthen.knowledge import goal_steps
from nowthen.records import Expiry, Kind
from nowthen.storage import summaries
from nowthen.storage.views import View
from nowthen.workings import Workings
from nowthen.writing import erasing

SETTING = "NOWTHEN_RETENTION_DAYS"
MOST_DAYS = 36_500


def expire(workings: Workings, days: int | None, kind: Kind | None, *, dry_run: bool) -> Expiry:
    age = _age(days)
    if age is None:
        return Expiry(cutoff=None, dry_run=dry_run)
    cutoff = workings.shared.now() - age
    with workings.write_lock:
        with workings.viewing() as view:
            leads = _expired(view, cutoff, kind)
            memories = view.memories(list(leads.values()))
            old = {} if kind else summaries.sources_older_than(view.ledger, cutoff)
        unneeded = [number for number, resting in old.items() if resting <= leads.keys()]
        if not dry_run and (leads or unneeded):
            erasing.forget_memories(workings, list(leads), unneeded)
    turns = sum(not resting for resting in old.values())
    return Expiry(cutoff=cutoff, dry_run=dry_run, memories=memories, turns=turns)


def _age(days: object) -> timedelta | None:
    name = "days"
    if days is None:
        name, setting = SETTING, os.environ.get(SETTING, "").strip()
        if not setting:
            return None
        days = int(setting) if setting.isdecimal() else setting
    if isinstance(days, bool) or not isinstance(days, int) or not 1 <= days <= MOST_DAYS:
        raise InputError(
            f"{name} must be a whole number from 1 to {MOST_DAYS:,}, not {days!r:.80}. "
            "Nothing was destroyed."
        )
    return timedelta(days=days)


def _expired(view: View, cutoff: datetime, kind: Kind | None) -> dict[str, int]:
    """Leads by id. A goal goes as a whole, and only once it is closed."""
    leads = {row.id: row.lead for row in summaries.older_than(view.ledger, cutoff, kind)}
    for thread in goal_steps.threads(view, None):
        goal, ids = goal_steps.as_goal(thread), {memory.id for memory in thread}
        if (goal and goal.state == "open") or not ids <= leads.keys():
            for memory_id in ids:
                leads.pop(memory_id, None)
    return leads
