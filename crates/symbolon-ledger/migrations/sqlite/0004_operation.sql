-- A revoked token keeps its row, or a replica that still has its file would bring it back.
CREATE TABLE tokens (
    hash    TEXT PRIMARY KEY,
    caller  TEXT NOT NULL,
    expires BIGINT NOT NULL,
    revoked BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX tokens_revoked ON tokens (hash) WHERE revoked = 1;

-- Changes that a crash cut off, until a running agent has logged and counted them.
CREATE TABLE unreported (receipt TEXT PRIMARY KEY) WITHOUT ROWID;

-- What retention believes of the clock, and in a backup the time at which it was taken.
CREATE TABLE times (name TEXT PRIMARY KEY, time BIGINT NOT NULL) WITHOUT ROWID;

-- A row is written and deleted at once, to learn whether writes succeed again.
CREATE TABLE trials (filler BLOB NOT NULL);
