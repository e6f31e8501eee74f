"""Text as a person sees it, whatever a spreadsheet or a browser has done to its characters."""

import re
import unicodedata

# Zero-width spaces, the byte-order mark, the soft hyphen, marks of writing direction, and NUL as padding.
_INVISIBLE = "\0\u00ad\u180e\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
# Joiners are part of the spelling within Persian words and emoji, and do nothing beside ASCII.
_UNSEEN = re.compile(rf"[{_INVISIBLE}]|(?<![^\0-\x7f])[\u200c\u200d]|[\u200c\u200d](?![^\0-\x7f])")
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
_BLANK = _SPACES + _INVISIBLE + "\u200c\u200d"
_TYPEWRITER = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "-", "…": "..."})
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def trimmed(text: str) -> str:
    """Remove spaces and invisible characters from both ends."""
    return text.strip(_BLANK)


def as_seen(text: str) -> str:
    """One form for all texts that look alike: composed accents, single spaces, no empty lines, nothing invisible."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if line)


def before_autocorrect(text: str) -> str:
    """Like `as_seen`, and with the plain quotes, dashes and dots that autocorrect replaces."""
    return as_seen(text).translate(_TYPEWRITER)


def well_formed(text: str) -> str:
    """Replace each half of a surrogate pair that stands alone, which escapes can spell and UTF-8 cannot, by U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
