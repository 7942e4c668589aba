"""Puts the server together: the routes, inside the guard, inside the metrics."""

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from prometheus_client import CollectorRegistry
from starlette.routing import Route

from nowthen import __version__
from nowthen.server import metrics, pages, problems
from nowthen.server.access import Gate
from nowthen.server.guard import Guard
from nowthen.server.mcp_endpoint import McpEndpoint
from nowthen.server.options import Options
from nowthen.server.routes import chat, goals, graph, memories, operations, telling
from nowthen.store import Store, shared


def create_app(store: Store, options: Options) -> FastAPI:
    gate, registry = Gate(shared(store).database, options), CollectorRegistry()
    mcp = McpEndpoint(store, options)
    app = FastAPI(
        title="nowthen",
        summary="Long-term memory for AI agents.",
        version=__version__,
        lifespan=mcp.running,
        docs_url=None,  # These two pages load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,  # Else DELETE /v1/brains/a/ is sent on to erase the brain.
        responses=problems.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        # The guard checks the token. This only names it in the OpenAPI document.
        dependencies=[Depends(HTTPBearer(auto_error=False, scheme_name="token"))],
    )
    app.state.store, app.state.options, app.state.registry = store, options, registry
    for module in (telling, memories, graph, goals, chat, operations):
        app.include_router(module.router)
    app.router.routes.append(Route("/mcp", mcp, methods=["POST"]))
    pages.install(app)
    problems.install(app)
    app.add_middleware(Guard, options, gate)
    if options.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=options.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(metrics.Measured, registry)
    metrics.watch_tools(store.telemetry, registry)
    return app
