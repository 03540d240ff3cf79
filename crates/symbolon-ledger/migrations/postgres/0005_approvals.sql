-- The same tables as in ../sqlite, which explains the columns.

CREATE TABLE approvals (
    id            TEXT COLLATE "C" PRIMARY KEY,
    owner         TEXT NOT NULL,
    state         TEXT NOT NULL,
    requested     BIGINT NOT NULL,
    expires       BIGINT NOT NULL,
    on_collection BIGINT NOT NULL,
    size          BIGINT NOT NULL,
    decided       BIGINT,
    decided_by    TEXT,
    reason        BYTEA,
    receipt       TEXT COLLATE "C",
    record        BYTEA NOT NULL
);
CREATE INDEX approvals_open ON approvals (id) WHERE receipt IS NULL;
CREATE INDEX approvals_open_by_owner ON approvals (owner) WHERE receipt IS NULL;

CREATE TABLE approvers (
    approval TEXT COLLATE "C" NOT NULL,
    name     TEXT NOT NULL,
    PRIMARY KEY (approval, name)
);

CREATE TABLE approval_contents (
    id         TEXT COLLATE "C" PRIMARY KEY,
    content    BYTEA NOT NULL,
    attachment BYTEA
);
