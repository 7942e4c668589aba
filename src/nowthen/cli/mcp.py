"""`nowthen mcp`."""

from nowthen.cli import options
from nowthen.cli.options import BrainOption, StoreOption
from nowthen.extras import needs
from nowthen.settings import DEFAULT_BRAIN

app = options.commands()


@app.command()
def mcp(store: StoreOption = None, brain: BrainOption = DEFAULT_BRAIN) -> None:
    """Run an MCP server on stdio, for one brain. An MCP client starts this command itself."""
    with needs("mcp"):
        from nowthen.mcp.server import create_server
    from nowthen.mcp.warming import warm_up

    with options.opened(store, brain) as opened:
        warm_up()
        create_server(lambda write: opened).run("stdio")
