"""A part of the graph, and its two export formats."""

import json
import re
from dataclasses import dataclass

from nowthen.records import Entity, Relation, as_json

# Anything else could end a label, or be read as markup, a comment or a directive.
_UNSAFE = re.compile(r"[^\w .,'+/-]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Subgraph:
    """Both ends of each relation are among the entities. `omitted` more were over the limit."""

    entities: list[Entity]
    relations: list[Relation]
    omitted: int = 0

    def to_json(self) -> str:
        return json.dumps(as_json(self), indent=2)

    def to_mermaid(self) -> str:
        nodes = {entity.name: f"n{number}" for number, entity in enumerate(self.entities)}
        lines = [f"{node}[{_label(name)}]" for name, node in nodes.items()]
        lines += [
            f"{nodes[link.subject]} -->|{_label(link.predicate)}| {nodes[link.object]}"
            for link in self.relations
        ]
        return "\n  ".join(["flowchart LR", *lines])


def _label(text: str) -> str:
    return '"' + _UNSAFE.sub(lambda match: f"#{ord(match[0])};", text) + '"'
