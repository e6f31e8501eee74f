-- Workspace format 1, on which `format-2.sql` builds.
-- `replies`, `revisions`, `decisions`, `marks` and `events` are append-only.

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE files (
    source TEXT NOT NULL, path TEXT NOT NULL, location BLOB NOT NULL, stamp TEXT NOT NULL,
    image TEXT, status TEXT NOT NULL, reason TEXT NOT NULL, duplicate_of TEXT,
    license TEXT NOT NULL, author TEXT NOT NULL, url TEXT NOT NULL, columns TEXT NOT NULL, score REAL,
    PRIMARY KEY (source, location)
);
CREATE INDEX files_by_image ON files (image);

-- A file with the same stamp is not read again.
CREATE TABLE hashes (
    source TEXT NOT NULL, location BLOB NOT NULL, stamp TEXT NOT NULL, image TEXT NOT NULL,
    PRIMARY KEY (source, location)
);

-- What was measured in each distinct file, or why it cannot be decoded.
CREATE TABLE images (id TEXT PRIMARY KEY, measures TEXT, error TEXT);

CREATE TABLE listings (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, items TEXT NOT NULL);
CREATE TABLE failed_urls (url TEXT PRIMARY KEY, rule TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE safety (rule TEXT NOT NULL, image TEXT NOT NULL, score REAL NOT NULL, PRIMARY KEY (rule, image));
-- Picks that the VLM turned down for a task.
CREATE TABLE passed_over (
    task TEXT NOT NULL, image TEXT NOT NULL, rule TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (task, image)
);

CREATE TABLE embeddings (
    model TEXT NOT NULL, item TEXT NOT NULL, row INTEGER NOT NULL, PRIMARY KEY (model, item)
);

CREATE TABLE samples (
    id TEXT PRIMARY KEY, task TEXT NOT NULL, rank INTEGER NOT NULL, sources TEXT NOT NULL, target TEXT,
    drafting TEXT NOT NULL, reason TEXT NOT NULL, recipe TEXT NOT NULL, revision TEXT, by_hand INTEGER NOT NULL,
    imported TEXT
);
-- The instruction that was kept for a sample, out of those that the model proposed.
CREATE TABLE choices (sample TEXT NOT NULL, recipe TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (sample, recipe));

CREATE TABLE revisions (seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, sample TEXT NOT NULL, record TEXT NOT NULL);

CREATE TABLE replies (
    key TEXT PRIMARY KEY, model TEXT NOT NULL, request TEXT NOT NULL, raw TEXT NOT NULL,
    input_tokens INTEGER, output_tokens INTEGER, cost REAL
);
-- Files that were uploaded to the Batch API, and the requests in them that still wait.
-- `owner` tells the batches of several judges apart.
CREATE TABLE batches (file TEXT PRIMARY KEY, id TEXT, owner TEXT NOT NULL);
CREATE TABLE batched (key TEXT PRIMARY KEY, file TEXT NOT NULL, request TEXT NOT NULL);

CREATE TABLE decisions (
    seq INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, round TEXT NOT NULL, subject TEXT NOT NULL,
    sample TEXT NOT NULL, reviewer TEXT NOT NULL, verdict TEXT NOT NULL, reason TEXT NOT NULL,
    seconds REAL, raw TEXT NOT NULL
);

-- What each Label Studio task is for, and the images sent to a server that is not the project's own.
CREATE TABLE tickets (
    key TEXT PRIMARY KEY, round TEXT NOT NULL, subject TEXT NOT NULL, sample TEXT NOT NULL, returned TEXT NOT NULL
);
CREATE TABLE uploads (place TEXT NOT NULL, asset TEXT NOT NULL, url TEXT NOT NULL, PRIMARY KEY (place, asset));

CREATE TABLE known_bad (
    round TEXT NOT NULL, host TEXT NOT NULL, task TEXT NOT NULL, revision TEXT NOT NULL, PRIMARY KEY (round, host)
);

CREATE TABLE clearances (sample TEXT PRIMARY KEY, record TEXT NOT NULL);
-- Faces with their embeddings, what was done to a set of images, and people's corrections.
CREATE TABLE faces (backend TEXT NOT NULL, asset TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (backend, asset));
CREATE TABLE treatments (key TEXT PRIMARY KEY, donors TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE marks (
    seq INTEGER PRIMARY KEY, decision TEXT NOT NULL, sample TEXT NOT NULL, kind TEXT NOT NULL, asset TEXT NOT NULL, box TEXT
);

-- Images that were taken down, each with the one that was named; and the part in which each was first released.
CREATE TABLE withdrawn (image TEXT PRIMARY KEY, original TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE parts (image TEXT PRIMARY KEY, part TEXT NOT NULL);

CREATE TABLE events (seq INTEGER PRIMARY KEY, sample TEXT NOT NULL, stage TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX events_by_sample ON events (sample);
