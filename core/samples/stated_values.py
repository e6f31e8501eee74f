"""The numbers and quoted strings that a text states. Number words are read in English and Chinese."""

import re
import unicodedata
from dataclasses import dataclass

QUOTED = re.compile(
    r"“([^”]*)”|\"([^\"]*)\"|「([^」]*)」|『([^』]*)』|«([^»]*)»|„([^“]*)“|‘([^’]*)’|(?<![A-Za-z\d])'([^']+)'(?![A-Za-z])"
)
_CODE = re.compile(r"#?\b[\da-f]{6}\b", re.ASCII)  # such as a colour's
_DIGITS = re.compile(r"(?<![a-z\d])\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?!\d|d\b)", re.ASCII)

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_CARDINALS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CARDINALS |= {word: 10 * place for place, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_WORD = "|".join([*_CARDINALS, *_SCALES])
_ENGLISH = re.compile(rf"\b(?:{_WORD})\b(?:(?:[- ]|(?<=hundred) and )(?:{_WORD})\b)*")
# Words for which another language may well use a number.
_IMPLIED_IN_ENGLISH = {
    0: r"origin|freezing",
    2: r"second|both|pair|couple|double|twice|twin|half|halve|each|either|other|between|feb",
    3: r"third|tri|thrice|3d|march",
    4: r"fourth|quad|quarter|square|all|apr",
    5: r"fifth|penta|may",
    6: r"sixth|hexa|june",
    7: r"seventh|july|week",
    8: r"eighth|octa|aug",
    9: r"ninth|sep",
    10: r"tenth|decade|oct",
    11: r"eleventh|nov",
    12: r"twelfth|noon|midnight|dec",
    50: r"half|halve",
}
_IMPLIED_IN_CHINESE = {2: r"[双雙对對俩倆半倍]|翻番", 3: "仨", 12: "一打", 50: "半"}

_NUMERALS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "萬": 10_000}
_CHINESE = re.compile(f"(?:百分之)?([{''.join([*_NUMERALS, *_UNITS])}]+)")
# A numeral counts something only before a measure word. Otherwise it may be part of a word, as in 三角形 or 十字.
_MEASURES = (
    "个個只隻条條根支枝张張朵棵颗顆片块塊杯瓶把本辆輛架艘台盏盞座扇件顶頂位名头頭匹枚粒"
    "层層排行列格倍岁歲次串束盆碗盘盤幅栋棟级級步度点點"
)


@dataclass(frozen=True)
class Stated:
    """What one text states. A translation must allow for each of its `numbers`, and hold each of its `quotes`."""

    numbers: frozenset[float]
    allowed: frozenset[float]  # its numbers, and those that its words may stand for
    quotes: tuple[str, ...]
    plain: str

    def holds(self, quote: str) -> bool:
        return _plain(quote) in self.plain


def stated_in(text: str) -> Stated:
    quotes = ("".join(groups).strip(" .,。，") for groups in QUOTED.findall(text))
    lowered = unicodedata.normalize("NFKC", text).casefold()
    numbers, _ = _numbers(_CODE.sub(" ", QUOTED.sub(" ", lowered)))
    counted, possible = _numbers(lowered)
    # "One" and 一 are articles too, and image 1 may go without saying.
    return Stated(frozenset(numbers - {1}), frozenset(counted | possible), tuple(filter(None, quotes)), _plain(text))


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())


def _numbers(text: str) -> tuple[set[float], set[float]]:
    """The numbers that a text surely states, and those that it may."""
    sure = {float(digits.replace(",", "")) for digits in _DIGITS.findall(text)}
    possible = {float(digits) for digits in re.findall(r"\d+", text)}
    possible |= {float(f"{whole}.{part}") for whole, part in re.findall(r"(\d+),(\d+)", text)}
    for decade in re.findall(r"\b(\d\d)(\d0)s", text):  # The 1980s are 20世纪80年代.
        sure.discard(float("".join(decade)))
        possible |= {float(decade[0]) + 1, float(decade[1])}
    for century, decade in re.findall(r"(\d\d)\s*世[纪紀]\s*(\d0)", text):
        possible.add((float(century) - 1) * 100 + float(decade))
    for words in _ENGLISH.findall(text):
        parts = re.findall(_WORD.replace("|", r"\b|") + r"\b", words)
        sure.add(_from_english(parts))
        possible |= {_CARDINALS[part] for part in parts if part in _CARDINALS and len(parts) > 1 and "-" not in words}
    for match in _CHINESE.finditer(text):
        following = text[match.end() : match.end() + 1]
        is_count = (
            match[0] != match[1] or (following and following in _MEASURES) or text[: match.start()].endswith("图")
        )
        (sure if is_count else possible).add(_from_chinese(match[1]))
    possible |= {value for value, words in _IMPLIED_IN_ENGLISH.items() if re.search(rf"\b(?:{words})", text)}
    possible |= {value for value, words in _IMPLIED_IN_CHINESE.items() if re.search(words, text)}
    return sure, possible


def _from_english(words: list[str]) -> float:
    total = 0
    for word in words:
        if word in _SCALES:
            scaled = total % 1000
            total += (scaled or 1) * _SCALES[word] - scaled
        elif total % 10 or total == 10:  # "two three-legged stools"
            break
        else:
            total += _CARDINALS[word]
    return total


def _from_chinese(numerals: str) -> float:
    total = 0
    pending = 0
    for numeral in numerals:
        if numeral not in _UNITS:
            pending = 10 * pending + _NUMERALS[numeral]
        elif _UNITS[numeral] == 10_000:
            total, pending = (total + pending or 1) * 10_000, 0
        else:
            total, pending = total + (pending or 1) * _UNITS[numeral], 0
    return total + pending
