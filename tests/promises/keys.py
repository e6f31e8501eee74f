"""The `--json` keys of 503d626 that its recording lacks, since they take real models or a server.

`support.curator.editwright` holds every test's run of these commands to them.
"""

_ROUND = "round url sent waiting disputed returned waiting_for no_account too_few_people"
_PEOPLE = {
    "preferences": "pairs accuracy low high judge_ties people_alpha",
    "ratings": "outputs error pearson spearman people_alpha",
}
_HELD_OUT = "loss choice_loss accuracy low high unscored"
# For each command: the keys at the top (""), and those of the objects under a key.
KEYS = {
    "demo": {"": "project release samples tasks"},
    "faces": {"": "backend images", "images": "path output reason faces", "faces": "box action reason person distance"},
    "models fetch": {"": "backend folder"},
    "studio start": {"": "url invite"},
    "review": {"rounds": _ROUND},
    "anonymize": {"rounds": _ROUND},
    "study": {"": "recorded rounds preferences ratings", "rounds": _ROUND, **_PEOPLE},
    "study --release": {"": "path written splits labelled_by left_out"},
    "validate": _PEOPLE,
    "taxonomy mine": {"": "requests covered by_task themes unmatched proposals report", "themes": "id name requests"},
    "train-judge": {
        "": "format recipe pairs labelled_by steps resumed_at before after trained adapter",
        "before": _HELD_OUT,
        "after": _HELD_OUT,
    },
}


def assert_keys_kept(arguments, printed):
    words = arguments[2:] if arguments[0] == "-C" else arguments
    named = [command for command in KEYS if command.split()[0] == words[0] and set(command.split()) <= set(words)]
    if named:
        _assert_keys(KEYS[max(named, key=len)], "", printed)


def _assert_keys(promised, under, value):
    if isinstance(value, list):
        for item in value:
            _assert_keys(promised, under, item)
    elif isinstance(value, dict):
        gone = set(promised.get(under, "").split()) - value.keys()
        assert not gone, f"--json has lost {sorted(gone)} under {under!r}"
        for key, inner in value.items():
            _assert_keys(promised, key, inner)
