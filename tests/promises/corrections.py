"""Recorded values that were wrong, and so are no longer held. Each correction has a test of the right value.

Controls took part in Holm's correction, in the fit of Elo ratings and in the points of a pairwise sample, and so
changed the results among the models. With controls, those must equal what the recorded release gave without them.

`change` counted an editor's drift as an edit. It is now taken after registering, and in L*a*b*.

Drafting asked for too little, and let an untouched image pass a checklist. Its prompts are reworded and it makes more
calls, so a new draft's requests are not held. Stored drafts are: no command asks for them again.

A fix of one language alone reached a release unnoticed. In the scenario a reviewer now overrules that.
"""

CONTROLS = {"unchanged", "unrelated"}


def corrected(entry):
    """A recorded command, without what controls distorted."""
    printed = entry.get("printed")
    if not (isinstance(printed, dict) and any(model.get("control") for model in printed.get("models", ()))):
        return entry
    return entry | {"printed": printed | {"leaderboards": [_undistorted(board) for board in printed["leaderboards"]]}}


def without_drafting(entry):
    """A recorded command that drafts, without what drafting sends and uses."""
    command, printed = entry["command"], entry["printed"]
    if command.startswith("review"):
        replacements = printed.get("replacements")
        printed = {key: value for key, value in printed.items() if key != "replacements"}
        if replacements:
            printed["replacements"] = _without_use(replacements)
        if command == "review --reviewer bob":
            del printed["recorded"]
    elif command.startswith(("draft", "improve")):
        printed = _without_use(printed)
    else:
        return entry
    return {"command": command, "printed": printed}


def _without_use(printed):
    return {key: value for key, value in printed.items() if key not in ("usage", "model_calls")}


def _undistorted(board):
    if board["scale"] == "Elo":
        return {key: board[key] for key in ("protocol", "scale", "samples", "note")}
    gaps = [{key: value for key, value in gap.items() if key not in ("p", "real")} for gap in board["comparisons"]]
    return board | {"comparisons": gaps}


def among_models(leaderboards):
    return [
        board
        | {"models": [row for row in board["models"] if not row["control"]]}
        | {"comparisons": [gap for gap in board["comparisons"] if CONTROLS.isdisjoint((gap["better"], gap["worse"]))]}
        for board in leaderboards
    ]


def without_pairwise_points(contents):
    """The models' points on pairwise samples are left out of `results`, which had controls. Its votes stay."""
    pairwise = {sample["id"] for sample in contents["manifest"] if sample["protocol"] == "pairwise"}

    def rows(name):
        left_out = pairwise if name == "results/samples" else ()
        return [
            [model, sample, status, None if sample in left_out and model not in CONTROLS else score, {"change": change}]
            for model, sample, status, score, change in contents[name]
        ]

    return contents | {name: rows(name) for name in contents if name.endswith("/samples")}
