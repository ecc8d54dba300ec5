// $pagerank and $community are lists by rank.
MATCH (o:Optimum:Lonscope {study: $study})
CALL (o) {
  SET o.pagerank = $pagerank[o.rank - 1], o.community = $community[o.rank - 1]
} IN TRANSACTIONS OF 20000 ROWS
