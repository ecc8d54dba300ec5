// Which batches are stored, and whether each is complete.
MATCH (b:Batch:Lonscope {study: $study})
RETURN b.index AS index, b.complete AS complete
