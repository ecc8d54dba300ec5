// An index key holds about 8,160 bytes, which is less than the bits of a wide table.
CREATE CONSTRAINT lonscope_digest IF NOT EXISTS
FOR (o:Optimum) REQUIRE (o.study, o.digest) IS UNIQUE
