// Those of our indexes that are ready.
SHOW INDEXES YIELD name, state
WHERE name STARTS WITH 'lonscope_' AND state = 'ONLINE'
RETURN name
