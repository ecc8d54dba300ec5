// The tables of the findings; and the model and the surrogate, under their labels.
MATCH (t:(Table|Model|Surrogate)&Lonscope {study: $study})
RETURN coalesce(t.name, CASE WHEN t:Model THEN 'Model' ELSE 'Surrogate' END) AS name, t.json AS json
