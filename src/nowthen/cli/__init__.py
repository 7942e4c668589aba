"""The `nowthen` command. Only the module of the command that was asked for is imported."""

import io
import os
import sys
from importlib import import_module

from nowthen import __version__
from nowthen.errors import InputError, NowthenError

# Exit codes. UNKNOWN is also for a check that fails.
DONE, UNKNOWN, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130

# Each command, its module in this package, and its line in the help.
COMMANDS = {
    "Start here": {
        "demo": ("demo", "Watch it work, on a temporary store"),
        "chat": ("chat", "Talk to the agent"),
    },
    "Write": {
        "remember": ("write", "Store a note"),
        "observe": ("write", "Store a chat turn, if it is worth keeping"),
        "import": ("importing", "Import chat exports, documents and other memories"),
    },
    "Read": {
        "recall": ("read", "Answer a question, or say that it was never told"),
        "search": ("read", "Rank memories and turns"),
        "list": ("read", "List memories"),
        "get": ("read", "Show a memory and its sources"),
        "history": ("read", "Show what came before and after a memory"),
        "brains": ("read", "List the store's brains"),
        "briefing": ("summaries", "The memories to start a conversation with"),
        "profile": ("summaries", "A summary of what is known"),
        "graph": ("graph", "Entities and their relations"),
        "goals": ("goals", "Set, list, update and close goals"),
    },
    "Correct": {
        "edit": ("amend", "Correct a memory"),
        "pin": ("amend", "Keep a memory from fading"),
        "settle": ("amend", "Close a conflict"),
        "undo": ("amend", "Take back a wrong replacement or merge"),
        "forget": ("amend", "Destroy a memory, source or conversation"),
        "erase": ("amend", "Destroy a whole brain"),
        "expire": ("summaries", "Destroy memories past an age"),
    },
    "Serve": {
        "serve": ("serve", "Run the HTTP API and the memory browser"),
        "mcp": ("mcp", "Run an MCP server on stdio"),
        "token": ("serve", "Create, list and revoke access tokens"),
        "health": ("health", "Tool calls, errors and latency"),
    },
    "Maintain": {
        "export": ("exporting", "Write memories to a file"),
        "backup": ("exporting", "Copy the store while it is in use"),
        "check": ("exporting", "Verify the store, and rebuild its indexes"),
        "reread": ("models", "Have the LLM read the sources that it missed"),
        "reembed": ("models", "Change the store's embedder"),
        "grade": ("grade", "Score any memory system"),
    },
}


def overview() -> str:
    lines = ["Usage: nowthen COMMAND [OPTIONS]", "", "Long-term memory for AI agents."]
    for group, commands in COMMANDS.items():
        lines += ["", f"{group}:", *(f"  {name:<10}{text}" for name, (_, text) in commands.items())]
    return "\n".join([*lines, "", "`nowthen COMMAND --help` lists a command's options."])


def run(arguments: list[str]) -> int:
    if arguments[1:] and arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "help", "--version"):
        print(f"nowthen {__version__}" if name == "--version" else overview())
        return DONE
    modules = {key: module for group in COMMANDS.values() for key, (module, _) in group.items()}
    if name not in modules:
        from difflib import get_close_matches

        hints = [f"Did you mean {close}?" for close in get_close_matches(name, modules, 1)]
        hint = "Options follow the command." if name.startswith("-") else "See nowthen --help."
        raise InputError(f"There is no command {name!r}. {(hints or [hint])[0]}")
    from typer.main import get_group

    command = get_group(import_module(f"nowthen.cli.{modules[name]}").app)
    try:
        command.main(arguments, "nowthen", help_option_names=["-h", "--help"])
    except SystemExit as stop:
        return int(stop.code or DONE)
    return DONE


def main() -> int:
    # A Windows console or pipe may default to a code page that cannot hold what users store.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return run(sys.argv[1:])
    except NowthenError as error:
        from nowthen.words import plain

        print(f"error: {plain(str(error))}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, ValueError | LookupError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # As in `nowthen list | head`.
        _drop_output()
        return DONE
    except OSError as error:  # As when the output is sent to a full disk.
        print(f"error: {error}. The command did not finish.", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _drop_output()
        return FAILED


def _drop_output() -> None:
    """Or Python would try to write the rest again as it exits, and fail with a message."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
