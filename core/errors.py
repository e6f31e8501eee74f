"""Errors that a user can act on."""

import errno
import re
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

if TYPE_CHECKING:
    from .known_keys import KnownKeys

_EXHAUSTED = (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EIO, errno.ESTALE, errno.ETIMEDOUT)
_NOT_ENOUGH_MEMORY = "There is not enough memory. Free some, or use a smaller model; finished work is kept."
_FAILED_ALLOCATION = re.compile(
    r"out of memory|insufficient memory|memory allocation|"
    r"bad_alloc|failed to map segment|can't start new thread",
    re.I,
)


class EditwrightError(Exception):
    """A failure whose message names the cause and the fix. The command line prints it alone."""


class RowsNotRecorded(EditwrightError):
    """Some rows of a sheet are faulty. The others were recorded, and `result` is what the stage would have returned."""

    def __init__(self, result: object, problems: Sequence[str]) -> None:
        rows = "1 row" if len(problems) == 1 else f"{len(problems):,} rows"
        super().__init__("\n".join([*problems, f"{rows} not recorded. Correct and run this again."]))
        self.result = result


class Malformed(Exception):
    """What a reviewer sent cannot be used. The message goes back to them."""


@contextmanager
def plain_errors() -> Generator[None]:
    """Raise what the machine refuses, such as a full disk, as an `EditwrightError` that says what to do."""
    try:
        yield
    except EditwrightError as error:
        if type(error.__cause__).__name__ == "ArrowMemoryError":  # Readers take any error of Arrow's for a bad file.
            raise EditwrightError(_NOT_ENOUGH_MEMORY) from error
        raise
    except Exception as error:
        advice = _advice_for(error)
        if advice is None:
            raise
        raise EditwrightError(advice) from error


def is_machines_fault(error: BaseException) -> bool:
    """Whether reading or decoding a file failed for a cause that says nothing about the file."""
    if isinstance(error, OSError) and error.errno:
        return error.errno in _EXHAUSTED
    # Decoders written in C report a failed allocation only in their words.
    return isinstance(error, MemoryError) or bool(_FAILED_ALLOCATION.search(str(error)))


def _advice_for(error: Exception) -> str | None:
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free space, then run this again."
    if is_machines_fault(error):
        return _NOT_ENOUGH_MEMORY
    return None


def check_format(what: str, found: object, supported: int) -> None:
    """Refuse a stored format that a later Editwright wrote."""
    if isinstance(found, int) and found > supported:
        raise EditwrightError(
            f"{what} has format {found}, but this Editwright reads up to format {supported}. Upgrade Editwright."
        )


def first_line(error: BaseException) -> str:
    """Of a library's error, to quote in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0]


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a refused one, or "". It never offers the word itself."""
    close = get_close_matches(word, [name for name in known if name != word], n=1)
    if not close:
        return ""
    if normalize("NFC", close[0]) == normalize("NFC", word):
        return f" A known name looks the same, but is made of other characters: {close[0]!a}, not {word!a}."
    return f" Did you mean `{close[0]}`?"


def describe(problem: Mapping[str, Any], known_keys: "KnownKeys | None" = None) -> str:
    """One pydantic validation error as a sentence."""
    key = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "")
    match problem["type"]:
        case "missing":
            return f"`{key}` is missing. Add it."
        case "extra_forbidden":
            return known_keys.refusal(problem["loc"]) if known_keys else f"`{key}` is not a known key. Remove it."
        case "value_error":
            return str(problem["ctx"]["error"])
        case "model_type":
            return f"`{key or 'the top level'}` must hold keys with values."
    message = problem["msg"][0].lower() + problem["msg"][1:]
    if known_keys and key == "[key]":  # Pydantic's mark for a fault in a key, not in its value.
        if problem["type"] == "literal_error":
            return f"the key {repr(problem['input'])[:60]} must be {problem['ctx']['expected']}."
        return f"the key {repr(problem['input'])[:60]} must be text. Write a name, in quotes if it is a number."
    return f"`{key}` is {repr(problem['input'])[:60]}: {message}."
