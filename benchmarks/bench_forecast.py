"""A pairwise dry run for 3,000 samples and 20 models, against writing out every request."""

import tempfile
from pathlib import Path

from measuring import report, seconds

from editwright.core.formats.hashing import digest
from editwright.core.settings import Judge
from editwright.core.workspace.folder import open_workspace
from editwright.evaluation.benchmarks.outputs import Outputs
from editwright.evaluation.judging.forecast import forecast
from editwright.evaluation.judging.panel import JudgePanel, Spending
from support.plans import case, plan_of

plan = plan_of([case(number, "pairwise") for number in range(3000)])
outputs = Outputs({f"m{n}": {c.id: digest(n, c.id) + ".jpg" for c in plan.cases} for n in range(20)})
with tempfile.TemporaryDirectory() as folder, open_workspace(Path(folder), Path(folder), "dry-run") as workspace:
    panel = JudgePanel(workspace, [Judge(url="http://127.0.0.1:1/v1", model="never-asked")], plan, Spending())
    calls = forecast(plan, outputs, panel).calls
    ours = seconds(lambda: forecast(plan, outputs, panel))
    sheets = [
        plan.comparison(c, plan.items(c)[0], outputs.assets["m0"][c.id], "b.jpg", brief=False) for c in plan.cases
    ]
    every_request = seconds(lambda: panel.judges[0].stored(sheets)) * calls / len(sheets)
report(f"Forecast {calls:,} calls", ours, "looking each up (timed on 3,000)", every_request)
