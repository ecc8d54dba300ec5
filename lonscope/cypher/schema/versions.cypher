CALL dbms.components() YIELD name, versions
WHERE name = 'Neo4j Kernel'
RETURN versions[0] AS `Neo4j server`, gds.version() AS GDS
