"""The Emu Edit test set."""

from .base import ScoredLayout


class EmuEdit(ScoredLayout):
    """It has captions and no targets, no scorer of its own, and no fixed names for outputs."""

    name = "emu"
    title = "Emu Edit"
    hub = "facebook/emu_edit_test_set"
    split = "test"
    telltales = ({"idx", "instruction", "input_caption", "output_caption"},)
    columns = {"key": ("idx",), "instruction_en": ("instruction",), "images": ("image",)}
    protocol = "similarity"
    example_output = "MODEL/IDX.png"
    caveat = "Its authors name no versions of CLIP and DINO, so papers' figures differ from one another and from these."


LAYOUT = EmuEdit()
