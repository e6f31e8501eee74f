"""Keeping other web pages away from the board, which shows photos that are not anonymised."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since an ssh tunnel may end on another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_ON_EVERY_RESPONSE = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class OwnPageOnly:
    """Middleware that answers only the board's own page, and an address that the user has opened."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_ON_EVERY_RESPONSE)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        refusal = _why_refused(Headers(scope=scope))
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_guarded)


def _why_refused(headers: Headers) -> str:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):  # Another name that leads here is DNS rebinding.
        return "The board answers only at 127.0.0.1 or localhost. From another machine, use an ssh tunnel."
    own_origin = headers.get("origin") in (None, f"http://{host}")
    # An <img> sends no Origin. To a browser another port of this host is "same-site", so that is refused too.
    own_site = headers.get("sec-fetch-site") in (None, "none", "same-origin")
    if not (own_origin and own_site):
        return "The board does not answer other pages. Paste its address into the address bar."
    return ""
