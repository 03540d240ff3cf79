-- An entry is written by a transaction that both databases share. The view takes its trigger with it.
DROP VIEW entries;

-- Version 1 could leave a resumed task working with no runner, if its process died just then.
UPDATE tasks SET interrupted = 1 WHERE runner = 0 AND state = 'TASK_STATE_WORKING';
