"""One pass of stage 4 through spreadsheets."""

from pathlib import Path
from typing import Any

from ..annotation.review.sheet import Imported, export_sheet, import_sheet, page_of
from ..core.errors import EditwrightError
from ..core.models.spending import Budget
from ..core.project import OpenProject
from .app import count
from .review_summary import replace_rejected, summary


def review_by_sheet(
    project: OpenProject, source: Path | None, target: Path | None, reviewer: str, budget: Budget, *, decided: bool
) -> tuple[dict[str, Any], list[str]]:
    if target and target.suffix.lower() != ".csv":
        raise EditwrightError(f"Sheets are written as CSV. Name the file {target.with_suffix('.csv')}.")
    if target and target.exists() and target != source:
        raise EditwrightError(
            f"{target} exists and may hold verdicts. Choose another name, or add `--import {target}` to record them."
        )
    imported = import_sheet(project, source, reviewer) if source else Imported()
    replaced = replace_rejected(project, budget)
    rows = export_sheet(project, target, decided=decided, earlier=imported) if target else 0
    values, lines = summary(project, imported.verdicts, replaced)
    if target and rows:
        again = "`make stage-4` again" if target == Path("review.csv") else f"`editwright review --import {target}`"
        lines.append(f"Look at {page_of(target).resolve()}, fill in `verdict` in {target.resolve()}, and run {again}.")
        lines.append("For a team, `make studio` starts Label Studio." * (not imported.verdicts and source is None))
    if imported.problems:
        problems = [f"{source}:{row.line}: {row['id']}: {problem}." for row, problem in imported.problems]
        fix = f"{count(len(problems), 'row')} not recorded. Correct and run this again."
        raise EditwrightError("\n".join([*filter(None, lines), *problems, fix]))
    return values, lines
