import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.samples.mismatches import between_languages

SMALL = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
]
SMALL += ["sixteen", "seventeen", "eighteen", "nineteen"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def english(number):
    tens, ones = divmod(number, 10)
    return SMALL[number] if number < 20 else TENS[tens - 2] + (f"-{SMALL[ones]}" if ones else "")


def chinese(number):
    numerals = ["", *"一二三四五六七八九"]
    tens, ones = divmod(number, 10)
    return (numerals[tens] if tens > 1 else "") + ("十" if tens else "") + numerals[ones]


def differ(en, zh):
    return between_languages({"en": en, "zh": zh}, {})


@given(st.integers(1, 99), st.integers(1, 99), st.sampled_from([str, english]), st.sampled_from([str, chinese]))
def test_two_counts_are_told_apart_however_they_are_spelt(first, second, in_english, in_chinese):
    assert not differ(f"Add {in_english(first)} cups.", f"添加{in_chinese(first)}个杯子。")
    assert bool(differ(f"Add {in_english(first)} cups.", f"添加{in_chinese(second)}个杯子。")) == (first != second)


@pytest.mark.parametrize(
    ("en", "zh"),
    [
        ("Add a triangle to both cups.", "给两个杯子都加上三角形。"),
        ("Remove the third car.", "去掉第三辆车。"),
        ("Make it a 1980s photo.", "改成20世纪80年代的照片。"),
        ("Write 'OPEN' on the shop's door.", "在店门上写“OPEN”。"),
        ("Make it 30% larger.", "放大百分之三十。"),
    ],
)
def test_a_faithful_translation_is_no_mismatch(en, zh):
    assert not differ(en, zh)


@pytest.mark.parametrize("zh", ["在门上写“营业中”。", "在门上写“Open”。", "在门上写字。"])
def test_quoted_text_must_stay_as_it_is(zh):
    assert "“OPEN”" in differ('Write "OPEN" on the door.', zh)[0]
