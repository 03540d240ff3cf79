-- Times are microseconds since 1970. A `runner` is the process at work on a row, or 0 for none.

-- Keys fall at random, so rows are appended and only their narrow index is scattered.
CREATE TABLE messages (
    key     BLOB NOT NULL UNIQUE, -- a digest of the caller and the message id
    content BLOB NOT NULL,    -- a digest of what was asked
    attempt BIGINT NOT NULL,  -- tells a claim from one that it took over
    runner  BIGINT NOT NULL,
    receipt TEXT              -- holds the answer; once it is set, the message never runs again
);

CREATE TABLE receipts (
    id         TEXT PRIMARY KEY, -- sorts by the start of the call
    runner     BIGINT NOT NULL,  -- while it is set, the row stands in for a change in flight
    ended      BIGINT NOT NULL,
    caller     TEXT,
    action     TEXT,
    target     TEXT,
    target_key BIGINT,
    outcome    TEXT NOT NULL,
    hash       TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    signature  TEXT NOT NULL,
    answer     BLOB NOT NULL,
    turtle     BLOB NOT NULL
);
CREATE INDEX receipts_by_target ON receipts (target_key, id) WHERE target_key IS NOT NULL;
CREATE INDEX receipts_in_flight ON receipts (runner) WHERE runner <> 0;

CREATE TABLE tasks (
    id          BLOB PRIMARY KEY,
    owner       TEXT NOT NULL, -- empty for an anonymous caller
    context     BLOB NOT NULL,
    state       TEXT NOT NULL,
    updated     BIGINT NOT NULL,
    runner      BIGINT NOT NULL,
    receipt     TEXT,          -- its answer is the task, unless there is a body
    fallback    TEXT,          -- the state of that answer, if the runner dies
    message     BLOB,          -- the key of the message that the runner is at work on
    interrupted BIGINT NOT NULL DEFAULT 0,
    cancel      BIGINT NOT NULL DEFAULT 0,
    body        BLOB
) WITHOUT ROWID;
CREATE INDEX tasks_by_owner ON tasks (owner, updated, id) WHERE owner <> '';
CREATE INDEX tasks_in_flight ON tasks (runner) WHERE runner <> 0;

CREATE TABLE protocols (hash TEXT PRIMARY KEY, turtle BLOB NOT NULL);

CREATE TABLE offers (
    caller TEXT NOT NULL,
    hash   TEXT NOT NULL,
    source BLOB NOT NULL,
    PRIMARY KEY (caller, hash)
);

CREATE TABLE public_keys (id TEXT PRIMARY KEY, key BLOB NOT NULL);

CREATE TABLE proofs (key BLOB PRIMARY KEY, expires BIGINT NOT NULL) WITHOUT ROWID;

-- Inserting here writes a receipt, its task and its message at once, in one round trip.
CREATE VIEW entries (
    id, runner, ended, caller, action, target, target_key, outcome, hash, key_id, signature,
    answer, turtle, task, context, state, message, attempt, on_retry, replaces
) AS SELECT
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
    NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
WHERE FALSE;

CREATE TRIGGER write_entry INSTEAD OF INSERT ON entries
BEGIN
    UPDATE messages
    SET runner = NEW.runner, receipt = CASE NEW.on_retry WHEN 'replay' THEN NEW.id END
    WHERE key = NEW.message AND attempt = NEW.attempt;

    SELECT RAISE(ABORT, 'another process has taken this message over')
    WHERE NEW.runner <> 0 AND NEW.message IS NOT NULL AND changes() = 0;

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
END;
