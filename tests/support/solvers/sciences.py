import cmath
import math
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy.optimize import LinearConstraint, milp


def grid_reflection(figure):
    centre, turn = complex(*figure.motion.centre), cmath.rect(1, math.radians(figure.motion.degrees))
    offsets = [complex(*corner) - centre for corner in figure.corners]
    moved = [centre + (z * turn if figure.motion.is_rotation else (z / turn).conjugate() * turn) for z in offsets]
    return [replace(figure, image=tuple((round(z.real), round(z.imag)) for z in moved))]


def derivative_graph(graph):
    powers = range(len(graph.function) - 1, 0, -1)
    slopes = [Fraction(power) * factor for power, factor in zip(powers, graph.function, strict=False)]
    return [replace(graph, derivative=tuple(slopes))]


def angle_chase(figure):
    """With a protractor."""
    corners = [[complex(*figure.points[place]) for place in angle] for angle in figure.angles]
    *given, unknown = (abs(math.degrees(cmath.phase((a - vertex) / (b - vertex)))) for a, vertex, b in corners)
    assert np.allclose(given, figure.given)
    return [replace(figure, answer=round(unknown))]


def refraction(ray):
    """The wave vector keeps its part along the boundaries, and its length is the index."""
    indices = [index for _, index in ray.layers]
    along = indices[0] * math.sin(math.radians(ray.incidence))
    layer, heading, legs = 0, 1, []
    while 0 <= layer + heading < len(indices):
        if indices[layer + heading] > along:
            layer += heading
        else:
            heading = -heading
        legs.append(round(math.degrees(math.atan2(along, heading * math.sqrt(indices[layer] ** 2 - along**2)))))
    return [replace(ray, legs=tuple(legs))]


def lamp_circuit(circuit):
    """By Kirchhoff's laws, with one ampere from the battery."""
    nodes = sorted({node for part in circuit.parts for node in (part.start, part.end)})
    ends = {part: np.array([(node == part.start) - (node == part.end) for node in nodes]) for part in circuit.parts}
    siemens = {"wire": 1e7, "closed": 1e7, "lamp": 1, "open": 0, "battery": 1}
    matrix = sum(siemens[part.kind] * np.outer(row, row) for part, row in ends.items())
    (battery,) = (row for part, row in ends.items() if part.kind == "battery")
    volts = np.linalg.lstsq(matrix, battery, rcond=1e-13)[0]
    lit = [part.name for part, row in ends.items() if part.kind == "lamp" and abs(row @ volts) > 1e-4]
    return [replace(circuit, lit=frozenset(lit))]


def functional_group(molecule):
    labels = molecule.atoms
    bonds = [*molecule.bonds, *((other, one, order) for one, other, order in molecule.bonds)]
    carbonyls = {one: other for one, other, order in bonds if order == 2 and labels[other] == "O"}
    groups = []
    for carbon, oxygen in carbonyls.items():
        attached = [other for one, other, order in bonds if one == carbon and order == 1 and labels[other][0] != "C"]
        if attached:
            kind = {"OH": "carboxyl", "O": "ester"}.get(labels[attached[0]], "amide")
        else:
            kind = "aldehyde" if labels[carbon] == "CH" else "ketone"
        groups.append((kind, [carbon, oxygen, *attached]))
    taken = {atom for _, atoms in groups for atom in atoms}
    for atom, label in enumerate(labels):
        if label[0] != "C" and atom not in taken:
            groups.append(({"OH": "alcohol or phenol", "O": "ether"}.get(label, "amine"), [atom]))
    asked = [atom for kind, atoms in groups if kind == molecule.group for atom in atoms]
    return [replace(molecule, coloured=frozenset(asked))]


def balance_equation(sheet):
    def count(element, formula):
        totals = [0]
        for token, digits in re.findall(r"([A-Z][a-z]?|[()])(\d*)", formula):
            if token == "(":
                totals.append(0)
            else:
                inner = totals.pop() if token == ")" else token == element
                totals[-1] += inner * int(digits or 1)
        return totals[0]

    def balanced(equation):
        sides = [(1, formula) for formula in equation.reactants] + [(-1, formula) for formula in equation.products]
        elements = re.findall("[A-Z][a-z]?", "".join(formula for _, formula in sides))
        matrix = np.array([[sign * count(element, formula) for sign, formula in sides] for element in elements])
        assert np.linalg.matrix_rank(matrix) == len(sides) - 1
        least = milp(np.ones(len(sides)), integrality=1, bounds=(1, 99), constraints=LinearConstraint(matrix, 0, 0))
        return replace(equation, coefficients=tuple(round(number) for number in least.x))

    return [tuple(map(balanced, sheet))]


def punnett_square(cross):
    def genotype(alleles):
        return "".join(sorted(alleles, key=lambda allele: (allele.lower(), allele.islower())))

    for parent, gametes in zip(cross.parents, (cross.columns, cross.rows), strict=True):
        assert set("".join(gametes)) == set(parent)
    return [replace(cross, cells=tuple(genotype(row + column) for row in cross.rows for column in cross.columns))]


def dna_strand(diagram):
    strands = [diagram.strands[0]]
    for strand in diagram.strands[1:]:
        assert strand.ends == strands[-1].ends[::-1]
        alphabet = "AUGC" if strand.name == "mRNA" else "ATGC"
        pairs = [{"A", "T"}, {"A", "U"}, {"G", "C"}]
        bases = [base for facing in strands[-1].bases for base in alphabet if {base, facing} in pairs]
        strands.append(replace(strand, bases="".join(bases)))
    return [replace(diagram, strands=tuple(strands))]


def search_tree(tree):
    """Each key may become any leaf that keeps the keys in order from left to right."""

    def in_order(keys, node=1):
        return [*in_order(keys, 2 * node), keys[node], *in_order(keys, 2 * node + 1)] if node in keys else []

    trees = [tree.keys]
    for key in tree.arriving:
        grown = [{**keys, node: key} for keys in trees for node in range(2, 16) if node not in keys]
        trees = [keys for keys in grown if in_order(keys) == sorted(keys.values())]
    return [replace(tree, keys=keys) for keys in trees]


def shortest_path(network):
    steps = [*network.edges, *((other, one, weight) for one, other, weight in network.edges)]

    def walks(path, total):
        if path[-1] == network.goal:
            yield total, path
            return
        for here, there, weight in steps:
            if here == path[-1] and there not in path:
                yield from walks([*path, there], total + weight)

    found = sorted(walks([network.start], 0))
    return [replace(network, coloured=frozenset(path)) for total, path in found if total == found[0][0]]
