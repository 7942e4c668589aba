"""Other projects' case files, as the fields of our own cases. Each is known by its content."""

from nowthen.grader.cases import Fields
from nowthen.grader.formats import locomo, longmemeval, sage


def translated(fields: Fields, fallback_id: str) -> Fields:
    if "qa" in fields:
        return locomo.case(fields, fallback_id)
    if "haystack_sessions" in fields:
        return longmemeval.case(fields)
    if "conversation" in fields:
        return sage.case(fields)
    return fields
