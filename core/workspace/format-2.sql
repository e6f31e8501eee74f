-- What workspace format 2 adds. `steers` is append-only, except that its rows follow a task that is renamed.

-- The curator's pins and vetoes, and their undoing. `images` has a hash or null for each of a task's images.
-- A veto with the task '' holds for all tasks.
CREATE TABLE steers (
    seq INTEGER PRIMARY KEY, action TEXT NOT NULL, task TEXT NOT NULL, images TEXT NOT NULL,
    person TEXT NOT NULL, reason TEXT NOT NULL
);
CREATE TRIGGER steers_no_update BEFORE UPDATE OF seq, action, images, person, reason ON steers
BEGIN SELECT RAISE(ABORT, 'steers is append-only'); END;
CREATE TRIGGER steers_no_delete BEFORE DELETE ON steers
BEGIN SELECT RAISE(ABORT, 'steers is append-only'); END;

-- Samples that selection does not stand by. Each is set aside, unless it is pinned or a person has worked on it.
CREATE TABLE retired (sample TEXT PRIMARY KEY, reason TEXT NOT NULL);

-- What the VLM saw in an image, or null if it gave no valid description; and the task whose allowance paid for it.
CREATE TABLE descriptions (
    rule TEXT NOT NULL, image TEXT NOT NULL, task TEXT NOT NULL, record TEXT, PRIMARY KEY (rule, image)
);
