"""Correct the total of a receipt."""

from dataclasses import dataclass, replace
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

# What each sells, with a usual price in cents.
_SHOPS = {
    "Corner Bakery": {"Rye loaf": 420, "Croissant": 240, "Apple tart": 380, "Bagel": 160, "Scone": 280, "Coffee": 320},
    "Harbour Hardware": {"Hammer": 1450, "Wood glue": 560, "Sandpaper": 190, "Hinge": 340, "Brush": 480, "Tape": 390},
    "Green Street Grocer": {"Olive oil": 890, "Rice": 260, "Lemons": 210, "Honey": 640, "Eggs": 350, "Tea": 410},
    "Station Stationery": {"Notebook": 450, "Stapler": 780, "Ink": 620, "Folder": 180, "Ruler": 150, "Pencils": 290},
}


@dataclass(frozen=True)
class Receipt:
    """Money is in cents."""

    shop: str
    number: int
    items: tuple[tuple[str, int, int], ...]  # name, quantity and unit price
    voucher: int
    total: int


def money(cents: int) -> str:
    return f"{cents / 100:.2f}"


def problem(draws: Random, difficulty: int) -> Problem[Receipt]:
    shop = draws.choice(list(_SHOPS))
    goods = draws.sample(list(_SHOPS[shop].items()), (3, 4, 6)[difficulty])
    items = tuple(
        (name, draws.randint(1, 1 + 2 * difficulty), price + 5 * draws.randint(-6, 6)) for name, price in goods
    )
    voucher = draws.choice([150, 200, 250, 500]) if difficulty == 2 else 0
    amounts = [quantity * price for _, quantity, price in items]
    total = sum(amounts) - voucher
    right = Receipt(shop, draws.randint(1000, 9999), items, voucher, total)
    slips = [total - amounts[-1], total + 100, total - 10, total + amounts[0]]
    printed, *wrong = (replace(right, total=slip) for slip in draws.sample(slips, 3))
    return Problem(
        before=printed,
        after=right,
        near_misses=wrong,
        wordings=[
            ("The total on this receipt is wrong. Correct it.", "这张小票的总计有误，请改正。"),
            ("Check the arithmetic, and replace the total with the right amount.", "核对账目，把总计改成正确的金额。"),
            ("Make the total agree with the lines above it.", "让总计与上面各行的金额相符。"),
        ],
        explicit=(f"Change the total to {money(total)}.", f"把总计改为 {money(total)}。"),
        checklist=[f"Does the total read {money(total)}?", "Are all other numbers as they were?"],
        rationale=f"{' + '.join(map(money, amounts))}{f' − {money(voucher)}' if voucher else ''} = {money(total)}.",
    )


def draw(canvas: Canvas, receipt: Receipt) -> None:
    style = canvas.style
    canvas.box(canvas.area, outline=style.pale(style.ink, 0.4), width=2, radius=8)
    sheet = canvas.area.inset(36)
    length = 7 + len(receipt.items)
    rows = [sheet.cell(0, row, 1, length) for row in range(length)]
    canvas.text(rows[0].centre, receipt.shop, size=1.5 * style.letters, bold=True)
    canvas.text(rows[1].centre, f"Receipt no. {receipt.number}", size=0.85 * style.letters)
    lines = [("Item", "Qty", "Each", "Amount")]
    lines += [(name, str(count), money(price), money(count * price)) for name, count, price in receipt.items]
    if receipt.voucher:
        lines.append(("Voucher", "", "", f"−{money(receipt.voucher)}"))
    for number, (row, (name, *figures)) in enumerate(zip(rows[2:], lines, strict=False)):
        canvas.text(row.at(0, 0.5), name, bold=number == 0, anchor="lm")
        for across, figure in zip((0.52, 0.74, 0.99), figures, strict=True):
            canvas.text(row.at(across, 0.5), figure, bold=number == 0, anchor="rm")
    total = rows[2 + len(lines)].part(0, 0.3, 1, 1.3)
    for row in (rows[3], total):
        canvas.line([row.at(0, 0), row.at(1, 0)], width=2, dash=8)
    canvas.text(total.at(0, 0.55), "Total", size=1.2 * style.letters, bold=True, anchor="lm")
    canvas.field(total.part(0.55, 0.1, 1, 1), money(receipt.total), size=1.2 * style.letters, bold=True, align=1)
    canvas.text(rows[-1].centre, "Thank you for your visit", size=0.85 * style.letters)


FAMILY = Family("receipt-total", problem, draw, shape="tall", may_be_dark=False)
