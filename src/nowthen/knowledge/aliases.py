"""Decides which names are one entity. It is pure, and is worked out afresh from what is stored.

Each name has an id, the hash of its key, and at most one step to another name: by the user's
ruling, else by a spelling, a first name, or what a role was said to be. An entity is known by the
id at which the steps end.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from nowthen.knowledge import names
from nowthen.knowledge.names import OWNER, Role
from nowthen.storage.statements import Naming, Said, Spelling

UNNAMED = "role of "  # Starts the id of whoever has a role, while no name is known for them.


def _id(name_key: str) -> str:
    return hashlib.sha256(name_key.encode()).hexdigest()[:24]


@dataclass(slots=True)
class Name:
    key: str
    role: Role | None = None
    written: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)

    @property
    def type(self) -> str:
        return commonest(self.types)

    @property
    def spelling(self) -> str:
        return max(
            self.written, key=lambda w: (not w.endswith("'s"), not w.islower(), self.written[w], w)
        )


def commonest(types: Counter[str]) -> str:
    """A name that was only ever an owner, as in "Ana's project", is taken for a person."""
    return max(sorted(types), key=types.__getitem__, default="person")


class Aliases:
    def __init__(
        self,
        spellings: Iterable[Spelling],
        namings: Iterable[Naming],
        rulings: Mapping[str, str],
        brain: str,
    ) -> None:
        self.names: dict[str, Name] = {}
        self._ids: dict[tuple[str, str | None], str] = {}
        self._rulings = rulings
        for stored, speaker, entity_type, count in spellings:
            self._add(stored, speaker, entity_type, count)
        self._steps = self._by_spelling() | self._by_first_name() | self._by_brain(brain)
        self._in_claim: dict[tuple[int, str], str] = {}
        self._holders: dict[str, list[tuple[str, Said]]] = defaultdict(list)
        # "My sister" has to be known before "my sister's dog" can be.
        for naming in sorted(namings, key=lambda naming: "".join(naming.ends).count("'s ")):
            self._learn(naming)
        # Every entity that each name has meant. Most have meant one, whatever the time.
        self.meanings = {name: self._possible(name) for name in self.names}
        self.settled = {
            name: entity
            for name, meant in self.meanings.items()
            if len(meant) == 1 and (entity := self._follow(name, 0, None, ()))
        }

    def id(self, stored: str, speaker: str | None = None) -> str:
        if (stored, speaker) not in self._ids:
            self._ids[stored, speaker] = _id(names.key(names.written(stored, speaker)))
        return self._ids[stored, speaker]

    def entity(self, name: str, at: int, claim: int | None = None) -> str | None:
        """Whom a name meant at a time. None for a role of someone unknown, such as "her boss"."""
        return self.settled.get(name) or self._follow(name, at, claim, ())

    def owner(self, name: str) -> str | None:
        """The id of "Ana" in "Ana's project"."""
        role = self.names[name].role if name in self.names else None
        return self.id(role.owner) if role and role.owner else None

    def _possible(self, name: str, passed: tuple[str, ...] = ()) -> set[str]:
        if name in passed:
            return set(passed)
        passed += (name,)
        if step := self._fixed_step(name):
            return {name} if step == name else self._possible(step, passed)
        if (role := self.names[name].role) is None:
            return {name}
        owners = self._possible(self.id(role.owner), passed) if role.owner else set()
        posts = {_post(owner, role) for owner in owners}
        holders = {holder for post in posts or [name] for holder, _ in self._holders.get(post, ())}
        return posts.union(*(self._possible(holder, passed) for holder in holders))

    def merging(self, name: str, into: str, at: int) -> dict[str, str]:
        """The rulings that make one entity of two."""
        one, other = self.entity(name, at) or name, self.entity(into, at) or into
        if one == other:
            return {}
        moved = self._members(one, at) if one.startswith(UNNAMED) else [one]
        return dict.fromkeys(moved, into if other.startswith(UNNAMED) else other)

    def splitting(self, name: str, at: int) -> dict[str, str]:
        """The rulings that set a name apart and keep the rest together. Empty if it is alone."""
        rest = [other for other in self._members(self.entity(name, at), at) if other != name]
        if not rest:
            return {}
        led = [
            other
            for other in rest
            if name in (self._fixed_step(other), self._holder(other, at, None, ()))
        ]
        unmoved = [other for other in rest if self._follow(other, at, None, (name,)) != name]
        return dict.fromkeys(led, (unmoved or led)[0]) | {name: name}

    def _members(self, entity: str | None, at: int) -> list[str]:
        found = (name for name in self.names if self.entity(name, at) == entity)
        return sorted(found, key=lambda name: (self.names[name].role is not None, name))

    def _follow(self, name: str, at: int, claim: int | None, passed: tuple[str, ...]) -> str | None:
        if name in passed:  # A ruling and a later statement can point at each other.
            return min(passed[passed.index(name) :])
        step = self._fixed_step(name) or self._holder(name, at, claim, passed)
        if step is None or step == name or step.startswith(UNNAMED):
            return step
        return self._follow(step, at, claim, (*passed, name))

    def _fixed_step(self, name: str) -> str | None:
        """None for a role, whose holder depends on the time."""
        step = self._rulings.get(name) or self._steps.get(name)
        return step or (None if name in self.names and self.names[name].role else name)

    def _holder(self, name: str, at: int, claim: int | None, passed: tuple[str, ...]) -> str | None:
        role = self.names[name].role if name in self.names else None
        if claim is not None and (claim, name) in self._in_claim:
            return self._in_claim[claim, name]
        if role is None or role.owner is None:
            return None
        owner = self._follow(self.id(role.owner), at, claim, (*passed, name))
        if owner is None:
            return None
        post = _post(owner, role)
        holders = _at(self._holders.get(post, ()), at) if role.unique else set()
        entities = {self._follow(holder, at, None, (*passed, name)) for holder in holders}
        return min(holders) if len(entities) == 1 else post

    def _add(self, stored: str, speaker: str | None, entity_type: str | None, count: int) -> None:
        written = names.written(stored, speaker)
        name_key = names.key(written)
        name_id = self._ids[stored, speaker] = _id(name_key)
        name = self.names.get(name_id) or self.names.setdefault(name_id, Name(name_key))
        name.written[written] += count
        if entity_type:
            name.types[entity_type] += count
        role = names.role(written, entity_type or "person")
        name.role = name.role or role
        if role and role.owner:
            self._add(role.owner, None, None, count)

    def _by_spelling(self) -> dict[str, str]:
        return {
            name_id: _id(usual)
            for name_id, name in self.names.items()
            if (usual := names.usual_spelling(name.key)) and "technology" in name.types
        }

    def _by_first_name(self) -> dict[str, str]:
        people = {
            i: name for i, name in self.names.items() if name.type == "person" and not name.role
        }
        in_full = defaultdict(list)
        for name_id, name in people.items():
            in_full[names.first_name(name.key)].append(name_id)
        return {
            i: in_full[name.key][0] for i, name in people.items() if len(in_full[name.key]) == 1
        }

    def _by_brain(self, brain: str) -> dict[str, str]:
        """A person who has the brain's name is its owner."""
        named = self.names.get(self.id(brain))
        is_owner = named and named.type == "person" and not named.role
        return {self.id(OWNER): self.id(brain)} if is_owner else {}

    def _learn(self, naming: Naming) -> None:
        ends, said = [self.id(end, naming.speaker) for end in naming.ends], naming.said
        roles = {end: role for end in ends if end in self.names and (role := self.names[end].role)}
        if len(roles) != 1 or len(set(ends) & self.names.keys()) != 2:
            return
        [(name, role)], [holder] = roles.items(), set(ends) - roles.keys()
        self._in_claim[said.claim, name] = holder
        owner = role.owner and self._follow(self.id(role.owner), said.said_at, said.claim, ())
        self._holders[_post(owner, role) if owner else name].append((holder, said))


def _post(owner: str, role: Role) -> str:
    return f"{UNNAMED}{owner} {role.title}"


def _at(holders: Sequence[tuple[str, Said]], at: int) -> set[str]:
    """Who held a role at a time, or else the last before it, or else the first after."""
    if holding := {holder for holder, said in holders if said.valid_from <= at < said.valid_to}:
        return holding
    starts = [said.valid_from for _, said in holders]
    nearest = max((start for start in starts if start <= at), default=min(starts, default=0))
    return {holder for holder, said in holders if said.valid_from == nearest}
