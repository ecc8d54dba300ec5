// With --panels: each panel's cost and verdict, and the recommended features that come in it.
// :param study => 'wdbc'
MATCH (p:Panel:Lonscope {study: $study})
RETURN p.name AS panel, p.cost AS cost, p.verdict AS verdict, p.used AS used, p.loss AS loss,
  p.reason AS reason
ORDER BY verdict, cost DESC, panel
