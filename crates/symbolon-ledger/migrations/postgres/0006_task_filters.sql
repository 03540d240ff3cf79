-- A page of tasks that is filtered reads only the rows that match.

CREATE INDEX tasks_by_context ON tasks (owner, context, updated, id) WHERE owner <> '';

-- Most tasks are completed, so most calls write nothing here.
CREATE INDEX tasks_by_state ON tasks (owner, state, updated, id)
WHERE owner <> '' AND state <> 'TASK_STATE_COMPLETED';
