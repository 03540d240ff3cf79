-- The same tables as in ../sqlite, which explains them.

CREATE TABLE tokens (
    hash    TEXT PRIMARY KEY,
    caller  TEXT NOT NULL,
    expires BIGINT NOT NULL,
    revoked BIGINT NOT NULL
);
CREATE INDEX tokens_revoked ON tokens (hash) WHERE revoked = 1;

CREATE TABLE unreported (receipt TEXT COLLATE "C" PRIMARY KEY);

CREATE TABLE times (name TEXT PRIMARY KEY, time BIGINT NOT NULL);

-- The key lets a table that is replicated logically take a deletion.
CREATE TABLE trials (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, filler BYTEA NOT NULL);
