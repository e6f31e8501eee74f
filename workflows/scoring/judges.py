"""How a caller names the judges."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from ...core import settings
from ...core.errors import EditwrightError, describe
from ...core.project import settings_in
from ...evaluation.judging.selection import choose_judges
from ...evaluation.protocols import protocol_named
from ...release.contents.manifest import IntendedJudge


@dataclass(frozen=True, kw_only=True)
class Judge:
    """A model that judges outputs, such as `Judge(url="http://127.0.0.1:8000/v1", model="my-vlm")`."""

    model: str
    """Its name at `url`. With no `url`, a hub id or a folder, which runs in this process."""
    url: str = ""
    """An OpenAI-compatible endpoint."""
    api_key_env: str = "OPENAI_API_KEY"
    """The variable that holds the key, in the environment or in `.env`."""
    brief: bool = False
    """Ask one question at a time, for a model that cannot write JSON."""
    concurrency: int = 8
    """How many requests the endpoint gets at once."""
    timeout: float = 120
    """For one request, in seconds."""
    retries: int = 4
    """How often a request that failed is sent again."""
    input_price: float | None = None
    """For a million tokens."""
    output_price: float | None = None
    """For a million tokens."""
    max_tokens: int | None = None
    """Sent only if set."""
    temperature: float | None = None
    """Sent only if set."""
    reasoning_effort: str | None = None
    """Such as `low` or `high`. Sent only if set."""
    image_detail: settings.ImageDetail | None = None
    """The `detail` of each image. Sent only if set."""
    extra_body: Mapping[str, object] = field(default_factory=dict, hash=False)
    """Further fields for each request's JSON. Results show them."""
    headers: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """Further HTTP headers. `${NAME}` in a value is a variable in the environment or in `.env`."""
    dimensions: Sequence[str] = field(default=(), hash=False)
    """The only dimensions that it judges. By default it judges all."""

    def __post_init__(self) -> None:
        self._settings()

    def _settings(self) -> settings.Judge:
        try:
            return settings.Judge(**vars(self))
        except ValidationError as error:
            raise EditwrightError(describe(error.errors()[0])) from None


@dataclass(frozen=True)
class JudgeOptions:
    """The judges that a caller asks for. With none, they are the project's, or else the release's."""

    urls: Sequence[str] = ()
    models: Sequence[str] = ()
    file: Path | None = None  # of [[judges]] blocks
    brief: bool = False
    nobody: bool = False  # no judge, whatever the project or the release names
    given: Sequence[Judge] = ()  # from Python

    @property
    def are_named(self) -> bool:
        return bool(self.urls or self.models or self.file or self.given)

    def chosen(
        self, root: Path, intended: Sequence[IntendedJudge], protocols: Collection[str] = ()
    ) -> list[settings.Judge]:
        """Where nobody names a judge and some samples need none, there is none, and the others stay unscored."""
        judged = [name for name in protocols if protocol_named(name).needs_judge]
        if self.nobody or (protocols and not judged):
            return []
        project = settings_in(root)
        configured = [judge._settings() for judge in self.given] or (project.active_judges if project else ())
        is_configured = project and (project.judges or project.vlm.url)
        if len(judged) < len(protocols) and not (self.are_named or is_configured):
            return []
        return choose_judges(intended, configured, self.urls, self.models, self.file, brief=self.brief)
