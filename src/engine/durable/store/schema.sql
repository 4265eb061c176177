-- The flow: a component's JSON, encrypted.
CREATE TABLE components (id TEXT PRIMARY KEY, sealed BLOB NOT NULL);
CREATE TABLE states (component TEXT PRIMARY KEY, entries TEXT NOT NULL);
CREATE TABLE counters (component TEXT, name TEXT, total INTEGER NOT NULL, PRIMARY KEY (component, name));

-- What each queue holds, so that a start need not count.
CREATE TABLE queues (id INTEGER PRIMARY KEY, files INTEGER NOT NULL, bytes INTEGER NOT NULL);
CREATE TABLE queued (
    key INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    record BLOB NOT NULL,
    content BLOB NOT NULL
);

-- How many rows of `queued` and `provenance` use each file of the content folder.
CREATE TABLE content (id INTEGER PRIMARY KEY, users INTEGER NOT NULL);

CREATE TABLE provenance (
    batch INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    file INTEGER,
    component TEXT NOT NULL,
    events BLOB NOT NULL,
    contents BLOB NOT NULL
);
CREATE TABLE totals (provenance_weight INTEGER NOT NULL, next_batch INTEGER NOT NULL);
INSERT INTO totals VALUES (0, 1);
