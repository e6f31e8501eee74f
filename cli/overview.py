"""The list of commands in `--help`: grouped by job, in the order of use."""

from typing import Any

from typer.core import TyperGroup

JOBS = {
    "Start": {
        "demo": "Run a small project through to a preview release.",
        "init": "Create a project: settings, a taxonomy and a Makefile.",
        "presets": "List the ready-made tasks, and the images that each needs.",
        "status": "Show each task's funnel and the next step.",
        "why": "Show one file's or sample's whole history.",
    },
    "Build a benchmark": {
        "taxonomy": "Stage 1: check the tasks and their quotas.",
        "collect": "Stage 2: screen the photos, and pick those that fit.",
        "draft": "Stage 3: have a model write instructions and checklists.",
        "review": "Stage 4: hand drafts to people, and take in their verdicts.",
        "anonymize": "Stage 5: swap every face, and have a person check it.",
        "release": "Stage 6: write a new version of the data set.",
    },
    "Help the stages": {
        "picks": "See the picked images; pin, veto and pick again.",
        "scan": "Find faulty files and copies in any folder of photos.",
        "import": "Bring in samples that were made elsewhere.",
        "prompts": "List the prompts, or copy one to edit it.",
        "studio": "Start or stop the project's own Label Studio.",
        "quality": "Show how well the reviewers agree.",
        "models": "Get and list the weights for face swapping.",
        "faces": "Swap the faces in any folder of photos.",
    },
    "Share a release": {
        "verify": "Check a release's checksums, schema and manifest.",
        "diff": "List what changed from one release to another.",
        "gallery": "Write a page on which to browse a release.",
        "publish": "Upload a release to the Hugging Face Hub.",
        "withdraw": "Keep an image and its copies out of future releases.",
    },
    "Score models": {
        "benchmarks": "List the published benchmarks that can be scored.",
        "render": "Draw a benchmark of figures with known answers.",
        "generate": "Run an editing model over a release or a table.",
        "evaluate": "Stage 7: judge the outputs, and write a leaderboard.",
        "report": "Join several results into one leaderboard.",
        "rank": "Fit Elo ratings to any file of pairwise votes.",
    },
    "Test the benchmark": {
        "pilot": "Try editors on the drafts; replace those that all pass.",
        "audit": "Flag questions and samples that measure nothing.",
        "validate": "Measure the judge against a reference or people's ratings.",
        "study": "Have people compare or rate outputs blindly.",
    },
    "Train": {
        "pairs": "Build a preference data set from models' outputs.",
        "train-judge": "Tune a VLM as a pairwise judge.",
        "score-judge": "Measure judges on labelled pairs.",
        "diagnose": "Name a model's worst tasks and kinds of failure.",
        "improve": "Build training data for a model's worst tasks.",
    },
}


class CommandsByJob(TyperGroup):
    """The top-level group, whose help lists the commands as `JOBS` has them."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for commands in JOBS.values() for name in commands]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])
