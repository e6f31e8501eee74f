"""Show how news shifts demand or supply."""

import math
from dataclasses import dataclass, field, replace
from random import Random

from ...boxes import Box
from ...canvas import Canvas
from ...family import Family, Problem

# A good, a substitute for it, a complement to it and one of its inputs, each in English and in Chinese.
_MARKETS = [
    ("coffee/咖啡", "tea/茶", "coffee machines/咖啡机", "raw coffee beans/咖啡生豆"),
    ("butter/黄油", "margarine/人造黄油", "bread/面包", "raw milk/生牛乳"),
    ("electric cars/电动汽车", "petrol cars/燃油汽车", "home car chargers/家用充电桩", "lithium/锂"),
    ("pasta/意大利面", "rice/大米", "pasta sauce/意面酱", "durum wheat/硬质小麦"),
    ("bicycles/自行车", "scooters/滑板车", "cycle helmets/骑行头盔", "steel tubing/钢管"),
    ("printed books/纸质书", "e-books/电子书", "bookshelves/书架", "paper/纸张"),
    ("flights/航空客运", "train tickets/火车票", "hotel stays/酒店住宿", "jet fuel/航空燃油"),
    ("ice cream/冰淇淋", "frozen yoghurt/冻酸奶", "wafer cones/甜筒", "raw milk/生牛乳"),
    ("tents/帐篷", "holiday cabins/度假木屋", "campsite pitches/露营地营位", "nylon/尼龙"),
    ("hamburgers/汉堡", "hot dogs/热狗", "French fries/薯条", "beef/牛肉"),
]


@dataclass(frozen=True)
class Cause:
    """Something that may rise or fall. Its words take a market's four goods, and then the verb."""

    english: str
    chinese: str
    curve: str
    effect: int  # of a rise: 1 shifts the curve to the right


_DIRECT = [
    Cause("The number of people who want {0} {4}.", "想购买{0}的人数{4}。", "demand", 1),
    Cause("The popularity of {0} {4}.", "{0}的受欢迎程度{4}。", "demand", 1),
    Cause("The number of firms that sell {0} {4}.", "提供{0}的企业数量{4}。", "supply", 1),
]
_INDIRECT = [
    Cause("The price of {1} {4}.", "{1}的价格{4}。", "demand", 1),
    Cause("The price of {2} {4}.", "{2}的价格{4}。", "demand", -1),
    Cause("Buyers see {0} as a normal good, and their income {4}.", "{0}是正常商品，消费者的收入{4}。", "demand", 1),
    Cause("The price of {3} {4}.", "{3}的价格{4}。", "supply", -1),
    Cause("The tax that producers pay on each unit {4}.", "生产者缴纳的从量税{4}。", "supply", -1),
    Cause("The subsidy that producers get for each unit {4}.", "生产者获得的单位补贴{4}。", "supply", 1),
]


@dataclass(frozen=True)
class Market:
    """A shift is 1 to the right, −1 to the left, or 0."""

    good: str
    news: tuple[str, ...]
    runs: tuple[float, float] = field(compare=False)  # how far the curves go across, as shares of the axis
    demand: int = 0
    supply: int = 0


def problem(draws: Random, difficulty: int) -> Problem[Market]:
    goods, chinese_goods = zip(*(good.split("/") for good in draws.choice(_MARKETS)), strict=True)
    causes = [draws.choice(_INDIRECT if difficulty else _DIRECT)]
    if difficulty == 2:
        causes.append(draws.choice([cause for cause in _INDIRECT if cause.curve != causes[0].curve]))
    news, chinese, shifts = [], "", {}
    for cause in causes:
        change, verb, chinese_verb = draws.choice([(1, "rises", "上升"), (-1, "falls", "下降")])
        news.append(cause.english.format(*goods, verb))
        chinese += cause.chinese.format(*chinese_goods, chinese_verb)
        shifts[cause.curve] = change * cause.effect
    market = Market(goods[0], tuple(news), (draws.uniform(0.3, 0.52), draws.uniform(0.3, 0.52)))
    demand, supply = shifts.get("demand", 0), shifts.get("supply", 0)
    slips = [(-demand, -supply), (demand, -supply) if difficulty == 2 else (supply, demand)]
    moves = {curve: "right" if shift > 0 else "left" for curve, shift in shifts.items()}
    result = " and ".join(f"a {curve} curve {curve[0].upper()}2 to the {side}" for curve, side in moves.items())
    chinese_result = "、".join(
        f"向{'右' if shift > 0 else '左'}平移的{'需求' if curve == 'demand' else '供给'}曲线 {curve[0].upper()}2"
        for curve, shift in shifts.items()
    )
    story = " ".join(news)
    return Problem(
        before=market,
        after=replace(market, demand=demand, supply=supply),
        near_misses=[replace(market, demand=one, supply=other) for one, other in slips],
        wordings=[
            (
                f"{story} Show the effect on the market for {goods[0]}: add each shifted curve, labelled D2 or S2.",
                f"{chinese}请画出这对{chinese_goods[0]}市场的影响：添加移动后的曲线，并标为 D2 或 S2。",
            ),
            (
                "Draw the new position of any curve that the news above the diagram shifts, and label it D2 or S2. "
                "Keep the old curves.",
                "根据图上方的消息，画出发生移动的曲线的新位置，标为 D2 或 S2，并保留原有曲线。",
            ),
        ],
        explicit=(
            f"Add {result}, parallel to the old and labelled.",
            f"添加{chinese_result}，并标上名称。",
        ),
        checklist=[
            *(
                f"Is there a new {curve} curve, labelled {curve[0].upper()}2, to the {side} of {curve[0].upper()}1?"
                for curve, side in moves.items()
            ),
            "Are D1 and S1 unchanged, and is no further curve added?",
        ],
        rationale=" ".join(
            f"{event} That moves {curve} to the {side}."
            for event, (curve, side) in zip(news, moves.items(), strict=True)
        ),
    )


def draw(canvas: Canvas, market: Market) -> None:
    style = canvas.style
    canvas.title(f"The market for {market.good}")
    for event in market.news:
        canvas.caption(event)
    area = canvas.area
    plot = Box(area.left + 84, area.top + 16, area.right - 10, area.bottom - 44)
    canvas.arrow(plot.at(0, 1), plot.at(0, 0))
    canvas.arrow(plot.at(0, 1), plot.at(1, 1))
    canvas.text((plot.left - 16, plot.top + 20), "Price", size=26, anchor="rm")
    canvas.text((plot.right, plot.bottom + 28), "Quantity", size=26, anchor="rm")
    canvas.line([plot.at(0, 0.49), plot.at(0.48, 0.49), plot.at(0.48, 1)], style.pale(style.ink, 0.5), 2, dash=8)
    canvas.text((plot.left - 16, plot.at(0, 0.49)[1]), "P1", size=26, anchor="rm")
    canvas.text((plot.at(0.48, 1)[0], plot.bottom + 28), "Q1", size=26)
    # Each curve runs from its unlabelled end to its labelled one.
    curves = ("D", market.runs[0], market.demand, 0.36), ("S", market.runs[1], market.supply, -0.36)
    for (letter, run, shift, drop), colour in zip(curves, canvas.line_colours(), strict=False):
        for number, offset in enumerate([0, 0.16 * shift] if shift else [0], 1):
            ends = [plot.at(0.48 + offset + side * run / 2, 0.49 + side * drop) for side in (-1, 1)]
            canvas.line(ends, colour, 6)
            canvas.text((ends[1][0] + 22, ends[1][1] + math.copysign(22, drop)), f"{letter}{number}", bold=True)
        if shift:
            start, end = (plot.at(0.48 + 0.42 * run + shift * far, 0.49 + 0.84 * drop) for far in (0.03, 0.13))
            canvas.arrow(start, end)
    canvas.circle(plot.at(0.48, 0.49), 8, style.ink)


FAMILY = Family("demand-shift", problem, draw, protocol="reasoning")
