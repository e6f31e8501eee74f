"""A curator's project, and what follows from its records: each sample's status, privacy and review quality."""

from .opening import Busy, OpenProject, open_project, open_workspace, secret_in

__all__ = ["Busy", "OpenProject", "open_project", "open_workspace", "secret_in"]
