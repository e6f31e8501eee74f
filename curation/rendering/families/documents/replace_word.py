"""Replace a word on a poster, in English or in Chinese."""

from dataclasses import dataclass, replace
from random import Random

from ...canvas import Canvas
from ...family import Family, Problem

# Each line is a template. The first slot comes twice, in the heading and further down.
_POSTERS = [
    ("{0} Book Fair", "Open every {1}", "Meet us at the {2}", "{0} offers inside"),
    ("{0} Jazz Night", "Live each {1}", "Tickets at the {2}", "New {0} programme"),
    ("{0} Food Market", "Fresh every {1}", "Right by the {2}", "Taste {0} with us"),
    ("{0} Art Club", "We paint on {1}", "Find us at the {2}", "Join our {0} class"),
]
_WORDS = [
    ("Spring", "Summer", "Autumn", "Winter"),
    ("Monday", "Tuesday", "Thursday", "Friday", "Saturday", "Sunday"),
    ("library", "station", "museum", "harbour", "theatre", "castle"),
]
_CHINESE_POSTERS = [
    ("{0}图书展", "每逢{1}开放", "地点在{2}", "{0}新书八折"),
    ("{0}音乐会", "{1}晚上开演", "请到{2}购票", "{0}节目全新上线"),
    ("{0}美食节", "{1}全天营业", "就在{2}旁边", "来尝{0}的味道"),
    ("{0}绘画班", "每个{1}上课", "教室设在{2}", "{0}课程正在报名"),
]
_CHINESE_WORDS = [
    ("春季", "夏季", "秋季", "冬季"),
    ("周一", "周二", "周四", "周五", "周六", "周日"),
    ("图书馆", "火车站", "博物馆", "体育馆", "大剧院", "文化宫"),
]


@dataclass(frozen=True)
class Poster:
    """Its lines, and the replacements that are asked for."""

    lines: tuple[str, ...]
    swaps: tuple[tuple[str, str], ...]
    ornament: tuple[int, ...]


def problem(draws: Random, difficulty: int) -> Problem[Poster]:
    posters, words = draws.choice([(_POSTERS, _WORDS), (_CHINESE_POSTERS, _CHINESE_WORDS)])
    template = draws.choice(posters)
    old, new, wrong = zip(*(draws.sample(choices, 3) for choices in words), strict=True)
    slots = ([draws.choice([1, 2])], [0], [0, draws.choice([1, 2])])[difficulty]
    swaps = tuple((old[slot], new[slot]) for slot in slots)
    ornament = tuple(draws.randrange(6) for _ in range(draws.randint(5, 7)))

    def saying(changed: dict[int, str]) -> Poster:
        filled = [changed.get(slot, word) for slot, word in enumerate(old)]
        return Poster(tuple(line.format(*filled) for line in template), swaps, ornament)

    asked = {slot: new[slot] for slot in slots}
    before, after = saying({}), saying(asked)
    unasked = next(slot for slot in (2, 1) if slot not in slots)
    one_left = replace(after, lines=(*after.lines[:-1], before.lines[-1]))
    english = " and ".join(f'"{first}" with "{second}"' for first, second in swaps)
    chinese = "，".join(f"把“{first}”改为“{second}”" for first, second in swaps)
    return Problem(
        before=before,
        after=after,
        near_misses=[
            saying(asked | {slots[0]: wrong[slots[0]]}),
            one_left if difficulty else saying(asked | {unasked: new[unasked]}),
        ],
        wordings=[
            (f"Replace {english} wherever it appears.", f"在所有出现的地方，{chinese}。"),
            (
                f"Throughout this poster, replace {english}. Keep the other words.",
                f"请在整张海报中{chinese}，其他文字不变。",
            ),
        ],
        checklist=[
            *(f'Does a line read "{line}"?' for line in after.lines if line not in before.lines),
            "Is all other text as it was?",
        ],
        rationale=f"The poster then reads: {' / '.join(after.lines)}.",
    )


def draw(canvas: Canvas, poster: Poster) -> None:
    style, area = canvas.style, canvas.area
    bunting = area.part(0, 0, 1, 0.13)
    skyline = area.part(0, 0.82, 1, 1)
    for place, colour in enumerate(poster.ornament):
        flag = bunting.cell(place, 0, len(poster.ornament), 1)
        canvas.polygon([flag.at(0.06, 0), flag.at(0.94, 0), flag.at(0.5, 1)], style.colours[colour])
        house = skyline.cell(place, 0, len(poster.ornament), 1).part(0.05, 0.25 + colour / 12, 0.95, 1)
        canvas.box(house, style.pale(style.colours[place % 6], 0.6))
        canvas.polygon([house.at(0, 0), house.at(1, 0), (house.centre[0], house.top - 36)], style.colours[place % 6])
    for edge in (bunting.top, skyline.bottom):
        canvas.line([(area.left, edge), (area.right, edge)])
    heading, *others = poster.lines
    canvas.box(area.part(0, 0.19, 1, 0.38), style.pale(style.colours[0], 0.3), radius=18)
    canvas.field(area.part(0.02, 0.21, 0.98, 0.36), heading, size=2.1 * style.letters, bold=True)
    for number, line in enumerate(others):
        canvas.field(area.part(0, 0.43, 1, 0.78).cell(0, number, 1, 3).inset(6), line, size=1.5 * style.letters)


FAMILY = Family("replace-word", problem, draw, shape="tall")
