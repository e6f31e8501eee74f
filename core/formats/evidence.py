"""A reference to evidence, which is published as it was typed."""

import re
from urllib.parse import urlsplit

# What in a web address's query may be a login or a signature.
CREDENTIAL = re.compile(r"token|key|sig|auth|secret|password|credential|@|%40", re.I)

_WEB_ADDRESS = re.compile(r"https?://\S+", re.I)
_LOCAL = re.compile(
    r"""
    (?<![\w)])(~\w*|\.{1,2})?/[\w.]  # /srv/forms, ~/forms, ../forms
    | \\ | \b[a-z]:/ | \bfile:/ | \w/(\s|$)
    | \w\.(pdf|docx?|odt|rtf|txt|md|csv|tsv|xlsx?|ods|jsonl?|ya?ml|html?|eml|zip|tar|gz|jpe?g|png|tiff?)\b
    """,
    re.I | re.X,
)
_INSTEAD = 'Give a public web address, or words by which you can find it, such as "Model releases 2025-01 to 2025-40".'


def publishable(evidence: str) -> str:
    """The reference on one line. Raises ValueError if it holds a path, an e-mail address or a login."""
    evidence = " ".join(evidence.split())
    words = _WEB_ADDRESS.sub(" ", evidence)
    if _LOCAL.search(words):
        raise ValueError(f"`evidence` is published, so it cannot name a local file or folder. {_INSTEAD}")
    if re.search(r"\w@\w", words):
        raise ValueError(f"`evidence` is published, so it cannot hold an e-mail address. {_INSTEAD}")
    for address in map(urlsplit, _WEB_ADDRESS.findall(evidence)):
        if "@" in address.netloc or CREDENTIAL.search(address.query):
            raise ValueError(f"`evidence` is published, so its address cannot hold a login or a key. {_INSTEAD}")
    return evidence
