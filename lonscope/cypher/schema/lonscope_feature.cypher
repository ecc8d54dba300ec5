CREATE INDEX lonscope_feature IF NOT EXISTS FOR (f:Feature) ON (f.study, f.index)
