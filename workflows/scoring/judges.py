"""How a caller names the judges."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.project import settings_in
from ...core.settings import Judge
from ...evaluation.judging.selection import choose_judges
from ...release.contents.manifest import IntendedJudge


@dataclass(frozen=True)
class JudgeOptions:
    """The judges that a caller asks for. With none, they are the project's, or else the release's."""

    urls: Sequence[str] = ()
    models: Sequence[str] = ()
    file: Path | None = None  # of [[judges]] blocks
    brief: bool = False
    given: Sequence[Judge] = ()  # whole, from Python

    def chosen(self, root: Path, intended: Sequence[IntendedJudge]) -> list[Judge]:
        settings = settings_in(root)
        configured = self.given or (settings.active_judges if settings else ())
        return choose_judges(intended, configured, self.urls, self.models, self.file, brief=self.brief)
