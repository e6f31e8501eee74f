"""Pair the bases of a strand of DNA. They are colours, since OCR cannot tell the case of a lone C or U."""

from dataclasses import dataclass, replace
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

_BASES = {"A": "adenine", "T": "thymine", "G": "guanine", "C": "cytosine", "U": "uracil"}
_TO_DNA = str.maketrans("ATGCU", "TACGA")
_TO_RNA = str.maketrans("ATGC", "UACG")
_TITLES = ("Base pairing in DNA", "Transcription", "From mRNA back to its gene")
_TASKS = (
    ("the complementary strand", "互补链"),
    ("the mRNA that is transcribed from the template strand", "由模板链转录出的 mRNA 链"),
    ("both strands of the DNA from which this mRNA was transcribed", "转录出这段 mRNA 的 DNA 双链"),
)


@dataclass(frozen=True)
class Strand:
    """A row of bases, which is empty until the edit unless it is the first."""

    name: str
    ends: str  # the numbers of the left and the right end
    bases: str = ""


@dataclass(frozen=True)
class Diagram:
    """Strands that line up base by base."""

    title: str
    strands: tuple[Strand, ...]


def problem(draws: Random, difficulty: int) -> Problem[Diagram] | None:
    dna = "".join(draws.choices("ATGC", k=(draws.randint(7, 9), 12, 15)[difficulty]))
    if len(set(dna)) < 4:
        return None
    partner, rna = dna.translate(_TO_DNA), dna.translate(_TO_RNA)
    if difficulty == 0:
        strands = Strand("Given strand", "53", dna), Strand("Complementary strand", "35")
        right, wrong = [partner], [[dna], [partner[::-1]], [rna]]
    elif difficulty == 1:
        strands = Strand("Template strand", "35", dna), Strand("mRNA", "53")
        right, wrong = [rna], [[partner], [dna.replace("T", "U")], [rna[::-1]]]
    else:
        strands = Strand("mRNA", "53", rna), Strand("Template strand", "35"), Strand("Coding strand", "53")
        right, wrong = [dna, partner], [[partner, dna], [dna, rna]]

    def filled(rows: list[str]) -> Diagram:
        new = (replace(strand, bases=bases) for strand, bases in zip(strands[1:], rows, strict=True))
        return Diagram(_TITLES[difficulty], (strands[0], *new))

    english, chinese = _TASKS[difficulty]
    answers = [(strand.name, " ".join(strand.bases)) for strand in filled(right).strands[1:]]
    spelt = "; ".join(f"{name}: {bases}" for name, bases in answers)
    return Problem(
        before=Diagram(_TITLES[difficulty], strands),
        after=filled(right),
        near_misses=[filled(rows) for rows in wrong],
        wordings=[
            (
                f"Complete {english}: fill each empty block with the key's colour for its base. Add no letters.",
                f"补全{chinese}：按图例把每个空白方块涂成相应碱基的颜色，不要添加字母。",
            ),
            (
                f"Colour the empty blocks by the key, without writing on them, so that they show {english}.",
                f"按图例给空白方块涂色，使它们表示{chinese}，不要写字。",
            ),
        ],
        explicit=(
            f"Fill the empty blocks from the left with the key's colours, and add no letters. {spelt}.",
            f"按图例从左到右给空白方块涂色，不要添加字母。{spelt}。",
        ),
        checklist=[
            *(f"From the left, do the colours of “{name}” stand for {bases}?" for name, bases in answers),
            "Is the top strand unchanged?",
        ],
        rationale=f"G pairs with C, and A with T in DNA or with U in RNA. {spelt}.",
    )


def draw(canvas: Canvas, diagram: Diagram) -> None:
    style = canvas.style
    colours = dict(zip(_BASES, style.colours, strict=False))
    canvas.title(diagram.title)
    canvas.key([(name, colours[base]) for base, name in _BASES.items()])
    given = diagram.strands[0].bases
    for number, strand in enumerate(diagram.strands):
        row = canvas.area.cell(0, number, 1, len(diagram.strands))
        # The first strand's bases hang down, to face those of the next.
        if number == 0:
            backbone, label = row.top + 92, row.top + 26
            blocks = Box(row.left + 50, backbone, row.right - 50, row.bottom - 5)
        else:
            backbone, label = row.bottom - 56, row.bottom - 26
            blocks = Box(row.left + 50, row.top + (5 if number == 1 else 22), row.right - 50, backbone)
        canvas.text((blocks.left, label), strand.name, size=26, bold=True, anchor="lm")
        for place in range(len(given)):
            block = blocks.cell(place, 0, len(given), 1).part(0.14, 0, 0.86, 1)
            canvas.box(block, colours[strand.bases[place]] if strand.bases else None, style.ink, 2)
            if number == 0:
                canvas.text((block.centre[0], backbone - 26), given[place], size=26)
        canvas.line([(blocks.left - 6, backbone), (blocks.right + 6, backbone)], width=12)
        for across, end in zip((row.left + 18, row.right - 18), strand.ends, strict=True):
            canvas.text((across, backbone), f"{end}′")


FAMILY = Family("dna-strand", problem, draw)
