"""A curator's project, and what follows from its records: each sample's status, privacy and review quality."""

from .opening import OpenProject, is_project, open_project, settings_in

__all__ = ["OpenProject", "is_project", "open_project", "settings_in"]
