"""The pages and the actions behind them, for one browser on this machine."""

import inspect
import json
import re
import socket
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files

import jinja2
import uvicorn
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from errata.cli import candle_shop
from errata.cli.web_demo.visit import File, Visit
from errata.errors import ErrataError, explain

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 64_000
_COMMANDS = (
    "cd storefront && npm i dayjs",
    "pnpm add dayjs",
    'echo "npm install"',
    "git push -uf origin main",
    "rm -rf .errata",
)
_COMMENT_LINE = re.compile(r"(?m)^<!--.*-->$")
_OWN_FILES_ONLY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:;"
    " base-uri 'none'; form-action 'none'"
)
_ON_EVERY_ANSWER = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class _Outcome:
    result: object
    files: list[File]


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        raise ErrataError(f"Port {port} cannot be used. Give --port another, or leave it out.") from None


def serve(site: Starlette, listener: socket.socket) -> None:
    """Until Ctrl+C."""
    config = uvicorn.Config(site, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def build(visit: Visit, port: int, model: str | None, sample_dashboard: Callable[[], str]) -> Starlette:
    actions: dict[str, Callable[..., object]] = {
        "files": lambda: None,
        "decide": visit.decide,
        "edit": visit.edit,
        "ask": visit.ask,
        "judge": visit.judge,
    }

    def front_page(request: Request) -> Response:
        shop = {"drafts": candle_shop.DRAFTS, "questions": candle_shop.QUESTIONS, "commands": _COMMANDS}
        return _page("shop.html", model=model, **shop)

    def report(request: Request) -> Response:
        return _page("report.html", report=_as_html(visit.report()))

    async def act(request: Request) -> Response:
        try:
            action = actions.get(request.path_params["action"])
            if not action:
                raise ErrataError("There is no such action.")
            fields = await _fields(request, action)
            result = await run_in_threadpool(action, **fields)
            return JSONResponse(asdict(_Outcome(result, await run_in_threadpool(visit.files))))
        except (ErrataError, OSError) as error:
            return JSONResponse({"error": explain(error)}, status_code=400)

    async def guard(request: Request, go_on: Callable[[Request], Awaitable[Response]]) -> Response:
        if not _is_from_our_page(request, port):
            return PlainTextResponse(f"Open http://{LOOPBACK}:{port}/ itself.", status_code=403)
        response = await go_on(request)
        response.headers.update(_ON_EVERY_ANSWER)
        return response

    # A dashboard brings its own policy.
    routes = [
        Route("/", front_page),
        Route("/page.css", lambda request: Response(_source("page.css"), media_type="text/css")),
        Route("/page.js", lambda request: Response(_source("page.js"), media_type="text/javascript")),
        Route("/report", report),
        Route("/dashboard", lambda request: HTMLResponse(visit.dashboard())),
        Route("/dashboard/sample", lambda request: HTMLResponse(sample_dashboard())),
        Route("/api/{action}", act, methods=["POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _is_from_our_page(request: Request, port: int) -> bool:
    """Any site can make a browser send requests here, and can point its own name at this address."""
    host = request.headers.get("host", "")
    # A browser leaves out the default port.
    suffix = "" if port == 80 else f":{port}"
    return (
        host in (f"{LOOPBACK}{suffix}", f"localhost{suffix}")
        and request.headers.get("origin") in (None, f"http://{host}")
        and request.headers.get("sec-fetch-site") in (None, "none", "same-origin")
    )


async def _fields(request: Request, action: Callable[..., object]) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            raise ErrataError(f"That is too long for the demo, which takes {_LARGEST_REQUEST // 1000} KB.")
    wanted = list(inspect.signature(action).parameters)
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict) or not all(isinstance(sent.get(name), str) for name in wanted):
        raise ErrataError(f"Send a JSON object with these texts: {', '.join(wanted)}.")
    # JSON can hold half an emoji, and UTF-8 cannot.
    return {name: sent[name].encode(errors="replace").decode() for name in wanted}


def _as_html(report: str) -> Markup:
    """A visitor's text is in it, so nothing may become a tag, an image or a link."""
    markdown = MarkdownIt("js-default").disable("image")
    tokens = markdown.parse(_COMMENT_LINE.sub("", report))
    for token in tokens:
        # The alignment of a table's cell is an inline style, which the page's policy forbids.
        token.attrs.clear()
        if token.children:
            token.children = [child for child in token.children if child.tag != "a"]
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _page(name: str, **values: object) -> Response:
    html = _templates().get_template(name).render(values)
    return HTMLResponse(html, headers={"Content-Security-Policy": _OWN_FILES_ONLY})


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FunctionLoader(_source)
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
