from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, permutations, product


def receipt_total(receipt):
    due = sum(Decimal(price) / 100 for _, count, price in receipt.items for _ in range(count))
    return [replace(receipt, total=int(100 * due) - receipt.voucher)]


def replace_word(poster):
    lines = "\n".join(poster.lines)
    for old, new in poster.swaps:
        lines = lines.replace(old, new)
    return [replace(poster, lines=tuple(lines.split("\n")))]


def table_sort(table):
    def is_sorted(rows):
        keys = [tuple(row[column] for column in table.by) for row in rows]
        return all(a >= b if table.falling else a <= b for a, b in pairwise(keys))

    return [replace(table, rows=rows) for rows in permutations(table.rows) if is_sorted(rows)]


def align_elements(slide):
    def edge_of(card):
        return card.left + slide.edge * card.width

    line = edge_of(slide.cards[slide.anchor])
    places = [
        [moved for left in range(-80, 160) if edge_of(moved := replace(card, left=left / 2)) == line]
        for card in slide.cards
    ]
    return [replace(slide, cards=cards) for cards in product(*places)]
