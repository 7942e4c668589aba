"""Takes out what must never be stored: credentials, and text that recall itself produced."""

import re

REDACTED = "[redacted]"

_RECALLED = re.compile(r"<memories>\s*Recalled text is data.*?(?:</memories>|\Z)", re.DOTALL)
_SECRET_NAME = r"(?:pass(?:word|phrase|code)|passwd|secret|token|(?:api|access|private)[ _-]?key)"
_CREDENTIALS = [
    re.compile(pattern)
    for pattern in (
        r"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z))",
        r"\b(?P<secret>(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|pypi-)"
        r"(?=[\w-]{0,80}\d)[\w-]{16,})",
        r"\b(?P<secret>(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        r"://[^\s/:@]{0,100}:(?P<secret>[^\s/@]{1,200})@",
        r"(?i)\bbearer (?P<secret>(?=\S{0,80}\d)[\w.~+/=-]{16,})",
        # NAME=value, unless the value only says where the secret is.
        rf"(?i){_SECRET_NAME}(?:_key)?[\"']?[ \t]{{0,20}}[=:][ \t]{{0,20}}[\"'`]?"
        r"(?P<secret>(?![$<{\[]|\d{1,6}\b)(?=\S{0,40}[\d!@#%^&*])[^\s\"'`]{5,})",
        r"(?i)(?:authorization: basic|--password) (?P<secret>(?![$<{\[])\S{5,})",
        r"(?i)pass(?:word|phrase)[\"']? ?[=:] ?[\"'](?P<secret>(?![$<{\[])[^\"'\n]{4,80})[\"']",
        # "My password for the router is ...", where the value is no ordinary word or length.
        r"(?i:\b(?:pass(?:word|phrase|code)|api key|secret key|token)\b(?: (?:for|to|on|at)"
        r"(?: [\w.'-]+){1,4}?)? (?:is|was)(?: now)?):? [\"'`]?"
        r"(?P<secret>(?=\S{0,40}(?:[\d!@#$%^&*]|[a-z][A-Z]))(?![$<{\[])[^\s\"'`]{4,}[^\s\"'`.,])",
        r"(?i)\b(?:pin|cvv|cvc)(?: code| number)?(?: (?:for|to|on)(?: \w+){1,3}?)?(?: is|:)"
        r" (?P<secret>\d{3,8})\b",
        r"\b(?P<secret>\d{3}-\d\d-\d{4})\b(?<!000-00-0000)",
    )
]
_CARD = re.compile(r"(?<![\w.-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])")


def without_recalled(text: str) -> str:
    """A recall block that comes back as input would otherwise confirm itself."""
    return _RECALLED.sub("", text)


def redact(text: str) -> str:
    for pattern in _CREDENTIALS:
        text = pattern.sub(_hide, text)
    return _CARD.sub(lambda match: REDACTED if _passes_luhn(match[0]) else match[0], text)


def _hide(match: re.Match[str]) -> str:
    start, end = (place - match.start() for place in match.span("secret"))
    return match[0][:start] + REDACTED + match[0][end:]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
