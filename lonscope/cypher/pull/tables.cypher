// The tables of the findings; and the model and the oracle, under their labels.
MATCH (t:(Table|Model|Oracle)&Lonscope {study: $study})
RETURN coalesce(t.name, CASE WHEN t:Model THEN 'Model' ELSE 'Oracle' END) AS name, t.json AS json
