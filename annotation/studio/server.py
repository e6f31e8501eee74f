"""Starting and stopping a project's own Label Studio."""

import json
import os
import secrets
import signal
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...core.errors import EditwrightError
from ...core.formats.files import write_atomically
from ...core.progress import notice
from ...core.project import OpenProject

URL = "LABEL_STUDIO_URL"
KEY = "LABEL_STUDIO_API_KEY"
OWNER = "curator@editwright.localhost"
_START_SECONDS = 900
# The system hands out high ports to other programs, which could take one while the server starts.
_USUAL_PORTS = range(8080, 8280)
_EVERYWHERE = "0.0.0.0"


@dataclass
class Server:
    """The address, credentials and process of a project's own Label Studio, as server.json holds them."""

    host: str = "127.0.0.1"
    port: int = 8080
    token: str = field(default_factory=lambda: secrets.token_hex(20))
    password: str = field(default_factory=lambda: secrets.token_hex(12))
    pid: int = 0

    @property
    def url(self) -> str:
        return f"http://{'127.0.0.1' if self.host == _EVERYWHERE else self.host}:{self.port}"

    @property
    def public_url(self) -> str:
        return f"http://{socket.gethostname()}:{self.port}" if self.host == _EVERYWHERE else self.url


def home_of(project: OpenProject) -> Path:
    return project.root / "work" / "studio"


def managed_server(project: OpenProject) -> Server | None:
    path = home_of(project) / "server.json"
    return Server(**json.loads(path.read_text())) if path.exists() else None


def start(project: OpenProject, host: str | None, port: int | None) -> Server:
    """Start the server unless it is running. Its address stays the same from one start to the next, if it can."""
    from filelock import FileLock

    from .install import server_program

    server = managed_server(project) or Server()
    if project.secret(URL) and project.secret(KEY) != server.token:
        raise EditwrightError(
            f"This project uses the Label Studio at {project.secret(URL)}. "
            f"To run its own instead, remove {URL} from .env and from the environment."
        )
    (home_of(project) / "files" / "shown").mkdir(parents=True, exist_ok=True)
    with FileLock(home_of(project) / "lock"):
        server = managed_server(project) or server
        if not _is_running(project):
            program = server_program()
            server.host = host or server.host
            server.port = _free_port(server.host, [port] if port else [server.port, *_USUAL_PORTS])
            _save(project, server)  # The token counts on the first start only, so it must never be lost.
            server.pid = _launch(project, server, program)
        elif (host or server.host, port or server.port) != (server.host, server.port):
            raise EditwrightError(f"Label Studio is running at {server.url}. Run `editwright studio stop` first.")
        _save(project, server)
        _await_health(project, server)
        _share_credentials(project, server)
    return server


def stop(project: OpenProject) -> bool:
    """Stop the server. Return False if it was not running."""
    server = managed_server(project)
    if not (server and server.pid and _is_running(project)):
        return False
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGTERM)
        deadline = time.monotonic() + 20
        while _is_running(project):
            if time.monotonic() > deadline:
                os.killpg(server.pid, signal.SIGKILL)
            time.sleep(0.1)
    return True


def _save(project: OpenProject, server: Server) -> None:
    write_atomically(home_of(project) / "server.json", json.dumps(asdict(server)), 0o600)


def _is_running(project: OpenProject) -> bool:
    """Test the lock that the server inherits. A process id would prove nothing, since ids are reused."""
    import fcntl

    with (home_of(project) / "running").open("a") as probe:
        try:
            fcntl.flock(probe, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _free_port(host: str, wanted: list[int]) -> int:
    problem = None
    for port in wanted:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((host, port))
                return probe.getsockname()[1]
            except OSError as error:
                problem = error.strerror
    raise EditwrightError(f"Cannot listen on {host}:{wanted[0]}: {problem}. Choose another --port or --host.")


def _launch(project: OpenProject, server: Server, program: Path) -> int:
    import fcntl

    home = home_of(project)
    settings = {
        "BASE_DATA_DIR": str(home / "data"),
        "USERNAME": OWNER,
        "PASSWORD": server.password,
        "USER_TOKEN": server.token,
        "ENABLE_LEGACY_API_TOKEN": "true",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(home / "files"),
        "TASK_LOCK_TTL": "600",  # By default, a closed tab keeps its sample from others for a day.
        "COLLECT_ANALYTICS": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "LATEST_VERSION_CHECK": "false",
        "FEATURE_FLAGS_OFFLINE": "true",
    }
    # The server reads bare names such as HOST and DEBUG too, and has no use for the user's keys.
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "LANG", "TMPDIR") if name in os.environ}
    environment |= {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
    # It has no switch for the tips that it fetches from GitHub. A proxy with no host fails before any connection.
    environment["https_proxy"] = "http://"
    if (home / "data").exists():
        notice("Starting Label Studio.")
    else:
        notice("Starting Label Studio. The first start takes a minute or more.")
    command = [program, "start", "--no-browser", "--internal-host", server.host, "--port", str(server.port)]
    write_atomically(home / "server.log", "", 0o600)
    with (home / "server.log").open("a") as log, (home / "running").open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        return subprocess.Popen(
            command,
            env=environment,
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            pass_fds=[held.fileno()],
        ).pid


def _await_health(project: OpenProject, server: Server) -> None:
    import httpx

    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.5)
        with suppress(httpx.HTTPError):
            if httpx.get(f"{server.url}/health", trust_env=False).is_success:
                return
        if not _is_running(project):
            break
    log = home_of(project) / "server.log"
    ending = "".join(f"\n  {line[:300]}" for line in log.read_text(errors="replace").strip().splitlines()[-6:])
    raise EditwrightError(f"Label Studio did not start. Fix the cause and run this again. {log} ends:{ending}")


def _share_credentials(project: OpenProject, server: Server) -> None:
    values = {
        URL: server.url,
        KEY: server.token,
        "LABEL_STUDIO_USERNAME": OWNER,
        "LABEL_STUDIO_PASSWORD": server.password,
    }
    project.set_secrets(values)
