"""Samples and all that is recorded about them: revisions, decisions, clearances and events."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..samples.records import (
    Clearance,
    Decision,
    Derivation,
    Drafting,
    Mark,
    Picture,
    Rendering,
    Revision,
    Sample,
    Verdict,
)
from .database import Database

# An import's event ends with this and the row's key. Stored workspaces have these words, so they never change.
_KEY_FOLLOWS = ", where its key is "
_DERIVED = "derived:"  # starts the name of the fact about a derived asset


@dataclass(frozen=True)
class Ledger:
    """The tables of samples and of all that is recorded about them."""

    db: Database

    def samples(self) -> list[Sample]:
        return [_sample(*row) for row in self.db.rows("SELECT * FROM samples ORDER BY task, rank")]

    def sample(self, id: str) -> Sample:
        return _sample(*self.db.rows("SELECT * FROM samples WHERE id = ?", id)[0])

    def has_sample(self, id: str) -> bool:
        return bool(self.db.rows("SELECT 1 FROM samples WHERE id = ?", id))

    def rename_task(self, old: str, new: str) -> None:
        """In every table that names a task, so that nothing recorded for it is lost."""
        for table in ("samples", "passed_over", "known_bad", "steers", "descriptions"):
            self.db.run(f"UPDATE OR REPLACE {table} SET task = ? WHERE task = ?", new, old)

    def save(self, sample: Sample) -> None:
        self.db.run(
            "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            sample.id,
            sample.task,
            sample.rank,
            json.dumps([(picture.image, picture.asset) for picture in sample.sources]),
            json.dumps((sample.target.image, sample.target.asset)) if sample.target else None,
            sample.drafting,
            sample.reason,
            sample.recipe,
            sample.revision,
            sample.by_hand,
            sample.imported,
        )

    def add_revision(self, revision: Revision) -> str:
        id = revision.id
        self.db.run(
            "INSERT OR IGNORE INTO revisions (id, sample, record) VALUES (?, ?, ?)",
            id,
            revision.sample,
            revision.model_dump_json(),
        )
        return id

    def revision(self, id: str) -> Revision | None:
        rows = self.db.rows("SELECT record FROM revisions WHERE id = ?", id)
        return Revision.model_validate_json(rows[0][0]) if rows else None

    def current(self, sample: Sample) -> Revision:
        revision = self.revision(sample.revision or "")
        assert revision, f"sample {sample.id} has no revision"
        return revision

    def revisions_of(self, sample: str) -> dict[str, Revision]:
        rows = self.db.rows("SELECT id, record FROM revisions WHERE sample = ? ORDER BY seq", sample)
        return {id: Revision.model_validate_json(record) for id, record in rows}

    def lineage(self, id: str) -> list[Revision]:
        """A revision and those that it came from, the latest first."""
        lineage = []
        revision = self.revision(id)
        while revision:
            lineage.append(revision)
            revision = self.revision(revision.parent) if revision.parent else None
        return lineage

    def since_draft(self, id: str) -> list[Revision]:
        """The last version that was written as a whole, and then the fixes that led from it to this revision."""
        history = []
        for revision in self.lineage(id):
            history.insert(0, revision)
            if not revision.person:
                break
        return history

    def human_authors(self) -> dict[str, str]:
        """The `person` of each revision that has one."""
        return dict(
            self.db.rows(
                "SELECT id, iif(json_extract(record, '$.origin') = 'person', json_extract(record, '$.author'), "
                "json_extract(record, '$.fixer')) AS person FROM revisions WHERE person != ''"
            )
        )

    def wishes(self) -> set[str]:
        """The revisions that stand for a reviewer's wish."""
        return {id for (id,) in self.db.rows("SELECT id FROM revisions WHERE json_extract(record, '$.awaits') != ''")}

    def texts_to_compare(self) -> list[tuple[str, bool, dict[str, str], dict[str, str]]]:
        """Of each current revision that no family drew: its id, whether it has a parent, and its two kinds of text."""
        rows = self.db.rows(
            "SELECT revisions.id, json_extract(record, '$.parent', '$.content.instructions', '$.content.explicit') "
            "FROM samples JOIN revisions ON revisions.id = samples.revision "
            "WHERE json_extract(record, '$.origin') != 'render'"
        )
        texts = [(id, *json.loads(fields)) for id, fields in rows]
        return [(id, bool(parent), instructions, explicit) for id, parent, instructions, explicit in texts]

    def renderings(self) -> dict[str, Rendering]:
        """How each rendered sample was drawn, by its id."""
        rows = self.db.rows(
            "SELECT samples.id, json_extract(record, '$.content.rendering') AS rendering "
            "FROM samples JOIN revisions ON revisions.id = samples.imported WHERE rendering IS NOT NULL"
        )
        return {id: Rendering.model_validate_json(rendering) for id, rendering in rows}

    def derivations(self) -> dict[str, Derivation]:
        """How each derived source was made, by its asset."""
        facts = self.db.facts_named(_DERIVED)
        return {name.removeprefix(_DERIVED): Derivation.model_validate(fact) for name, fact in facts.items()}

    def derivation_of(self, asset: str) -> Derivation | None:
        fact = self.db.fact(_DERIVED + asset)
        return Derivation.model_validate(fact) if fact else None

    def save_derivation(self, asset: str, derivation: Derivation) -> None:
        self.db.set_fact(_DERIVED + asset, derivation.model_dump())

    def add_decision(self, decision: Decision) -> bool:
        """Record a decision. False if it was there already."""
        return bool(
            self.db.run(
                "INSERT OR IGNORE INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *vars(decision).values(),
            )
        )

    def decisions(self) -> list[Decision]:
        """Every decision, oldest first."""
        rows = self.db.rows("SELECT * FROM decisions ORDER BY seq")
        return [
            Decision(key, round, subject, sample, reviewer, Verdict(verdict), *rest)
            for _, key, round, subject, sample, reviewer, verdict, *rest in rows
        ]

    def decision_keys(self) -> set[str]:
        return {key for (key,) in self.db.rows("SELECT key FROM decisions")}

    def clearances(self) -> dict[str, Clearance]:
        clearances = {}
        for (record,) in self.db.rows("SELECT record FROM clearances"):
            fields = json.loads(record)
            if fields["outputs"]:
                fields["outputs"] = tuple(fields["outputs"])
            fields["options"] = tuple(map(tuple, fields.get("options", ())))
            clearances[fields["sample"]] = Clearance(**fields)
        return clearances

    def save_clearance(self, clearance: Clearance) -> None:
        self.db.run("INSERT OR REPLACE INTO clearances VALUES (?, ?)", clearance.sample, json.dumps(vars(clearance)))

    def drop_clearance(self, sample: str) -> None:
        self.db.run("DELETE FROM clearances WHERE sample = ?", sample)

    def marks(self) -> list[Mark]:
        """Every mark from the face check, oldest first."""
        rows = self.db.rows("SELECT * FROM marks ORDER BY seq")
        return [
            Mark(decision, sample, kind, asset, tuple(json.loads(box)) if box else None)
            for _, decision, sample, kind, asset, box in rows
        ]

    def add_marks(self, marks: Iterable[Mark]) -> None:
        rows = [
            (mark.decision, mark.sample, mark.kind, mark.asset, json.dumps(mark.box) if mark.box else None)
            for mark in map(self._on_the_photo, marks)
        ]
        self.db.run_many("INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def _on_the_photo(self, mark: Mark) -> Mark:
        """A derived source is made from the treated photo, so that is where a box takes effect."""
        derivation = self.derivation_of(mark.asset)
        if not (derivation and mark.box):
            return mark
        return replace(mark, asset=derivation.photo, box=derivation.in_photo(mark.box))

    def log(self, sample: str, stage: str, text: str) -> None:
        self.db.run("INSERT INTO events VALUES (NULL, ?, ?, ?)", sample, stage, text)

    def events(self, sample: str) -> list[tuple[str, str]]:
        return self.db.rows("SELECT stage, text FROM events WHERE sample = ? ORDER BY seq", sample)

    def log_import(self, sample: str, where: str, key: str) -> None:
        """Record the row that a sample came from, and that row's own key if it has one."""
        self.log(sample, "import", f"from {where}{_KEY_FOLLOWS}{key}" if key else f"from {where}")

    def imported_keys(self) -> dict[str, str]:
        """The key with which each sample was last imported, by its id."""
        events = self.db.rows("SELECT sample, text FROM events WHERE stage = 'import' ORDER BY seq")
        return {sample: text.partition(_KEY_FOLLOWS)[2] for sample, text in events if _KEY_FOLLOWS in text}


def _sample(id: str, task: str, rank: int, sources: str, target: str | None, *rest: Any) -> Sample:
    drafting, reason, recipe, revision, by_hand, imported = rest
    pictures = tuple(Picture(*pair) for pair in json.loads(sources))
    goal = Picture(*json.loads(target)) if target else None
    return Sample(id, task, rank, pictures, goal, Drafting(drafting), reason, recipe, revision, bool(by_hand), imported)
