"""What people's answers in a study are good for: measuring the judge, and a preference set."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ...anonymize.hiding import face_hider
from ...core.models import Vlm
from ...core.project import OpenProject
from ...core.project.privacy import policy_of
from ..preferences.dataset import Pair, StudyLabelling, Written, check_terms, through_gates, write_preferences
from ..preferences.output_faces import OutputFaceCheck
from ..protocols.sheets import Item
from ..results import Results
from .ratings import USUAL_SCALE, Rating, beside_the_judge
from .study import Study
from .validity import Preference, PreferenceAgreement, RatingAgreement, preference_agreement, rating_agreement


@dataclass(frozen=True)
class AgreementWithPeople:
    """How the judge agrees with each kind of study. None where people have said nothing about these results."""

    preferences: PreferenceAgreement | None
    ratings: RatingAgreement | None


def judge_against_people(project: OpenProject, results: Results) -> AgreementWithPeople:
    ab_study = Study(project, "ab")
    preferences = []
    for subject, votes in ab_study.answers().items():
        trial = ab_study.trials[subject].within(results)
        if trial and votes:
            choices = list(votes.values())
            first, second = trial.models
            settled = ab_study.tally(choices).winner
            preferences.append(Preference(trial.sample, trial.dimension, first, second, choices, settled))
    rated = beside_the_judge(results, study_ratings(project, results), USUAL_SCALE)
    return AgreementWithPeople(preference_agreement(results, preferences), rating_agreement(rated))


def study_ratings(project: OpenProject, results: Results) -> list[Rating]:
    """What people said of these results in the rating study. Reviewers' addresses give way to numbers."""
    study = Study(project, "rating")
    answers = study.answers()
    reviewers = sorted({name for votes in answers.values() for name in votes})
    raters = {name: f"rater {number}" for number, name in enumerate(reviewers, 1)}
    ratings = []
    for subject, votes in answers.items():
        trial = study.trials[subject].within(results)
        if trial:
            ratings += [Rating(trial.models[0], trial.sample, float(vote), raters[by]) for by, vote in votes.items()]
    return ratings


def release_study(
    project: OpenProject, results: Results, folder: Path, outputs: str | None, license: str | None
) -> Written:
    """Write the pairs on which people settled for one side as a preference set, all in the split `test`."""
    terms = check_terms(results.plan, outputs, license, project.settings.release.also_allow)
    study = Study(project, "ab")
    barred = study.taken_back()
    pairs = []
    left_out = Counter[str]()
    for subject, votes in study.answers().items():
        trial = study.trials[subject].within(results)
        if not trial:
            continue
        winner = study.tally(list(votes.values())).winner
        if trial.sample in barred:
            left_out[barred[trial.sample]] += 1
        elif winner not in ("A", "B"):
            left_out["people saw a tie" if winner else "people have not settled it yet"] += 1
        else:
            pair = Pair(
                case=results.plan.by_id[trial.sample],
                item=Item("d1", trial.dimension or "overall", trial.question),
                models=(trial.models[0], trial.models[1]),
                outputs=(trial.outputs[0], trial.outputs[1]),
                winner=winner,
                labelled_by="people",
                evidence={"votes": dict(Counter(votes.values()))},
            )
            pairs.append(pair)
    face_check = OutputFaceCheck(project, Vlm(project.drafter, face_hider(project)), policy_of(project))
    pairs, held_back, unchecked = through_gates(pairs, face_check)
    return write_preferences(
        folder,
        results.plan,
        pairs,
        project.assets,
        terms,
        test_share=1,
        unchecked=unchecked,
        left_out=left_out + held_back,
        method=StudyLabelling(quorum=study.quorum),
    )
