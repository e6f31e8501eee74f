"""Sentence embeddings, in any language that the project's text model knows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import EditwrightError, first_line
from ..progress import notice, progress
from ..workspace.folder import Workspace
from .hub import pin, quiet_libraries

_BATCH = 64


def embed_sentences(workspace: Workspace, name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """One unit vector for each text: the mean over its tokens, as sentence-transformers' models are trained."""
    pinned = pin(workspace, name)
    folder = pinned.folder()
    notice(f"Loading {pinned.name}")
    quiet_libraries()
    import torch
    import transformers

    transformers.utils.logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        tokenize: Any = transformers.AutoTokenizer.from_pretrained(folder)
        model: Any = transformers.AutoModel.from_pretrained(folder).float().to(device).eval()
    except (OSError, ValueError) as error:
        raise EditwrightError(
            f'"{pinned.name}" does not load as a text model ({first_line(error)}). Correct `text_model`.'
        ) from error
    # Texts of like length share a batch, which saves padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    rows = []
    with torch.inference_mode(), progress("Embedding texts", len(texts)) as advance:
        for start in range(0, len(texts), _BATCH):
            batch = [texts[index] for index in order[start : start + _BATCH]]
            inputs = tokenize(batch, padding=True, truncation=True, max_length=128, return_tensors="pt").to(device)
            summed = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)
            rows.append(torch.nn.functional.normalize(summed).cpu().numpy())
            advance(len(batch))
    return np.concatenate(rows)[order.argsort()]
