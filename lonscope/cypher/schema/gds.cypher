// Whether Graph Data Science is installed.
SHOW PROCEDURES YIELD name
WHERE name = 'gds.wcc.stream'
RETURN count(*) > 0 AS installed
