"""The Label Studio server's own environment, since its dependencies conflict with ours."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from ...core.errors import EditwrightError
from ...core.formats.files import shared_cache
from ...core.progress import notice

VERSION = "1.23.2"


def server_program() -> Path:
    """The server's executable, installed on first use. All of a user's projects share it."""
    folder = shared_cache() / f"label-studio-{VERSION}"
    python = folder / "bin" / "python"
    done = folder / "installed"
    log = folder / "install.log"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (done.exists() and python.exists()):
            notice(f"Installing Label Studio {VERSION} in {folder}. This takes a few minutes and 800 MB, once.")
            steps = (
                [sys.executable, "-m", "venv", folder],
                [python, "-m", "pip", "install", f"label-studio=={VERSION}"],
            )
            with log.open("w") as output:
                for step in steps:
                    if subprocess.run(step, stdout=output, stderr=output, cwd=folder).returncode:
                        raise EditwrightError(
                            f"Could not install Label Studio; {log} says why. Fix that and run this again."
                        )
            done.touch()
    return folder / "bin" / "label-studio"
