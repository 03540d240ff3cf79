-- A request that waits for approval. It is open until it has a receipt.
CREATE TABLE approvals (
    id            TEXT PRIMARY KEY, -- sorts by the time of the request
    owner         TEXT NOT NULL,    -- empty for an anonymous caller
    state         TEXT NOT NULL,
    requested     BIGINT NOT NULL,
    expires       BIGINT NOT NULL,
    on_collection BIGINT NOT NULL,  -- once approved, it runs only when its caller comes for it
    size          BIGINT NOT NULL,  -- the bytes of its contents
    decided       BIGINT,
    decided_by    TEXT,
    reason        BLOB,
    receipt       TEXT,
    record        BLOB NOT NULL
);
CREATE INDEX approvals_open ON approvals (id) WHERE receipt IS NULL;
CREATE INDEX approvals_open_by_owner ON approvals (owner) WHERE receipt IS NULL;

CREATE TABLE approvers (
    approval TEXT NOT NULL,
    name     TEXT NOT NULL,
    PRIMARY KEY (approval, name)
) WITHOUT ROWID;

-- What is erased when the request ends. A decision rewrites its approval's row, but not this.
CREATE TABLE approval_contents (
    id         TEXT PRIMARY KEY,
    content    BLOB NOT NULL,
    attachment BLOB
);
