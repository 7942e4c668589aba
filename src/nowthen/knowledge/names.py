"""What a name's spelling alone says. Nothing here goes by likeness: Roman is never Oman."""

import re
from dataclasses import dataclass

from nowthen.words import fold

OWNER = "User"

_SPEAKER = ("i", "me", "we", "user")
_POSSESSIVE = re.compile(r"(?:(.+)'s|(my|our)|(his|her|its|their)) (.+)", re.IGNORECASE)
_TRIMMINGS = re.compile(r"^(?:the )?(?:project (?=\S+$))?|'s$")
_TITLES = frozenset("mr mrs ms miss dr prof professor sir aunt uncle st".split())
# One has many of these, so "my friend" is not the last friend who was named.
_COMMON_ROLES = re.compile(
    r"(?:old |good |close )?(?:friend|mate|buddy|colleague|co-?worker|teammate|classmate"
    r"|neighbou?r|cousin|client|customer|student|patient)"
)
_SPELLINGS = {
    ".net": ["dotnet"],
    "airflow": ["apache airflow"],
    "amazon web services": ["aws"],
    "azure": ["microsoft azure"],
    "c#": ["csharp", "c sharp"],
    "c++": ["cpp"],
    "dynamodb": ["dynamo"],
    "elasticsearch": ["elastic search"],
    "excel": ["microsoft excel", "ms excel"],
    "express": ["expressjs", "express.js"],
    "go": ["golang"],
    "google cloud": ["gcp", "google cloud platform"],
    "intellij idea": ["intellij"],
    "javascript": ["js"],
    "kafka": ["apache kafka"],
    "kubernetes": ["k8s", "kube"],
    "macos": ["mac os", "osx", "os x"],
    "mongodb": ["mongo"],
    "neovim": ["nvim"],
    "next.js": ["nextjs"],
    "node.js": ["nodejs", "node", "node js"],
    "nuxt": ["nuxtjs", "nuxt.js"],
    "objective-c": ["objc"],
    "photoshop": ["adobe photoshop"],
    "postgresql": ["postgres", "pg", "pgsql", "psql"],
    "python": ["python3", "py"],
    "pytorch": ["torch"],
    "rabbitmq": ["rabbit mq"],
    "react": ["reactjs", "react.js"],
    "ruby on rails": ["rails", "ror"],
    "s3": ["amazon s3", "aws s3"],
    "scikit-learn": ["sklearn"],
    "spark": ["apache spark"],
    "sql server": ["mssql", "ms sql", "microsoft sql server"],
    "sqlite": ["sqlite3"],
    "tailwind css": ["tailwind", "tailwindcss"],
    "teams": ["microsoft teams", "ms teams"],
    "typescript": ["ts"],
    "visual studio code": ["vscode", "vs code"],
    "vue": ["vuejs", "vue.js"],
    "webassembly": ["wasm"],
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others}


@dataclass(frozen=True, slots=True)
class Role:
    """Such as "my sister" or "Ana's project". "Her boss" has no owner that can be known."""

    owner: str | None
    title: str

    @property
    def unique(self) -> bool:
        return not _COMMON_ROLES.fullmatch(self.title)


def written(name: str, speaker: str | None) -> str:
    """The name as anyone could use it: Ana's "my sister" is "Ana's sister"."""
    name = " ".join(name.replace("’", "'").split()).strip('`"*') or name
    first, _, rest = name.partition(" ")
    if name.lower().removeprefix("the ") in _SPEAKER:
        return speaker or OWNER
    return f"{speaker}'s {rest}" if speaker and rest and first.lower() in ("my", "our") else name


def key(name: str) -> str:
    """Equal for names that differ in case, accents, an article or a possessive ending."""
    bare = _TRIMMINGS.sub("", fold(name)) or name
    return re.sub(r"^(?:my|our) ", f"{OWNER.lower()}'s ", bare)


def role(name: str, entity_type: str) -> Role | None:
    """None for a proper name, even one like "King's College" or "Our World in Data"."""
    match = _POSSESSIVE.fullmatch(name)
    if match is None:
        return None
    owner, mine, theirs, title = match.groups()
    is_a_role = (
        entity_type in ("person", "project") if owner else title.islower() or title.isupper()
    )
    if not (is_a_role or (entity_type == "person" and (mine or theirs))):
        return None
    return Role(OWNER if mine else owner and written(owner, None), fold(title))


def usual_spelling(name_key: str) -> str | None:
    """For a technology."""
    return _USUAL.get(name_key)


def first_name(name_key: str) -> str | None:
    """For a person."""
    first, *others = name_key.split() or [""]
    return first if others and first.rstrip(".") not in _TITLES else None
