"""Serving the board on the loopback address."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn

from ...core.errors import EditwrightError
from .following import FollowedProject
from .routes import board_app


class BoardServer:
    """A board that has its port. Requests wait until it runs."""

    def __init__(self, project: FollowedProject, listener: socket.socket) -> None:
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        self._listener = listener
        config = uvicorn.Config(
            board_app(project), log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until `stop` or Ctrl-C. Requests in flight are finished first."""
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True

    def show_in_browser(self) -> None:
        # With no desktop, a browser for the terminal would take over the screen.
        if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()


@contextmanager
def open_board(root: Path, port: int) -> Generator[BoardServer]:
    with _listening(port) as listener, closing(FollowedProject(root)) as project:
        yield BoardServer(project, listener)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "is in use, perhaps by another board" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise EditwrightError(f"Port {port} {cause}. Name another with `--port N`, or any with `--port 0`.") from error
    # Without it, an answer's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
