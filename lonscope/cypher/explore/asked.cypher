// What 'lonscope best' found for each question, with the difference from the recommended score.
// :param study => 'wdbc'
// :param limit => 25
// :empty Nothing has been asked yet. 'lonscope best' asks.
MATCH (a:Asked:Lonscope {study: $study})
WITH a ORDER BY a.rank, a.question LIMIT toInteger($limit)
RETURN a.question AS question, a.rank AS rank, a.features AS features, a.score AS score,
  a.difference AS difference, a.low AS low, a.high AS high, a.cost AS cost
ORDER BY question, rank
