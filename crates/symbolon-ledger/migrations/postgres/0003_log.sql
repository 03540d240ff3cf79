-- The same tables as in ../sqlite, which explains the columns.

-- No receipt may be written between entering the old ones and creating the triggers.
LOCK TABLE entries, receipts IN ACCESS EXCLUSIVE MODE;

CREATE TABLE log (origin TEXT NOT NULL PRIMARY KEY);
INSERT INTO log VALUES ('urn:symbolon:log:' || replace(gen_random_uuid()::TEXT, '-', ''));

-- A leaf is committed with its receipt and gets its `seq` just after, with others. Taking it
-- in the same commit would make every replica's calls wait for the disk one at a time.
CREATE TABLE leaves (
    seq     BIGINT UNIQUE,
    receipt TEXT COLLATE "C" PRIMARY KEY,
    digest  BYTEA NOT NULL,
    expired BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE subtrees (
    level BIGINT NOT NULL,
    seq   BIGINT NOT NULL,
    hash  BYTEA NOT NULL,
    PRIMARY KEY (level, seq)
);

CREATE TABLE receipt_keys (
    key     BIGINT NOT NULL,
    receipt TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (key, receipt)
);
DROP INDEX receipts_by_target;

CREATE TABLE unindexed (receipt TEXT COLLATE "C" PRIMARY KEY);

CREATE TABLE policies (hash TEXT PRIMARY KEY, json BYTEA NOT NULL);

INSERT INTO leaves (seq, receipt, digest)
SELECT row_number() OVER (ORDER BY id) - 1, id,
    decode(COALESCE(substring(hash FROM '[0-9a-f]{64}$'), repeat('0', 64)), 'hex')
FROM receipts WHERE runner = 0;
INSERT INTO unindexed SELECT receipt FROM leaves;

CREATE FUNCTION add_leaf() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO leaves (receipt, digest) VALUES (NEW.id, decode(substr(NEW.hash, 8), 'hex'));
    RETURN NEW;
END;
$$;

CREATE FUNCTION index_later() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO unindexed SELECT NEW.id WHERE NEW.runner = 0;
    RETURN NEW;
END;
$$;

CREATE TRIGGER log_receipt AFTER INSERT ON receipts
FOR EACH ROW WHEN (NEW.runner = 0) EXECUTE FUNCTION add_leaf();

CREATE TRIGGER log_stand_in AFTER UPDATE OF runner ON receipts
FOR EACH ROW WHEN (OLD.runner <> 0 AND NEW.runner = 0) EXECUTE FUNCTION add_leaf();

CREATE TRIGGER index_stand_in AFTER UPDATE OF runner ON receipts
FOR EACH ROW WHEN (OLD.runner <> 0 AND NEW.runner = 0) EXECUTE FUNCTION index_later();

CREATE TRIGGER index_entry INSTEAD OF INSERT ON entries FOR EACH ROW EXECUTE FUNCTION index_later();
