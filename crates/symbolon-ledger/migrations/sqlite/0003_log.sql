-- The Merkle log of receipts, the index that finds them, and the policies that they name.

-- One row, which names the log in its checkpoints.
CREATE TABLE log (origin TEXT NOT NULL);
INSERT INTO log VALUES ('urn:symbolon:log:' || lower(hex(randomblob(16))));

-- A leaf is never removed.
CREATE TABLE leaves (
    seq     INTEGER NOT NULL PRIMARY KEY, -- its index in the log, from 0 and with no gap
    receipt TEXT NOT NULL UNIQUE,
    digest  BLOB NOT NULL,                -- the receipt's hash
    expired BIGINT NOT NULL DEFAULT 0     -- whether retention has removed the receipt
);

-- The hashes of large subtrees. They follow from the leaves, and are kept to make proofs quick.
CREATE TABLE subtrees (
    level BIGINT NOT NULL,
    seq   BIGINT NOT NULL,
    hash  BLOB NOT NULL,
    PRIMARY KEY (level, seq)
) WITHOUT ROWID;

-- A key stands for something that a filter can ask for, such as a caller or a container.
CREATE TABLE receipt_keys (
    key     BIGINT NOT NULL,
    receipt TEXT NOT NULL,
    PRIMARY KEY (key, receipt)
) WITHOUT ROWID;
DROP INDEX receipts_by_target;

-- Receipts whose keys are still to be read from their graphs.
CREATE TABLE unindexed (receipt TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE policies (hash TEXT PRIMARY KEY, json BLOB NOT NULL);

INSERT INTO leaves (seq, receipt, digest)
SELECT row_number() OVER (ORDER BY id) - 1, id, COALESCE(unhex(substr(hash, 8)), zeroblob(32))
FROM receipts WHERE runner = 0;
INSERT INTO unindexed SELECT receipt FROM leaves;

-- A receipt and its leaf are one commit, whichever version writes it. A stand-in may yet be
-- replaced, so it gets its leaf only once it stands.
CREATE TRIGGER log_receipt AFTER INSERT ON receipts WHEN NEW.runner = 0
BEGIN
    INSERT INTO leaves (seq, receipt, digest)
    VALUES (COALESCE((SELECT MAX(seq) FROM leaves), -1) + 1, NEW.id, unhex(substr(NEW.hash, 8)));
END;

CREATE TRIGGER log_stand_in AFTER UPDATE OF runner ON receipts WHEN OLD.runner <> 0 AND NEW.runner = 0
BEGIN
    INSERT INTO leaves (seq, receipt, digest)
    VALUES (COALESCE((SELECT MAX(seq) FROM leaves), -1) + 1, NEW.id, unhex(substr(NEW.hash, 8)));
    INSERT INTO unindexed VALUES (NEW.id);
END;

-- An agent of version 1 that is still running writes no keys.
CREATE TRIGGER index_entry INSTEAD OF INSERT ON entries WHEN NEW.runner = 0
BEGIN
    INSERT INTO unindexed VALUES (NEW.id);
END;
