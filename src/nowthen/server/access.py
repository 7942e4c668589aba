"""Who is calling, and what they may do."""

from dataclasses import dataclass

from fastapi import HTTPException, Request

from nowthen.errors import InputError
from nowthen.server.options import Options
from nowthen.storage import tokens
from nowthen.storage.database import Database


@dataclass(frozen=True, kw_only=True)
class Access:
    """`token` is the token's name, if one is needed. `brains` is None for all of them."""

    token: str | None = None
    brains: list[str] | None = None
    write: bool = True

    def sees(self, brain: str) -> bool:
        return self.brains is None or brain in self.brains

    def check(self, brain: str, *, write: bool) -> None:
        if not self.sees(brain):
            raise HTTPException(403, f"This token is not for the brain {brain!r:.80}.")
        if write and not self.write:
            raise HTTPException(403, "This token can only read. Create one with --write.")

    def first_brain(self, preferred: str) -> str:
        return preferred if self.brains is None or preferred in self.brains else self.brains[0]


class Gate:
    """Tokens are looked up for each request, so a new or revoked one counts at once."""

    def __init__(self, database: Database, options: Options) -> None:
        self._database = database
        self._locked = tokens.exist(database)
        if options.exposed and not self._locked:
            raise InputError(
                "A server that other machines can reach needs tokens, and this store has none. "
                "It was not started. Run `nowthen token create NAME --brain BRAIN --write` first."
            )

    def admit(self, secret: str | None) -> Access | None:
        # It never unlocks: revoking the last token must not let everybody in.
        if not self._locked and not tokens.exist(self._database):
            return Access()
        self._locked = True
        token = tokens.find(self._database, secret) if secret else None
        return Access(token=token.name, brains=token.brains, write=token.write) if token else None


def presented(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def unauthorized(secret: str | None) -> HTTPException:
    message = "This server needs a token. Send the header Authorization: Bearer TOKEN."
    if secret:
        message = "The token is not known here. It may have been revoked."
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
