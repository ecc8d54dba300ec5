// The constraint on (study, bits) that versions 1 and 2 have.
DROP CONSTRAINT lonscope_optimum IF EXISTS
