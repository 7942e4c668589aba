"""Turns the names in a brain's statements into the entities that they meant."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from nowthen.knowledge.aliases import Aliases
from nowthen.storage import summaries
from nowthen.storage.caching import Codes
from nowthen.storage.graph import rulings
from nowthen.storage.ledger import Ledger
from nowthen.storage.statements import Rows, Statements, in_order

Column = NDArray[np.int32]

NO_CODE = -1
NAME_BYTES = 1600  # What Aliases keeps for each name.


class Resolution:
    """It holds for one revision of a brain, at any date: a name is read as of when it was said.

    In `mentions` the subject is a code of `names`, and the object its code in `entities`. In
    `relations` both ends are entities.
    """

    def __init__(self, statements: Statements, ledger: Ledger, scope: str | None) -> None:
        self.statements = statements
        named, related = statements.seen_from(scope)
        self.aliases = aliases = Aliases(
            statements.spellings(named), statements.namings(related), rulings(ledger), ledger.name
        )
        self.names, self.entities = Codes(aliases.names), Codes[str]()
        self.names_of: dict[str, list[str]] = defaultdict(list)
        for name, meant in aliases.meanings.items():
            for entity in meant:
                self.names_of[entity].append(name)
        self._settled = _column([self._code(aliases.settled.get(name)) for name in self.names])
        name_codes = _column([self.names.get(aliases.id(*w), NO_CODE) for w in statements.wordings])
        related = self._without_closed_goals(related, summaries.closed_goals(ledger))
        related["subject"] = name_codes[related["subject"]]
        related["object"] = name_codes[related["object"]]
        named["subject"] = name_codes[named["subject"]]
        named, implied = self._with_owners(named)
        named["object"] = self._meant(named, "subject")
        self.mentions = named[named["object"] != NO_CODE]
        self.relations = self._resolved(np.concatenate([related, implied]))
        self.titles = list(map(self._title, self.entities))

    def _without_closed_goals(self, related: Rows, closed: set[str]) -> Rows:
        statements = self.statements
        memories = statements.claims.memory[related["claim"]]
        given_up = np.isin(memories, statements.memory_ids.of(closed))
        given_up &= related["predicate"] == statements.predicates["aims_to"]
        return related[~given_up]

    def _with_owners(self, named: Rows) -> tuple[Rows, Rows]:
        """A role mentions its owner too, and implies a relation between the two."""
        names, predicates = self.aliases.names, self.statements.predicates
        owners = _column([self.names.get(self.aliases.owner(n) or "", NO_CODE) for n in names])
        ties = _column(
            [predicates["knows" if n.type == "person" else "has"] for n in names.values()]
        )
        mentions, implied = [named], [named[:0]]
        while len(roles := mentions[-1][owners[mentions[-1]["subject"]] != NO_CODE]):
            roles["object"], roles["predicate"] = roles["subject"], ties[roles["subject"]]
            roles["subject"] = owners[roles["subject"]]
            mentions.append(roles)
            implied.append(roles)
        return np.concatenate(mentions), np.concatenate(implied)

    def _resolved(self, related: Rows) -> Rows:
        related = _with_both_ends(related)
        for end in ("subject", "object"):
            related[end] = self._meant(related, end)
        return in_order(_with_both_ends(related[related["subject"] != related["object"]]))

    def _meant(self, rows: Rows, end: str) -> Column:
        """The entity behind one end of each row. Few names need more than a look-up."""
        meant: Column = self._settled[rows[end]]
        unsettled = meant == NO_CODE
        names, claims = rows[end][unsettled], rows["claim"][unsettled]
        times = self.statements.claims.said_at[claims]
        meant[unsettled] = [
            self._code(self.aliases.entity(self.names.decoded[name], at, claim))
            for name, at, claim in zip(names.tolist(), times.tolist(), claims.tolist(), strict=True)
        ]
        return meant

    def _code(self, entity: str | None) -> int:
        return self.entities[entity] if entity else NO_CODE

    def _title(self, entity: str) -> str:
        """A proper name before a role, and of those the one that the others lead to."""

        def merit(name_id: str) -> tuple[bool, bool, int, str]:
            name = self.aliases.names[name_id]
            return name_id == entity, not name.role, name.written.total(), name.key

        return self.aliases.names[max(self.names_of[entity], key=merit)].spelling

    @property
    def bytes(self) -> int:
        rows: int = self.mentions.nbytes + self.relations.nbytes
        return rows + NAME_BYTES * len(self.names)


class Resolver(Statements):
    """Keeps the latest resolution, until the brain changes or another scope is asked for."""

    def _clear(self) -> None:
        super()._clear()
        self._latest: tuple[tuple[int, str | None], Resolution] | None = None

    def resolution(self, ledger: Ledger, scope: str | None) -> Resolution:
        self.catch_up(ledger)
        if self._latest is None or self._latest[0] != (self.revision, scope):
            self._latest = (self.revision, scope), Resolution(self, ledger, scope)
        return self._latest[1]

    @property
    def bytes(self) -> int:
        return super().bytes + (self._latest[1].bytes if self._latest else 0)


def _column(codes: list[int]) -> Column:
    return np.array(codes, np.int32)


def _with_both_ends(rows: Rows) -> Rows:
    return rows.compress((rows["subject"] != NO_CODE) & (rows["object"] != NO_CODE))
