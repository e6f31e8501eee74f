from dataclasses import replace
from decimal import Decimal


def receipt_total(receipt):
    due = sum(Decimal(price) / 100 for _, count, price in receipt.items for _ in range(count))
    return [replace(receipt, total=int(100 * due) - receipt.voucher)]
