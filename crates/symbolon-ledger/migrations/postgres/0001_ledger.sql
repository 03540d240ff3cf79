-- The same tables as in ../sqlite, which explains the columns.

CREATE TABLE messages (
    key     BYTEA PRIMARY KEY,
    content BYTEA NOT NULL,
    attempt BIGINT NOT NULL,
    runner  BIGINT NOT NULL,
    receipt TEXT COLLATE "C"
);

CREATE TABLE receipts (
    id         TEXT COLLATE "C" PRIMARY KEY,
    runner     BIGINT NOT NULL,
    ended      BIGINT NOT NULL,
    caller     TEXT,
    action     TEXT,
    target     TEXT,
    target_key BIGINT,
    outcome    TEXT NOT NULL,
    hash       TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    signature  TEXT NOT NULL,
    answer     BYTEA NOT NULL,
    turtle     BYTEA NOT NULL
);
CREATE INDEX receipts_by_target ON receipts (target_key, id) WHERE target_key IS NOT NULL;
CREATE INDEX receipts_in_flight ON receipts (runner) WHERE runner <> 0;

CREATE TABLE tasks (
    id          BYTEA PRIMARY KEY,
    owner       TEXT NOT NULL,
    context     BYTEA NOT NULL,
    state       TEXT NOT NULL,
    updated     BIGINT NOT NULL,
    runner      BIGINT NOT NULL,
    receipt     TEXT COLLATE "C",
    fallback    TEXT,
    message     BYTEA,
    interrupted BIGINT NOT NULL DEFAULT 0,
    cancel      BIGINT NOT NULL DEFAULT 0,
    body        BYTEA
);
CREATE INDEX tasks_by_owner ON tasks (owner, updated, id) WHERE owner <> '';
CREATE INDEX tasks_in_flight ON tasks (runner) WHERE runner <> 0;

CREATE TABLE protocols (hash TEXT PRIMARY KEY, turtle BYTEA NOT NULL);

CREATE TABLE offers (
    caller TEXT NOT NULL,
    hash   TEXT NOT NULL,
    source BYTEA NOT NULL,
    PRIMARY KEY (caller, hash)
);

CREATE TABLE public_keys (id TEXT PRIMARY KEY, key BYTEA NOT NULL);

CREATE TABLE proofs (key BYTEA PRIMARY KEY, expires BIGINT NOT NULL);

-- Inserting here writes a receipt, its task and its message at once, in one round trip.
CREATE VIEW entries AS SELECT
    receipts.*, NULL::BYTEA AS task, NULL::BYTEA AS context, NULL::TEXT AS state,
    NULL::BYTEA AS message, NULL::BIGINT AS attempt, NULL::TEXT AS on_retry,
    NULL::TEXT COLLATE "C" AS replaces
FROM receipts WHERE FALSE;

CREATE FUNCTION write_entry() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
    UPDATE messages
    SET runner = NEW.runner, receipt = CASE NEW.on_retry WHEN 'replay' THEN NEW.id END
    WHERE key = NEW.message AND attempt = NEW.attempt;

    IF NEW.runner <> 0 AND NEW.message IS NOT NULL AND NOT FOUND THEN
        RAISE EXCEPTION 'another process has taken this message over';
    END IF;

    DELETE FROM messages
    WHERE NEW.on_retry = 'forget' AND key = NEW.message AND attempt = NEW.attempt;

    DELETE FROM receipts WHERE id = NEW.replaces AND runner <> 0;

    INSERT INTO receipts VALUES (
        NEW.id, NEW.runner, NEW.ended, NEW.caller, NEW.action, NEW.target, NEW.target_key,
        NEW.outcome, NEW.hash, NEW.key_id, NEW.signature, NEW.answer, NEW.turtle
    );

    INSERT INTO tasks (id, owner, context, state, updated, runner, receipt, fallback)
    SELECT NEW.task, COALESCE(NEW.caller, ''), NEW.context, NEW.state, NEW.ended, NEW.runner,
        NEW.id, CASE WHEN NEW.runner <> 0 THEN NEW.state END
    WHERE NEW.task IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET
        updated = excluded.updated, runner = excluded.runner, receipt = excluded.receipt,
        fallback = excluded.fallback, interrupted = 0,
        state = CASE WHEN excluded.runner = 0 THEN excluded.state ELSE tasks.state END,
        body = CASE WHEN excluded.runner <> 0 THEN tasks.body END
    WHERE tasks.owner = excluded.owner;

    RETURN NEW;
END;
$$;

CREATE TRIGGER write_entry INSTEAD OF INSERT ON entries FOR EACH ROW EXECUTE FUNCTION write_entry();
