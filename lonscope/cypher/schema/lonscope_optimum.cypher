CREATE CONSTRAINT lonscope_optimum IF NOT EXISTS
FOR (o:Optimum) REQUIRE (o.study, o.bits) IS UNIQUE
