"""A diffusers pipeline as an editor."""

import inspect
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from ...core.errors import EditwrightError, first_line, suggest
from ...core.formats.hashing import digest
from ...core.images import encode
from ...core.models import CallFailed
from ...core.models.hub import quiet_libraries
from ...core.models.replies.text import storable
from ...core.progress import notice
from ...core.workspace.folder import secret_in
from .editors import free_memory
from .options import Options
from .uploads import opened

# How the names of pipelines begin that read a list of images as the sources of one edit. Others read it as a batch.
_SEVERAL_SOURCES = ("QwenImageEditPlus", "QwenImage21", "Flux2", "GlmImage", "ZImageOmni", "JoyImageEditPlus")
_IMAGE_PARAMETERS = ("image", "images", "input_images")  # the last two take a list
_SET_BY_US = ("prompt", "generator", "output_type", "return_dict", *_IMAGE_PARAMETERS)
_OUR_OPTIONS = ("seed", "steps", "size", "dtype", "offload", "multi_image")
_DTYPES = ("float32", "float16", "bfloat16")


class PipelineEditor:
    """A pipeline on the Hub or in a folder, which is loaded on first use, on a GPU if there is one."""

    concurrency = 1  # A pipeline's scheduler holds the state of one edit.

    def __init__(self, location: str, options: Options, root: Path) -> None:
        if not location:
            raise EditwrightError("Name the pipeline, as diffusers:ORG/NAME or diffusers:FOLDER.")
        folder = Path(location).expanduser()
        if folder.is_dir():
            self._source = str(folder)
            self._revision = ""
            self.name = Path(os.path.abspath(folder)).name
        elif re.fullmatch(r"\w[\w.-]*/[\w.-]+(@\S+)?", location):
            self._source, _, self._revision = location.partition("@")
            self.name = location
        else:
            raise EditwrightError(f"{location} is neither a folder nor ORG/NAME on the Hub. Correct --editor.")
        self.options: Options = {"seed": 0, **options}
        self.identity = digest(location, self.options)
        self.stop = threading.Event()
        self._root = root
        self._pipeline: Any = None
        self._arguments = _call_arguments(self.options)

    def close(self) -> None:
        self._pipeline = None
        free_memory()

    def edit(self, sources: Sequence[bytes], instruction: str) -> bytes:
        images = opened(sources)
        if self._pipeline is None:
            self._pipeline = self._load()
        import torch

        # Seeded anew and on the CPU, so that an output depends neither on its shard nor on those before it.
        generator = torch.Generator().manual_seed(int(str(self.options["seed"])))
        given = self._image_argument(images)
        try:
            result = self._pipeline(prompt=instruction, generator=generator, **given, **self._arguments)
            image = result.images[0]
        except Exception as error:  # Pipelines raise all kinds of errors for a size or a prompt that they cannot take.
            raise CallFailed(f"{type(error).__name__}: {storable(first_line(error)[:300])}") from error
        if any(getattr(result, "nsfw_content_detected", None) or ()):
            raise CallFailed("the pipeline's safety checker blacked the image out")
        if not isinstance(image, Image.Image):
            raise CallFailed(f"the pipeline returned {type(image).__name__}, not one image")
        return encode(image.convert("RGB"), lossless=True)

    def _image_argument(self, images: list[Image.Image]) -> dict[str, object]:
        parameter = _image_parameter(self._pipeline)
        assert parameter
        if parameter != "image":
            return {parameter: images}
        if len(images) == 1:
            return {parameter: images[0]}
        kind = type(self._pipeline).__name__
        if self.options.get("multi_image", kind.startswith(_SEVERAL_SOURCES) and "Inpaint" not in kind):
            return {parameter: images}
        raise CallFailed(
            f"the sample has {len(images)} source images, and {kind} is not known to take several "
            "(if it does, give --option multi_image=true)"
        )

    def _load(self) -> Any:
        quiet_libraries()
        os.environ.setdefault("DIFFUSERS_VERBOSITY", "error")
        try:
            import diffusers
        except ImportError as error:
            raise EditwrightError(
                "This editor needs the `diffusers` extra: run `pip install '.[diffusers]'` in Editwright's folder."
            ) from error
        import torch

        library: Any = diffusers
        library.utils.logging.disable_progress_bar()
        device, usual_dtype = _device_and_dtype()
        dtype = str(self.options.get("dtype", usual_dtype))
        notice(f"Loading {self.name} on {device}, in {dtype}.")
        try:
            pipeline = library.DiffusionPipeline.from_pretrained(
                self._source,
                revision=self._revision or None,
                torch_dtype=getattr(torch, dtype),
                token=secret_in(self._root, "HF_TOKEN") or None,
            )
            if not _image_parameter(pipeline):
                pipeline = library.AutoPipelineForImage2Image.from_pipe(pipeline)
        except Exception as error:  # From the Hub, from a damaged file, or from any of the pipeline's parts.
            raise EditwrightError(
                f"{self.name} does not load as a pipeline that edits images ({first_line(error)}). Check its name; "
                "for a gated one, set HF_TOKEN."
            ) from error
        self._check_arguments(pipeline)
        pipeline.set_progress_bar_config(disable=True)
        if self.options.get("offload") and device != "cpu":
            pipeline.enable_model_cpu_offload(device=device)
            return pipeline
        try:
            return pipeline.to(device)
        except torch.OutOfMemoryError as error:
            raise EditwrightError(f"{self.name} does not fit on the GPU. Give --option offload=true.") from error

    def _check_arguments(self, pipeline: Any) -> None:
        """By name, since many pipelines have **kwargs that would swallow a mistyped option."""
        taken = set(inspect.signature(pipeline.__call__).parameters) - {"kwargs", *_SET_BY_US}
        for name in self._arguments:
            if name not in taken:
                fix = suggest(name, {*taken, *_OUR_OPTIONS}) or f" It takes: {', '.join(sorted(taken))}."
                raise EditwrightError(f"{type(pipeline).__name__} takes no option `{name}`.{fix}")


def _image_parameter(pipeline: Any) -> str | None:
    parameters = inspect.signature(pipeline.__call__).parameters
    return next((name for name in _IMAGE_PARAMETERS if name in parameters), None)


def _device_and_dtype() -> tuple[str, str]:
    import torch

    if torch.cuda.is_available():
        return "cuda", "bfloat16" if torch.cuda.is_bf16_supported() else "float16"
    return "mps" if torch.backends.mps.is_available() else "cpu", "float32"


def _call_arguments(options: Options) -> dict[str, object]:
    """What the pipeline gets of the options, with `steps` and `size` under its own names."""
    seed = options["seed"]
    if type(seed) is not int or not 0 <= seed < 2**63:
        raise EditwrightError("The option `seed` must be a whole number, 0 or more.")
    if options.get("dtype", _DTYPES[0]) not in _DTYPES:
        raise EditwrightError(f"The option `dtype` must be one of {', '.join(_DTYPES)}.")
    arguments: dict[str, object] = {name: value for name, value in options.items() if name not in _OUR_OPTIONS}
    if "steps" in options:
        arguments["num_inference_steps"] = options["steps"]
    if "size" in options:
        size = re.fullmatch(r"(\d{1,5})x(\d{1,5})", str(options["size"]))
        if not size:
            raise EditwrightError("Write the option `size` as WIDTHxHEIGHT, such as 1024x1024.")
        arguments |= {"width": int(size[1]), "height": int(size[2])}
    return arguments
