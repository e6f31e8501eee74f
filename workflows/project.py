"""A curator's project as one Python object."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from PIL import Image

from ..annotation.drafting.forecast import Forecast
from ..core.models.spending import BATCH_PAUSE
from ..curation.collect import Collected
from ..curation.importing.intake import Imported, ImportOptions
from ..curation.importing.locating import TableOptions
from ..curation.selection.overview import Pick
from ..curation.selection.steering import Steered
from ..release.building.build import Released
from ..release.building.readiness import Readiness
from .arguments import AnyPath, as_mapping, as_path, check_at_least, optional_path, public
from .curating import (
    anonymizing,
    collecting,
    drafting,
    history,
    releasing,
    reviewing,
    scaffold,
    status,
    taxonomy,
)
from .curating.samples import sample_table
from .notebook.pages import table_html
from .opening import reading
from .picks import steering
from .piloting.editors import EditorOptions
from .piloting.pilot import Piloted, pilot
from .scoring.judges import Judge, JudgeOptions
from .tables import frame_of

_SYNC_PAUSE = 20


@dataclass(frozen=True)
class Project:
    """A folder in which a benchmark is built, with a method for each stage.

    Every call reads `editwright.toml` and `taxonomy.yaml` afresh and does only what is due, so calls can be repeated,
    and mixed with commands. Get one from `Project.create` or `Project.open`.
    """

    path: Path
    """The project's folder."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", as_path(self.path).resolve())

    @classmethod
    @public
    def create(
        cls, path: AnyPath, *, preset: str = "starter", images: AnyPath | None = None, license: str = ""
    ) -> "Project":
        """Write a new project's settings, taxonomy and Makefile.

        Args:
            path: A folder that is not a project yet.
            preset: The taxonomy to start from: `starter`, `cpi`, `gedit`, `creval`, `grade` or `wegen`.
            images: A folder, archive or Parquet file of photos. The default is `photos` in the project.
            license: The photos' licence as an SPDX id, where no `metadata.csv` gives one.
        """
        scaffold.create_project(as_path(path), preset, optional_path(images), license)
        return cls.open(path)

    @classmethod
    @public
    def open(cls, path: AnyPath = ".") -> "Project":
        """Open a project, and check its settings."""
        with reading(as_path(path)) as project:
            return cls(project.root)

    @public
    def taxonomy(self) -> taxonomy.Taxonomy:
        """Stage 1: check `taxonomy.yaml`. The other stages do this too."""
        return taxonomy.check_taxonomy(self.path)

    @public
    def collect(self, *, executor: collecting.Executor = "local", budget: float | None = None) -> Collected:
        """Stage 2: screen and embed the photos, and pick a varied set that fits each task.

        Args:
            executor: `ray` spreads the work over the cluster that `RAY_ADDRESS` names.
            budget: This call's limit for having images described: money if the model has prices, else calls.
        """
        check_at_least("budget", budget, 0)
        return collecting.collect(self.path, executor, budget)

    @public
    def picks(self, task: str | None = None) -> pl.DataFrame:
        """The present picks, of all tasks or of one.

        The columns are `id`, `task`, `files`, `fit`, `state`, `pinned`, `reviewed` and `licensed`.
        """
        return frame_of(steering.list_picks(self.path, task).picks, Pick)

    @public
    def pin(
        self, task: str, *files: AnyPath | Sequence[AnyPath], role: str | None = None, undo: bool = False
    ) -> Steered:
        """Make a task take these files, whatever their fit.

        Args:
            task: A task's id.
            files: Names or paths in the sources. For several images, a whole bundle in order or one member.
            role: The role of each file. By default it is the one that fits best.
            undo: Take the pins back.
        """
        return steering.pin(self.path, task, _names(files), role=role, undo=undo)

    @public
    def veto(
        self, *files: AnyPath | Sequence[AnyPath], task: str | None = None, reason: str = "", undo: bool = False
    ) -> Steered:
        """Keep these files from being picked, and replace the samples that use them.

        Args:
            files: Names or paths in the sources.
            task: The one task to keep them from. By default it is all.
            reason: Kept with the veto, and shown by `why`.
            undo: Take the vetoes back.
        """
        return steering.veto(self.path, _names(files), task=task, reason=reason, undo=undo)

    @public
    def redo(self, task: str) -> Steered:
        """Pick again for a task, by its present pool. Pins and samples that a person has worked on stay."""
        return steering.redo(self.path, task)

    @public
    def import_samples(
        self,
        source: AnyPath,
        *,
        config: str | None = None,
        split: str | None = None,
        layout: str | None = None,
        columns: Mapping[str, str] | None = None,
        task: str | None = None,
        images: AnyPath | None = None,
        license: str = "",
        select: bool = False,
    ) -> Imported:
        """Bring in existing samples, which then go through review, anonymisation and release like any other.

        Args:
            source: A table, its folder, or `hf:ORG/NAME`.
            config: The one config to read, of a data set that has several.
            split: The one split to read.
            layout: `plain`, or a name that `editwright benchmarks` lists. By default the columns decide.
            columns: The column of each field that is not where the layout has it.
            task: The task of every row.
            images: The folder that image paths are relative to.
            license: The images' licence, where no column gives it.
            select: Take only a varied set that fills each quota.
        """
        table = TableOptions(str(as_path(source)), config, split, layout, as_mapping(columns), optional_path(images))
        return collecting.import_samples(self.path, ImportOptions(table, task, license, select))

    @public
    def forecast(self, *, batch: bool = False) -> Forecast:
        """Estimate the calls, tokens and cost of `draft`. This sends and writes nothing."""
        return drafting.forecast_draft(self.path, batch=batch)

    @public
    def draft(
        self, *, budget: float | None = None, batch: bool = False, wait: bool = False, skip_failed: bool = False
    ) -> drafting.Drafted:
        """Stage 3: write an instruction and a checklist for each sample, and replace those that drop out.

        Args:
            budget: This call's limit: money if every hosted model has prices, else calls.
            batch: Use OpenAI's Batch API.
            wait: Return only when no batch is open.
            skip_failed: Replace samples for which no reply came, and do not try them again.
        """
        check_at_least("budget", budget, 0)
        pause = BATCH_PAUSE if wait else None
        return drafting.draft(self.path, budget=budget, batch=batch, pause=pause, skip_failed=skip_failed)

    @public
    def pilot(
        self,
        editors: Mapping[str, Callable[..., Image.Image] | str],
        *,
        url: str | Sequence[str] = (),
        api_key_env: str | Sequence[str] = (),
        price: float | Sequence[float] = (),
        options: Mapping[str, object] | None = None,
        judges: Sequence[Judge] = (),
        only: str | Sequence[str] = (),
        replace: bool = False,
        budget: float | None = None,
        dry_run: bool = False,
    ) -> Piloted:
        """Run editors and the judge on the drafts, and mark those that do not tell the editors apart.

        A second call pays only for what is new. So if you change a function, give it a new name.

        Args:
            editors: Each by its name, as `generate` takes one: `{"sepia": sepia, "gpt-image-1": "gpt-image-1"}`.
            url: The endpoint of the editors that are models' names; or one for each editor, with `""` for none.
            api_key_env: The variable that holds that endpoint's key; or one for each editor.
            price: What one image costs; or one for each editor.
            options: For every editor, such as `{"seed": 1}`.
            judges: In place of the project's.
            only: Take just these tasks, subsets or ids.
            replace: Pick others for the drafts that all pass or score alike on. `draft` then drafts those.
            budget: This call's limit: money if every editor and hosted model has a price, else calls.
            dry_run: Only estimate the calls and their cost.
        """
        check_at_least("budget", budget, 0)
        prices = [price] if isinstance(price, int | float) else price
        given = EditorOptions(
            [*editors.values()], [*editors], _listed(url), _listed(api_key_env), prices, options or {}
        )
        chosen = JudgeOptions(given=judges)
        return pilot(self.path, given, chosen, only=_listed(only), budget=budget, replace=replace, dry_run=dry_run)

    @public
    def review(
        self,
        *,
        import_from: AnyPath | None = None,
        export_to: AnyPath | None = None,
        reviewer: str | None = None,
        budget: float | None = None,
        wait: bool = False,
    ) -> reviewing.Reviewed:
        """Stage 4: take in decisions, replace rejected samples, and hand out what is due.

        With no sheet named, this uses Label Studio if `.env` names one, and the project's `review.csv` otherwise.

        Args:
            import_from: A sheet whose verdicts to record.
            export_to: A sheet to write, for someone to fill in.
            reviewer: Whose sheet it is, where a row names nobody. The default is your login.
            budget: This call's limit for replacements: money if every hosted model has prices, else calls.
            wait: Keep syncing with Label Studio until nothing waits for a person.
        """
        check_at_least("budget", budget, 0)
        return reviewing.review(
            self.path,
            import_from=optional_path(import_from),
            export_to=optional_path(export_to),
            reviewer=reviewer,
            budget=budget,
            pause=_SYNC_PAUSE if wait else None,
        )

    @public
    def anonymize(self, *, reviewer: str | None = None, wait: bool = False) -> anonymizing.FacesChecked:
        """Stage 5: give every face a synthetic identity, and have a person check it.

        Args:
            reviewer: Who filled in the project's `faces.csv`. The default is your login.
            wait: Keep syncing with Label Studio until nothing waits for a person.
        """
        return anonymizing.anonymize(self.path, reviewer=reviewer, pause=_SYNC_PAUSE if wait else None)

    @public
    def release(self, *, preview: bool = False, version: str | None = None) -> Released:
        """Stage 6: write the samples that pass the gates as a new version, unless nothing has changed.

        Args:
            preview: Include unreviewed samples, and say so in the card.
            version: A higher version than the change calls for.
        """
        return releasing.release(self.path, preview=preview, version=version)

    @public
    def readiness(self, *, preview: bool = False) -> Readiness:
        """What `release` would hold and lack, each lack with its fix. This writes nothing.

        Args:
            preview: Report on a preview release.
        """
        return releasing.readiness(self.path, preview=preview)

    @public
    def status(self) -> status.Status:
        """Each task's funnel, and the next step."""
        return status.project_status(self.path)

    @public
    def samples(self) -> pl.DataFrame:
        """Every sample as a row, with thumbnails in a notebook.

        The columns are `id`, `task`, `instruction`, `state`, its `reason`, the paths `source_images` and
        `target_image`, and `anonymized`. Where that is false, the images are the originals with their real faces.
        """
        return sample_table(self.path)

    @public
    def why(self, subject: AnyPath) -> history.History:
        """The whole history of a sample, by its id, or of a source file, by its name or path."""
        return history.history_of(self.path, str(subject))

    def __fspath__(self) -> str:
        """A project can stand wherever a folder is wanted."""
        return str(self.path)

    def _repr_html_(self) -> str:
        samples = self.samples().filter(pl.col("state").is_in(["skipped", "set_aside"]).not_())
        shown = samples.select("id", "task", "instruction", "state", "source_images")
        return self.status()._repr_html_() + (table_html(shown, limit=6) if len(shown) else "")


def _listed(texts: str | Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _names(files: Sequence[AnyPath | Sequence[AnyPath]]) -> list[str]:
    """A list stands for its items, so that a pick's `files` can be passed as they are."""
    groups = [[given] if isinstance(given, str | os.PathLike) else given for given in files]
    return [os.fspath(file) for group in groups for file in group]
