"""What people's answers in a study are good for: measuring the judge, and a preference set."""

from collections import Counter, defaultdict
from pathlib import Path

from ...anonymize.hiding import face_hider
from ...core.models import Vlm
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ..preferences.dataset import Pair, Written, check_terms, through_gates, write_preferences
from ..preferences.output_faces import OutputFaceCheck
from ..protocols.sheets import Item
from ..results import Results
from .study import Study
from .validity import PreferenceAgreement, RatingAgreement, preference_agreement, rating_agreement


def judge_against_people(
    project: OpenProject, results: Results
) -> tuple[PreferenceAgreement | None, RatingAgreement | None]:
    preferring, rating = Study(project, "ab"), Study(project, "rating")
    preferences = [
        (trial.sample, trial.dimension, trial.models[0], trial.models[1], choices, preferring.tally(choices).winner)
        for subject, votes in preferring.answers().items()
        if (choices := list(votes.values())) and (trial := preferring.trials[subject].within(results))
    ]
    ratings = defaultdict(list)
    for subject, votes in rating.answers().items():
        if trial := rating.trials[subject].within(results):
            ratings[trial.models[0], trial.sample] += map(float, votes.values())
    return preference_agreement(results, preferences), rating_agreement(results, ratings)


def release_study(
    project: OpenProject, results: Results, folder: Path, outputs: str | None, license: str | None
) -> Written:
    """The pairs on which people settled for one side, all in the split `test`."""
    terms = check_terms(results.plan, outputs, license, project.settings.release.also_allow)
    study, pairs, left_out = Study(project, "ab"), [], Counter[str]()
    barred = study.taken_back()
    for subject, votes in study.answers().items():
        if not (trial := study.trials[subject].within(results)):
            continue
        winner = study.tally(list(votes.values())).winner
        if winner not in ("A", "B") or trial.sample in barred:
            left_out[barred.get(trial.sample, "people saw a tie" if winner else "people have not settled it yet")] += 1
            continue
        item, (first, second) = Item("d1", trial.dimension or "overall", trial.question), trial.outputs
        evidence = {"votes": dict(Counter(votes.values()))}
        models = trial.models[0], trial.models[1]
        pairs.append(Pair(results.plan.by_id[trial.sample], item, models, (first, second), winner, "people", evidence))
    face_check = OutputFaceCheck(project, Vlm(project.drafter, face_hider(project)), policy_of(project))
    pairs, held, unchecked = through_gates(pairs, face_check)
    options = {"test_share": 1, "unchecked": unchecked, "left_out": left_out + held, "method": {"quorum": study.quorum}}
    return write_preferences(folder, results.plan, pairs, project.assets, terms, **options)
