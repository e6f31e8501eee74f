"""The seed from which a project draws its figures."""

import secrets

from ...core.progress import notice
from ...core.project import OpenProject

SECRET_SEED = "HELD_OUT_SEED"  # the variable in .env


def seed_of(project: OpenProject, *, secret: bool) -> int | str:
    """Anyone can guess the project's `seed` and draw its figures again, so those to be held out take a secret too."""
    if not secret:
        return project.settings.seed
    if not project.secret(SECRET_SEED):
        project.set_secrets({SECRET_SEED: secrets.token_hex(16)})
        notice(f"Wrote {SECRET_SEED} to .env. Keep it private: the held-out figures can be drawn from it.")
    return f"{project.settings.seed}:{project.secret(SECRET_SEED)}"
