"""Transpose a melody onto an empty staff."""

from dataclasses import dataclass, replace
from random import Random

from music21.interval import Interval
from music21.pitch import Pitch

from ...canvas import Canvas
from ...family import Family, Problem
from ._staff import Staff

_INTERVALS = {
    "M2": ("a major second", "大二度"),
    "m3": ("a minor third", "小三度"),
    "M3": ("a major third", "大三度"),
    "P4": ("a perfect fourth", "纯四度"),
    "P5": ("a perfect fifth", "纯五度"),
    "m6": ("a minor sixth", "小六度"),
    "M6": ("a major sixth", "大六度"),
    "P8": ("an octave", "一个八度"),
}
_BY_DIFFICULTY = (["P8", "P5", "P4"], ["M2", "M3", "m3"], ["m3", "M3", "m6", "M6"])
_BOTTOM_LINE = 31  # E4, as music21 counts letters


@dataclass(frozen=True)
class Note:
    """A crotchet."""

    position: int  # in lines and spaces above the bottom line
    alteration: int  # 1 for a sharp, and −1 for a flat

    @classmethod
    def of(cls, pitch: Pitch) -> "Note":
        return cls(pitch.diatonicNoteNum - _BOTTOM_LINE, round(pitch.alter))

    def __str__(self) -> str:
        sign = {-1: "♭", 0: "", 1: "♯"}[self.alteration]
        return f"{'EFGABCD'[self.position % 7]}{sign}{4 + (self.position + 2) // 7}"


@dataclass(frozen=True)
class Exercise:
    """Bars of four crotchets, with no key signature."""

    melody: tuple[Note, ...]
    interval: str
    direction: str
    transposed: tuple[Note, ...] = ()


def problem(draws: Random, difficulty: int) -> Problem[Exercise] | None:
    name, direction = draws.choice(_BY_DIFFICULTY[difficulty]), draws.choice(["up", "down"])
    interval = Interval(name) if direction == "up" else Interval(name).reverse()
    pitches = _melody(draws, difficulty, is_high=direction == "down")
    moved = tuple(Note.of(pitch.transpose(interval)) for pitch in pitches)
    exercise = Exercise(tuple(map(Note.of, pitches)), name, direction)
    is_legible = all(-3 <= note.position <= 11 and abs(note.alteration) < 2 for note in (*exercise.melody, *moved))
    altered = [any(note.alteration for note in notes) for notes in (exercise.melody, moved)]
    if not is_legible or altered != [difficulty == 2, difficulty > 0]:
        return None
    step = -1 if direction == "up" else 1
    short = tuple(Note(note.position + step, 0) for note in moved)
    plain = tuple(Note(note.position, 0) for note in moved) if difficulty else (*moved[:-1], short[-1])
    english, chinese = _INTERVALS[name]
    chinese = f"{'上' if direction == 'up' else '下'}移{chinese}"
    spelt = ", ".join(map(str, moved))
    return Problem(
        before=exercise,
        after=replace(exercise, transposed=moved),
        near_misses=[replace(exercise, transposed=slip) for slip in (plain, short)],
        wordings=[
            (
                f"Transpose the melody {direction} {english}, and write it on the empty staff with no key signature.",
                f"把旋律向{chinese}，写在下面的空白五线谱上，不使用调号。",
            ),
            (
                f"On the lower staff, write the same tune {english} {'higher' if direction == 'up' else 'lower'}. "
                "Use accidentals where they are needed, and no key signature.",
                f"把这段旋律向{chinese}，写在下方谱表中，需要时使用临时变音记号，不用调号。",
            ),
        ],
        explicit=(f"Write the quarter notes {spelt} on the lower staff.", f"在下方谱表中依次写出四分音符 {spelt}。"),
        checklist=[
            f"Does the lower staff hold exactly {len(moved)} quarter notes?",
            *(
                f"Does its bar {start // 4 + 1} read {', '.join(map(str, moved[start : start + 4]))}?"
                for start in range(0, len(moved), 4)
            ),
        ],
        rationale=f"Moved {direction} {english}, the notes {', '.join(map(str, exercise.melody))} become {spelt}.",
    )


def _melody(draws: Random, difficulty: int, *, is_high: bool) -> list[Pitch]:
    """A walk along a major scale, mostly by steps."""
    key = Interval(draws.choice(["M2", "P4", "P5", "M-2", "m3"]) if difficulty == 2 else "P1")
    place = _BOTTOM_LINE + draws.randint(0, 4) + (4 if is_high else -1) - (2 if difficulty == 2 else 0)
    pitches = []
    for _ in range(8 if difficulty else 4):
        pitch = Pitch("C4")
        pitch.diatonicNoteNum = place
        pitches.append(pitch.transpose(key))
        place += draws.choice([-3, -2, -1, -1, -1, 1, 1, 1, 2, 3])
    return pitches


def draw(canvas: Canvas, exercise: Exercise) -> None:
    canvas.title("Transposition")
    labels = "Melody", f"{exercise.direction.title()} {_INTERVALS[exercise.interval][0]}"
    bars = len(exercise.melody) // 4
    for row, (label, notes) in enumerate(zip(labels, (exercise.melody, exercise.transposed), strict=True)):
        room = canvas.area.cell(0, row, 1, 2)
        space = min(room.height / 10.5, room.width / 38)
        staff = Staff(canvas, room.top + 34 + 6.4 * space, space)
        canvas.text((room.left, room.top + 16), label, anchor="lm")
        staff.rule(room.left, room.right)
        staff.clef(room.left + 2 * space)
        music = replace(room, left=room.left + 4.5 * space)
        for number in range(bars):
            bar = music.cell(number, 0, bars, 1)
            staff.bar_line(bar.right, 6 if number == bars - 1 else 2.5)
            in_force: dict[int, int] = {}  # An accidental lasts to the end of its bar.
            for beat, note in enumerate(notes[4 * number : 4 * number + 4]):
                is_new = in_force.get(note.position, 0) != note.alteration
                staff.crotchet(bar.at(0.16 + 0.235 * beat, 0)[0], note.position, note.alteration if is_new else None)
                in_force[note.position] = note.alteration
        staff.bar_line(room.right - 11)


FAMILY = Family("transposition", problem, draw, protocol="reasoning", shape="wide", may_be_dark=False)
