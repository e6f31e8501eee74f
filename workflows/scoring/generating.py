"""Running an editor over a benchmark."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PIL import Image

from ...core.errors import EditwrightError
from ...core.progress import notice
from ...curation.importing.locating import TableOptions
from ...evaluation.editing import generate as generating
from ...evaluation.editing.editors import editor_for
from ...evaluation.editing.generate import Allowance, Generated
from ...evaluation.editing.options import recordable
from ...evaluation.editing.shards import Shard
from ...evaluation.run import check_folder
from ..arguments import AnyPath, as_mapping, check_at_least, optional_path, project_folder, public
from ..locating import outputs_folder
from .benchmarks import open_benchmark


@public
def generate(
    benchmark: AnyPath | None = None,
    outputs: AnyPath | None = None,
    *,
    editor: Callable[..., Image.Image] | str,
    url: str | None = None,
    name: str | None = None,
    config: str | None = None,
    split: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    images: AnyPath | None = None,
    only: str | Sequence[str] = (),
    language: str | None = None,
    explicit: bool = False,
    limit: int | None = None,
    options: Mapping[str, object] | None = None,
    budget: float | None = None,
    price: float | None = None,
    shard: str | None = None,
    concurrency: int | None = None,
    api_key_env: str = "OPENAI_API_KEY",
    project: AnyPath = ".",
) -> Generated:
    """Run an editing model on every sample, and save what it makes as `OUTPUTS/NAME/ID.png`.

    A second call makes only what is missing. So if you change the function, give it a new `name` or delete its folder.

    Args:
        benchmark: A release, a table, a folder or `hf:ORG/NAME`. The default is the project's latest release.
        outputs: The folder that gets a folder for this editor. The default is the project's, or `outputs`.
        editor: A function from a list of PIL images and an instruction to a PIL image; or where to find one, as
            `FILE.py:FUNCTION`; or `diffusers:ORG/NAME`; or `gemini:MODEL`; or the name of a model at `url`.
        url: An OpenAI-compatible endpoint with `images/edits`.
        name: The name on the leaderboard. The default is the model's, or that of a plain function.
        config: The config of a data set that has several.
        split: Its split, if that is not the usual one.
        layout: `plain`, or a name that `editwright benchmarks` lists. By default the columns decide.
        columns: The column of each field that is not where the layout has it.
        images: The folder that the table's image paths are relative to.
        only: Take just these tasks, subsets or ids.
        language: The language of the instructions. The default is the benchmark's usual one.
        explicit: Spell implicit instructions out.
        limit: Make at most this many outputs in this call, spread over the tasks.
        options: For the editor, such as `{"seed": 1}`. A function gets them as keyword arguments.
        budget: This call's limit: money if there is a `price`, else calls.
        price: What one image costs.
        shard: `"I/N"` makes share I of N, counted from 1.
        concurrency: How many edits run at once. The default is 4 for a hosted model, and otherwise 1.
        api_key_env: The variable that holds the endpoint's key.
        project: A `Project`, or the folder whose `.env` has the key. It need not be a project.
    """
    check_at_least("limit", limit, 0)
    check_at_least("concurrency", concurrency, 1)
    for word, amount in (("budget", budget), ("price", price)):
        check_at_least(word, amount, 0)
        if amount is not None and not math.isfinite(amount):
            raise EditwrightError(f"`{word}` must be a finite number.")
    share = None if shard is None else Shard.parse(shard)
    if name is not None and (Path(name).name != name or name[:1] in ("", ".")):
        raise EditwrightError(f'"{name}" cannot be a folder\'s name. Give a --name with no slash or leading dot.')
    if name is None and callable(editor) and not _has_a_name_of_its_own(editor):
        raise EditwrightError("Give this editor a `name`. Its outputs are kept under that, apart from any other's.")
    root = project_folder(project)
    table = TableOptions("", config, split, layout, as_mapping(columns), optional_path(images))
    samples = open_benchmark(root, benchmark, table, language, explicit=explicit)
    model = editor_for(editor, url, concurrency, api_key_env, options=recordable(options or {}), root=root)
    folder = outputs_folder(root, outputs) / (name or generating.folder_name(model))
    check_folder(folder, samples.fixed_folder)
    if budget is not None and price is None:
        notice(f"The budget of {budget:g} counts calls, since there is no price.")
    names = [only] if isinstance(only, str) else only
    allowance = Allowance(budget, price)
    return generating.generate(samples, model, folder, only=names, limit=limit, shard=share, allowance=allowance)


def _has_a_name_of_its_own(editor: Callable[..., object]) -> bool:
    """Lambdas, methods, partials and closures share their names with others that edit differently."""
    return inspect.isfunction(editor) and editor.__name__ != "<lambda>" and not editor.__closure__
