// Set properties on optima, each row naming one by its bits.
UNWIND $rows AS row
MATCH (o:Optimum:Lonscope {study: $study, bits: row.bits})
USING INDEX o:Optimum(study, bits)
SET o += row
