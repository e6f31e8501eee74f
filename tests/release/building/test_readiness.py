import editwright
from support.curator import bytes_in, task


def findings(report):
    return {finding["kind"]: finding for finding in report["readiness"]["findings"]}


def test_a_dry_run_names_what_is_lacking_and_writes_nothing(curator):
    curator.set(sources=[{"path": "photos", "license": "CC-BY-4.0"}], collect={"max_uses": 3})
    (curator.root / "photos/metadata.csv").write_text(
        "file_name,author\n"
        + "".join(
            f"{path.name},{author}\n"
            for path, author in zip(sorted(curator.root.glob("photos/*")), ["Ann", "a@b.org"], strict=False)
        )
    )
    curator.set_tasks(task(quota=8), task("why", 1, implicit=True), task("none", 1, pool={"folders": ["absent"]}))
    curator.draft()
    curator.run("anonymize")
    stored = bytes_in(curator.root)
    report = curator.run("release", "--preview", "--dry-run")
    assert bytes_in(curator.root) == stored
    found = findings(report)
    assert (found["empty-tasks"]["subjects"], found["short-tasks"]["subjects"]) == (["none"], ["recolour"])
    assert (len(found["no-target"]["subjects"]), len(found["no-credit"]["subjects"])) == (1, 5)

    released = curator.attempt("release", "--preview")
    assert "5 images with no author or address, though under CC-BY-4.0" in released.err
    assert f"Released {report['readiness']['version']}" in released.out
    assert findings(curator.run("release", "--preview")) == found


def test_a_dry_run_says_why_a_release_would_be_refused(curator):
    curator.draft()
    report = editwright.Project.open(curator.root).readiness()
    assert report.version is None and "3 not reviewed" in report.refusal
    assert "would be refused" in curator.attempt("release", "--dry-run").out
