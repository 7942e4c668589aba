"""`nowthen serve`, and the tokens that guard it."""

import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import nowthen
from nowthen.cli import options, output
from nowthen.cli.options import BrainOption, JsonOption, StoreOption
from nowthen.errors import InputError
from nowthen.extras import needs
from nowthen.server.options import HOST, MAX_BODY, PORT, RATE_LIMIT, Options
from nowthen.settings import DEFAULT_BRAIN

app, token = options.commands(), options.commands()
app.add_typer(token, name="token", help="Create, list and revoke tokens.", no_args_is_help=True)


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(envvar="NOWTHEN_HOST", help="Any but loopback needs tokens.")
    ] = HOST,
    port: Annotated[
        int, typer.Option(envvar="NOWTHEN_PORT", min=0, max=65535, help="0 picks a free one.")
    ] = PORT,
    demo: Annotated[
        bool, typer.Option("--demo", help="Serve sample data, from a temporary store.")
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(envvar="NOWTHEN_ALLOW_HOST", help="A name that a proxy reaches it by."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(envvar="NOWTHEN_ALLOW_ORIGIN", help="A web page that may call the API."),
    ] = None,
    max_body: Annotated[
        int, typer.Option(envvar="NOWTHEN_MAX_BODY", min=1, help="Bytes in a request.")
    ] = MAX_BODY,
    rate_limit: Annotated[
        int,
        typer.Option(envvar="NOWTHEN_RATE_LIMIT", min=0, help="Requests a minute. 0 is no limit."),
    ] = RATE_LIMIT,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
) -> None:
    """Run the HTTP API, MCP at /mcp, and the memory browser."""
    with needs("server"):
        from nowthen.server import running, sample
        from nowthen.server.app import create_app
    from nowthen.mcp.warming import warm_up

    chosen = Options(
        host=host,
        brain=sample.BRAIN if demo else brain,
        allowed_hosts=tuple(map(_host_name, allow_host or ())),
        allowed_origins=tuple(map(_origin, allow_origin or ())),
        max_body=max_body,
        rate_limit=rate_limit,
        demo=demo,
    )
    if demo and (store or chosen.exposed):
        raise InputError("--demo has a store of its own, and runs on loopback only.")
    with ExitStack() as stack:
        location = Path(stack.enter_context(TemporaryDirectory()), "demo.db") if demo else store
        opened = stack.enter_context(nowthen.open(location, reader="local" if demo else None))
        opened.brain(chosen.brain)  # Refuses a bad name now, and not at the first request.
        server = running.server(create_app(opened, chosen))
        listener = stack.enter_context(running.listen(host, port))
        if demo:
            print("Writing the sample data...", file=sys.stderr)
            sample.fill(opened)
        warm_up()
        print(f"Serving at {running.url(listener)} (Ctrl+C stops it)", flush=True)
        running.until_stopped(server, listener)


def _host_name(given: str) -> str:
    if not given or "/" in given or "*" in given or given.count(":") == 1:
        raise InputError(f"--allow-host takes a bare name such as memory.example.com: {given!r}.")
    return given.lower().strip("[]")


def _origin(given: str) -> str:
    origin = given.lower().removesuffix("/")
    scheme, _, place = origin.partition("://")
    if not (scheme and place) or "/" in place or "*" in place:
        raise InputError(f"--allow-origin takes an origin such as https://example.com: {given!r}.")
    return origin


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="What to list and revoke it by.")],
    brain: Annotated[
        list[str] | None, typer.Option(help="A brain that it is for. Repeat it for more.")
    ] = None,
    all_brains: Annotated[bool, typer.Option("--all-brains", help="Future ones too.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Without this, it only reads.")] = False,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Make a token, and print it. Only its hash is kept."""
    from nowthen import checking
    from nowthen.storage import tokens
    from nowthen.store import shared

    if bool(brain) == all_brains:
        raise InputError("Say what the token is for: either --brain NAME or --all-brains.")
    checking.name(name, "The token's name")
    brains = [checking.name(one, "The brain's name") for one in brain] if brain else None
    with nowthen.open(store) as opened:
        parts = shared(opened)
        secret = tokens.create(parts.database, name, brains, write=write, now=parts.now())
    if json:
        output.show_json({"name": name, "token": secret, "brains": brains, "write": write})
    else:
        print(secret)
        print("It is not shown again. Servers on this store now need a token.", file=sys.stderr)


@token.command("list")
def list_tokens(store: StoreOption = None, json: JsonOption = False) -> None:
    """Show each token's name and what it allows."""
    from nowthen.storage import tokens
    from nowthen.store import shared

    with nowthen.open(store) as opened:
        found = tokens.listed(shared(opened).database)
    if json:
        output.show_json(found)
    elif not found:
        output.say("No tokens. `nowthen token create` makes one.")
    else:
        for one in found:
            brains = "all brains" if one.brains is None else ", ".join(one.brains)
            allowed = f"  {'write' if one.write else 'read'}: {brains}  "
            output.say((one.name, "bold"), allowed, (f"made {one.created_at.date()}", "dim"))


@token.command()
def revoke(name: str, store: StoreOption = None, json: JsonOption = False) -> None:
    """End a token at once, on running servers too."""
    from nowthen.storage import tokens
    from nowthen.store import shared

    with nowthen.open(store) as opened:
        tokens.revoke(shared(opened).database, name)
    if json:
        output.show_json({"revoked": name})
    else:
        output.say(("revoked   ", "green"), name)
