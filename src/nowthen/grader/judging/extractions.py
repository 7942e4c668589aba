"""Judges entities, by exact name and type, and relations, by both ends and the predicate."""

from nowthen.grader.cases import Extraction
from nowthen.grader.judging.marks import Fault, Mark
from nowthen.grader.protocol import Graph
from nowthen.grader.record import Seen

Fact = tuple[str, ...]
# Something that the system found, and every expected fact that would count as it.
Finding = tuple[Fact, set[Fact]]
SAME = "is"  # Joins a role to its name. A system may show it by merging the two.


def judge(case: Extraction, seen: Seen) -> Mark:
    graph = seen.graph or Graph()
    mark = Mark(id=case.id, group=case.group, asked=case.text, seen=seen, credit=1.0)
    entities: set[Fact] = {(_key(name), kind) for name, kind in case.entities.items()}
    relations: set[Fact] = {(_key(s), p, _key(o)) for s, p, o in case.relations}
    complaints = [
        *_count(mark, "entity", entities, _entities(graph)),
        *_count(mark, "relation", relations, _relations(graph, relations)),
    ]
    if complaints:
        mark.credit, mark.fault = 0.0, Fault("write", " ".join(complaints))
    return mark


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("’", "'").split()).removeprefix("the ")


def _names(graph: Graph) -> dict[str, set[str]]:
    return {_key(e.name): {_key(name) for name in (e.name, *e.aliases)} for e in graph.entities}


def _entities(graph: Graph) -> list[Finding]:
    names = _names(graph)
    return [
        ((entity.name, entity.type), {(name, entity.type) for name in names[_key(entity.name)]})
        for entity in graph.entities
    ]


def _relations(graph: Graph, expected: set[Fact]) -> list[Finding]:
    names = _names(graph)

    def ends(name: str) -> set[str]:
        return names.get(_key(name), {_key(name)})

    stated: list[Finding] = [
        ((s, p, o), {(subject, p, target) for subject in ends(s) for target in ends(o)})
        for s, p, o in graph.relations
    ]
    merged: list[Finding] = [
        (fact, {fact})
        for fact in expected
        if fact[1] == SAME and any({fact[0], fact[2]} <= group for group in names.values())
    ]
    return [f for f in stated if f[1] & expected or not any(map(_possessive, f[1]))] + merged


def _possessive(relation: Fact) -> bool:
    """Cases leave out what a name already says, as in "I > knows > my sister"."""
    owner, predicate, name = relation
    starts = (
        ("my ", "our ", "user's ") if owner == "i" else (f"{owner}'s ", "his ", "her ", "their ")
    )
    return predicate in ("knows", "has") and name.startswith(starts)


def _count(mark: Mark, name: str, expected: set[Fact], findings: list[Finding]) -> list[str]:
    missed = expected.difference(*(readings for _, readings in findings))
    extra = {fact for fact, readings in findings if not readings & expected}
    mark.count_f1(name, right=len(expected) - len(missed), extra=len(extra), missed=len(missed))
    return [
        f"{label} {name}: {' > '.join(fact)}."
        for label, facts in (("Missed", missed), ("Extra", extra))
        for fact in sorted(facts)
    ]
