"""What a model client is given. None of it needs a project."""

from dataclasses import dataclass

from ..settings import Client, VlmSettings
from ..workspace.folder import Workspace


@dataclass(frozen=True)
class Purpose:
    """What a model is used for, as far as that changes how it is called."""

    where: str  # the place at which a user corrects its settings, as an error's last words
    judging: bool = False  # its images are prepared already, and several models may share the workspace


DRAFTING = Purpose("under [vlm]")
JUDGING = Purpose("under [[judges]], or in --judge-url and --judge-model", judging=True)


@dataclass(frozen=True)
class ModelSetup:
    """One model, and the workspace that holds its images and keeps its replies."""

    workspace: Workspace
    settings: VlmSettings
    purpose: Purpose = DRAFTING

    @classmethod
    def of(cls, workspace: Workspace, client: Client, max_side: int, purpose: Purpose = JUDGING) -> "ModelSetup":
        """For a judge or an editor, whose image size is set by the benchmark."""
        shared = client.model_dump(include=set(Client.model_fields))
        return cls(workspace, VlmSettings(**shared, max_side=max_side), purpose)
