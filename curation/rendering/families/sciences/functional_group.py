"""Colour a functional group in a structural formula."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random

from rdkit import Chem
from rdkit.Chem import rdDepictor

from ...boxes import Point
from ...canvas import Canvas
from ...family import Family, Problem
from ._formulas import write_formula


@dataclass(frozen=True)
class Group:
    """Books differ on where a group ends, so the instruction says which of its atoms count."""

    smarts: str
    formula: str
    chinese: str
    atoms: str
    atoms_in_chinese: str


_GROUPS = {
    "carboxyl": Group("[CX3](=O)[OH]", "C(=O)–OH", "羧基", "its carbon and both oxygens", "碳和两个氧"),
    "ester": Group("[CX3](=O)[OX2H0]", "C(=O)–O–C", "酯基", "its carbonyl carbon and both oxygens", "羰基碳和两个氧"),
    "amide": Group("[CX3](=O)N", "C(=O)–N", "酰胺基", "its carbonyl carbon, oxygen and nitrogen", "羰基碳、氧和氮"),
    "ketone": Group("[$([CX3]([#6])[#6])]=O", "C–C(=O)–C", "酮羰基", "its carbonyl carbon and oxygen", "羰基碳和氧"),
    "aldehyde": Group("[CX3H1]=O", "CH=O", "醛基", "its carbonyl carbon and oxygen", "羰基碳和氧"),
    "alcohol or phenol": Group(
        "[OH;!$(OC=O)]", "C–OH with no C=O at that carbon", "醇羟基或酚羟基", "only its OH", "氧（OH）"
    ),
    "ether": Group("[OX2H0;!$(OC=O)]", "C–O–C with no C=O at either carbon", "醚键", "only its oxygen", "氧"),
    "amine": Group("[NX3;!$(NC=O)]", "C–N with no C=O beside it", "氨基（含取代氨基）", "only its nitrogen", "氮"),
}
_COMPOUNDS = (
    {
        "Lactic acid": "CC(O)C(=O)O",
        "Alanine": "CC(N)C(=O)O",
        "Pyruvic acid": "CC(=O)C(=O)O",
        "Serine": "OCC(N)C(=O)O",
        "Glyceraldehyde": "OCC(O)C=O",
        "Ethyl lactate": "CCOC(=O)C(C)O",
        "Ethyl acetoacetate": "CCOC(=O)CC(C)=O",
    },
    {
        "Aspirin": "CC(=O)Oc1ccccc1C(=O)O",
        "Paracetamol": "CC(=O)Nc1ccc(O)cc1",
        "Vanillin": "COc1cc(C=O)ccc1O",
        "Benzocaine": "CCOC(=O)c1ccc(N)cc1",
        "Tyrosine": "NC(Cc1ccc(O)cc1)C(=O)O",
        "Glutamine": "NC(=O)CCC(N)C(=O)O",
        "Zingerone": "COc1cc(CCC(C)=O)ccc1O",
    },
    {
        "Aspartame": "COC(=O)C(Cc1ccccc1)NC(=O)C(N)CC(=O)O",
        "Atenolol": "CC(C)NCC(O)COc1ccc(CC(N)=O)cc1",
        "Pantothenic acid": "CC(C)(CO)C(O)C(=O)NCCC(=O)O",
        "Kynurenine": "Nc1ccccc1C(=O)CC(N)C(=O)O",
    },
)
_SKELETONS = (
    ["C({})CC{}", "CC({})CC{}", "C({})C(C)C{}", "C1C({})CC({})C1"],
    ["c1c({})cc({})cc1{}", "C1C({})CC({})CC1{}", "C({})CC({})CC{}", "c1cc({})c({})cc1C{}"],
    ["C({})C({})c1cc({})cc({})c1", "C({})c1cc({})c(cc1{})C{}", "C({})C({})C1CC({})CC({})C1"],
)
_BRANCHES = ["O", "C(=O)O", "C(=O)OC", "OC(C)=O", "C(N)=O", "NC(C)=O", "C(C)=O", "C=O", "N", "OC"]


@dataclass(frozen=True)
class Molecule:
    """An atom's label includes its hydrogens."""

    name: str
    atoms: tuple[str, ...]
    places: tuple[Point, ...]
    bonds: tuple[tuple[int, int, int], ...]  # two atoms, and the bond's order
    group: str
    coloured: frozenset[int] = frozenset()


def problem(draws: Random, difficulty: int) -> Problem[Molecule] | None:
    name, smiles = draws.choice(list(_COMPOUNDS[difficulty].items()))
    if draws.random() < 0.8:
        branches = draws.sample(_BRANCHES, 2 + difficulty)
        name, smiles = "Functional groups", draws.choice(_SKELETONS[difficulty]).format(*branches)
    compound = Chem.MolFromSmiles(smiles)
    found = {
        kind: frozenset(
            atom for match in compound.GetSubstructMatches(Chem.MolFromSmarts(own.smarts)) for atom in match
        )
        for kind, own in _GROUPS.items()
    }
    present = [kind for kind in found if found[kind]]
    kind, *others = draws.sample(present, len(present))
    molecule = _laid_out(compound, name, kind)
    if not others or min(math.dist(*pair) for pair in combinations(molecule.places, 2)) < 1.3:
        return None
    group, atoms = _GROUPS[kind], found[kind]
    labels = ", ".join(molecule.atoms[atom] for atom in sorted(atoms))
    return Problem(
        before=molecule,
        after=replace(molecule, coloured=atoms),
        near_misses=[replace(molecule, coloured=slip) for slip in (found[others[0]], atoms | found[others[-1]])],
        wordings=[
            (
                f"Mark each {kind} group ({group.atoms}) by filling the atoms' circles with the colour of the key.",
                f"标出每个{group.chinese}：把其中{group.atoms_in_chinese}所在的圆圈涂成图例的颜色，文字保持可见。",
            ),
            (
                f"Find every {kind} group in this molecule. Give {group.atoms} the key's colour, filling the whole "
                "circle behind the letters.",
                f"找出分子中所有的{group.chinese}，按图例的颜色涂满其中{group.atoms_in_chinese}的圆圈，保留文字。",
            ),
        ],
        checklist=[
            f"Are the circles of the {kind} group ({labels}) filled with the key's colour?",
            f"Are all other atoms left unfilled, including those of the {others[0]} group?",
        ],
        rationale=f"The molecule's groups are: {', '.join(present)}. The {kind} group is {group.formula}.",
    )


def _laid_out(compound: Chem.Mol, name: str, group: str) -> Molecule:
    rdDepictor.Compute2DCoords(compound)
    Chem.Kekulize(compound)
    atoms = [compound.GetAtomWithIdx(number) for number in range(compound.GetNumAtoms())]
    bonds = [compound.GetBondWithIdx(number) for number in range(compound.GetNumBonds())]
    return Molecule(
        name,
        tuple(atom.GetSymbol() + ("", "H", "H2", "H3")[atom.GetTotalNumHs()] for atom in atoms),
        tuple((round(float(x), 3), round(float(y), 3)) for x, y, _ in compound.GetConformer().GetPositions()),
        tuple((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), round(bond.GetBondTypeAsDouble())) for bond in bonds),
        group,
    )


def draw(canvas: Canvas, molecule: Molecule) -> None:
    style = canvas.style
    colour = style.pale(style.colours[0], 0.6)
    canvas.title(molecule.name)
    canvas.key([(f"{molecule.group} group", colour)])
    places = canvas.area.inset(48).filled_with(molecule.places)
    radius = min(48, 0.37 * min(math.dist(places[one], places[other]) for one, other, _ in molecule.bonds))
    for one, other, order in molecule.bonds:
        (x, y), (to_x, to_y) = places[one], places[other]
        length = math.dist(places[one], places[other])
        for aside in (0,) if order == 1 else (-6, 6):
            across, down = aside * (to_y - y) / length, aside * (x - to_x) / length
            canvas.line([(x + across, y + down), (to_x + across, to_y + down)], width=4)
    for atom, (label, place) in enumerate(zip(molecule.atoms, places, strict=True)):
        canvas.circle(place, radius, colour if atom in molecule.coloured else style.paper, style.ink, 2.5)
        write_formula(canvas, place, label, max(18, 0.7 * radius))


FAMILY = Family("functional-group", problem, draw)
