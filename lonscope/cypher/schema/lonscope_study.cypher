CREATE INDEX lonscope_study IF NOT EXISTS FOR (n:Lonscope) ON (n.study)
