"""The board's addresses: each reads its parameters, calls one view or action, and answers in JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ...core.errors import EditwrightError, describe, plain_errors
from ...core.samples.tasks import Task
from ...core.workspace.folder import Busy
from .actions import Action, Actions, NeedsConfirmation
from .browsing import files_view, vetoes_view
from .cards import Stretch
from .following import FollowedProject, Snapshot
from .guard import OwnPageOnly
from .pictures import NotShown, Thumbnails, large_view, shown_file
from .reasons import file_view
from .search import Encoders, nearest
from .steering import task_named
from .views import board_view, candidates, task_view

_PAGES = Path(__file__).with_name("pages")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LARGEST_UPLOAD = 64_000_000


class Parameters(BaseModel, extra="forbid"):
    """What an address may carry after its `?`."""

    task: str = ""
    slot: Annotated[int, Field(ge=0)] | None = None
    start: Annotated[int, Field(ge=0)] = 0
    count: Annotated[int, Field(ge=1, le=200)] = 24
    text: Annotated[str, Field(max_length=1000)] = ""
    image: str = ""
    group: str = "all"
    source: str = ""
    path: str = ""

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.start, self.count)


class Call:
    """One request, read to its end."""

    def __init__(self, request: Request, body: bytes) -> None:
        self.request = request
        self.body = body
        self.given = Parameters.model_validate(dict(request.query_params))

    def task_in(self, snapshot: Snapshot) -> Task:
        task = snapshot.tasks.get(self.given.task) or task_named(snapshot.project, self.given.task)
        if (self.given.slot or 0) >= task.images:
            raise EditwrightError(f"{task.id} has no such role. Reload the page.")
        return task


class Endpoints:
    """What answers at each address under /api. They run in threads, since they block."""

    def __init__(self, project: FollowedProject) -> None:
        self._project = project
        self._actions = Actions()
        self._encoders = Encoders()
        self._thumbnails = Thumbnails()

    def version(self, call: Call) -> object:
        return {"version": self._project.version()}

    def board(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            return {"board": board_view(snapshot), "can_undo": self._actions.can_undo}

    def task(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            return task_view(snapshot, call.task_in(snapshot), call.given.stretch)

    def candidates(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            return candidates(snapshot, call.task_in(snapshot), call.given.slot or 0, call.given.stretch)

    def files(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            return files_view(snapshot, call.given.group, call.given.text, call.given.stretch)

    def vetoes(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            return vetoes_view(snapshot, call.given.stretch)

    def file(self, call: Call) -> object:
        with self._project.looking() as snapshot:
            file = snapshot.library.by_path.get((call.given.source, call.given.path))
            if file is None:
                raise NotShown("That file is no longer in the sources.")
            return file_view(snapshot, file)

    def warm_up(self, call: Call) -> object:
        """Load the text tower while the curator types."""
        self._encoders.text_tower(self._project.library())
        return {}

    def search(self, call: Call) -> object:
        """By the file in the request's body, by one of the project's images, or by words."""
        library = self._project.library()
        if call.request.method == "POST":
            vector = self._encoders.of_file(library, call.body)
        elif call.given.image:
            vector = self._encoders.of_image(library, call.given.image)
        elif call.given.text.strip():
            vector = self._encoders.of_text(library, call.given.text.strip())
        else:
            raise EditwrightError("Type some words to search for, or choose an example.")
        with self._project.looking() as snapshot:
            return nearest(snapshot, vector, call.task_in(snapshot), call.given.slot, call.given.stretch)

    def act(self, call: Call) -> object:
        # A form on another page cannot send this type, even in a browser too old to say where it comes from.
        if call.request.headers.get("content-type") != "application/json":
            raise EditwrightError("An action must be sent as application/json.")
        action = Action.model_validate_json(call.body)
        with self._project.steering() as controls:
            return {"message": self._actions.do(controls, action)}

    def thumbnail(self, call: Call) -> Response:
        """A browser keeps it, but asks each time whether it may still be shown."""
        library = self._project.library()
        image = call.given.image
        shown_file(library, image)
        headers = {"ETag": f'"{image}"', "Cache-Control": "private, no-cache"}
        if call.request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(self._thumbnails.of(library, image), headers=headers, media_type="image/jpeg")

    def picture(self, call: Call) -> Response:
        return Response(large_view(self._project.library(), call.given.image), media_type="image/jpeg")


def board_app(project: FollowedProject) -> ASGIApp:
    api = Endpoints(project)
    looks = (api.version, api.board, api.task, api.candidates, api.files, api.vetoes, api.file, api.search)
    routes = [_route(endpoint, "GET") for endpoint in (*looks, api.thumbnail, api.picture)]
    routes += [_route(endpoint, "POST") for endpoint in (api.act, api.search, api.warm_up)]
    routes += [_page(f"/{path.name}", path) for path in _PAGES.iterdir() if path.suffix in _MEDIA_TYPES]
    return OwnPageOnly(Starlette(routes=[_page("/", _PAGES / "board.html"), *routes]))


def _page(address: str, path: Path) -> Route:
    return Route(address, lambda request: Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix]))


def _route(endpoint: Callable[[Call], object], method: str) -> Route:
    async def respond(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_UPLOAD:
                return _json({"error": f"The file is over {_LARGEST_UPLOAD // 10**6} MB. Use a smaller copy."}, 413)
        return await run_in_threadpool(_answer, endpoint, request, bytes(body))

    return Route(f"/api/{endpoint.__name__}", respond, methods=[method])


def _answer(endpoint: Callable[[Call], object], request: Request, body: bytes) -> Response:
    try:
        with plain_errors():
            answer = endpoint(Call(request, body))
    except ValidationError as error:
        return _json({"error": describe(error.errors()[0])}, 400)
    except NeedsConfirmation as warning:
        return _json({"warning": str(warning)})
    except Busy as error:
        return _json({"error": f"Nothing was changed. {error} You can look and search meanwhile."}, 409)
    except EditwrightError as error:
        return _json({"error": str(error)}, 404 if isinstance(error, NotShown) else 400)
    return answer if isinstance(answer, Response) else _json(answer)


def _json(value: Any, status: int = 200) -> Response:
    return Response(to_json(value), status, media_type="application/json")
