"""The calls that we make to Label Studio, with its failures put in plain words."""

import json
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from ...core.errors import EditwrightError
from ...core.project import OpenProject
from ...core.settings import person
from .server import KEY, URL, managed_server

PREFILL = "editwright"
# Marks a skip that we entered for someone, which is the only way to keep a task from them.
BARRED_LEAD_TIME = -1.0


class Unreachable(EditwrightError):
    """The server is down or slow. A later try may work."""

    def __init__(self, message: str, *, maybe_done: bool) -> None:
        super().__init__(message)
        self.maybe_done = maybe_done


class Gone(EditwrightError):
    """Someone deleted what the call was about."""


class Refused(EditwrightError):
    """The server understood a request, and will not do it."""


@dataclass(frozen=True)
class RemoteProject:
    """A project in Label Studio."""

    id: int
    created: str  # ids are reused after a deletion
    description: str
    overlap: int
    title: str = field(compare=False)
    layout: str = field(compare=False)


class Studio:
    """A client for the Label Studio that a project's .env names."""

    def __init__(self, project: OpenProject) -> None:
        self.url = project.secret(URL).rstrip("/")
        token = project.secret(KEY)
        if not (self.url.startswith(("http://", "https://")) and token and token.isascii()):
            raise EditwrightError(f"Set both {URL} (starting with http:// or https://) and {KEY} in .env.")
        server = managed_server(project)
        self.managed = server is not None and (server.url, server.token) == (self.url, token)
        self.public_url = server.public_url if server and self.managed else self.url
        self._http = httpx.Client(timeout=project.settings.review.timeout, trust_env=not self.managed)
        with self._plain_errors():
            # The SDK's own retries would import a batch again after a timeout.
            self._sdk: Any = LabelStudio(base_url=self.url, api_key=token, max_retries=0, httpx_client=self._http)

    def invite_link(self) -> str:
        with self._plain_errors():
            return f"{self.public_url}/user/signup/?token={self._request('GET', '/api/invite')['token']}"

    def people(self) -> dict[int, str]:
        with self._plain_errors():
            return {user.id: person(user.email) for user in self._sdk.users.list()}

    def projects(self) -> list[RemoteProject]:
        with self._plain_errors():
            return [_remote(project) for project in self._sdk.projects.list(page_size=100)]

    def create_project(self, title: str, description: str, layout: str, overlap: int) -> RemoteProject:
        with self._plain_errors():
            created = self._sdk.projects.create(
                title=title,
                description=description,
                label_config=layout,
                maximum_annotations=overlap,
                model_version=PREFILL,
                show_collab_predictions=True,
                enable_empty_annotation=False,
                skip_queue="REQUEUE_FOR_OTHERS",
            )
            return _remote(created)

    def set_layout(self, project: int, layout: str) -> None:
        """Raises `Refused` if answers there use a control that the layout lacks."""
        with self._plain_errors():
            self._request("PATCH", f"/api/projects/{project}/", json={"label_config": layout})

    def set_title(self, project: int, title: str) -> None:
        with self._plain_errors():
            self._request("PATCH", f"/api/projects/{project}/", json={"title": title})

    def serve_folder(self, project: int, folder: Path) -> None:
        with self._plain_errors():
            if str(folder) not in [storage.path for storage in self._sdk.import_storage.local.list(project=project)]:
                self._sdk.import_storage.local.create(project=project, path=str(folder), title="Editwright images")

    def upload(self, project: int, name: str, data: bytes) -> str:
        """Upload a file, and return the address at which the server shows it."""
        with self._plain_errors():
            path = f"/api/projects/{project}/import?commit_to_project=false"
            (id,) = self._request("POST", path, files={name: (name, data)})["file_upload_ids"]
            return "/data/upload/" + self._request("GET", f"/api/import/file-upload/{id}")["file"].split("upload/")[-1]

    def tasks(self, project: int) -> list[dict[str, Any]]:
        with self._plain_errors():
            parts = self._sdk.projects.exports.download_sync(
                project, export_type="JSON", download_all_tasks=True, download_resources=False
            )
            return json.loads(b"".join(parts))

    def import_tasks(self, project: int, tasks: Sequence[Mapping[str, Any]]) -> None:
        with self._plain_errors():
            self._sdk.projects.import_tasks(project, request=tasks)

    def set_overlap(self, task: int, overlap: int, *, full: bool) -> None:
        """Set how many people answer a task. An export leaves out `overlap`, so `meta` repeats it."""
        with self._plain_errors():
            self._sdk.tasks.update(str(task), overlap=overlap, is_labeled=full, meta={"overlap": overlap})

    def set_data(self, task: int, data: Mapping[str, Any]) -> None:
        with self._plain_errors():
            self._sdk.tasks.update(str(task), data=data)

    def bar(self, task: int, user: int) -> None:
        """Keep a task from someone, by entering a skip in their name."""
        with self._plain_errors():
            self._sdk.annotations.create(
                task, completed_by=user, was_cancelled=True, result=[], lead_time=BARRED_LEAD_TIME
            )

    def unbar(self, annotation: int) -> None:
        with self._plain_errors():
            self._sdk.annotations.delete(annotation)

    def delete_if_unanswered(self, task: int) -> None:
        with self._plain_errors():
            if all(annotation.was_cancelled for annotation in self._sdk.annotations.list(task)):
                self._sdk.tasks.delete(str(task))

    def _request(self, method: str, path: str, **options: Any) -> Any:
        """Make a call that the SDK lacks."""
        response = self._http.request(method, self.url + path, headers=self._sdk.get_auth_headers(), **options)
        if not response.is_success:
            body = response.json() if response.status_code == 400 else response.text
            raise ApiError(status_code=response.status_code, body=body)
        return response.json()

    @contextmanager
    def _plain_errors(self) -> Generator[None]:
        """Turn a failed call into an error that says what to do."""
        wrong = f"{self.url} does not answer as Label Studio does. Correct {URL} in .env."
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            fix = "Run `editwright studio start`." if self.managed else f"Start it, or correct {URL} in .env."
            raise Unreachable(f"Cannot reach Label Studio at {self.url}. {fix}", maybe_done=False) from error
        except httpx.TransportError as error:
            message = f"Label Studio at {self.url} did not answer. Run this again, or raise `timeout` under [review]."
            raise Unreachable(message, maybe_done=True) from error
        except (json.JSONDecodeError, httpx.InvalidURL) as error:
            raise EditwrightError(wrong) from error
        except ApiError as error:
            said = error.body.get("validation_errors", error.body) if isinstance(error.body, dict) else error.body
            status = error.status_code or 0
            detail = " ".join(str(said).split())[:300]
            if status in (401, 403):
                raise EditwrightError(
                    f"Label Studio at {self.url} refused the token. Set {KEY} in .env to one from its Account & "
                    "Settings page, or run `editwright studio start` if it is this project's own server."
                ) from error
            if status >= 500 or status == 429:
                message = f"Label Studio at {self.url} failed with HTTP {status}. Run this again in a moment."
                raise Unreachable(message, maybe_done=True) from error
            if status == 404:
                raise Gone(f"{wrong} If it is right, something was just deleted there: run this again.") from error
            if status < 400:
                raise EditwrightError(wrong) from error
            raise Refused(f"Label Studio refused a request: {detail}") from error


def _remote(project: Any) -> RemoteProject:
    return RemoteProject(
        project.id,
        str(project.created_at),
        project.description or "",
        project.maximum_annotations,
        project.title or "",
        project.label_config or "",
    )
