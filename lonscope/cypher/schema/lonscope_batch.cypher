// No constraint, which would also bind a user's own nodes under so common a label.
CREATE INDEX lonscope_batch IF NOT EXISTS FOR (b:Batch) ON (b.study, b.index)
