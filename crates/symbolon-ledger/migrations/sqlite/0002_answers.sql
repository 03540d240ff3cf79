-- Stored answers have a second format from here on, which version 1 must not start to read.
-- The view `entries` is unused, and stays so that an agent of version 1 that is running can go on writing.

-- Version 1 could leave a resumed task working with no runner, if its process died just then.
UPDATE tasks SET interrupted = 1 WHERE runner = 0 AND state = 'TASK_STATE_WORKING';
