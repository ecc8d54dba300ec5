// With --panels: each panel's cost and verdict, and the recommended features that come in it.
// The loss is the score lost without a panel that is used, and what any other would add.
// :param study => 'wdbc'
// :empty This study has no panels.
MATCH (p:Panel:Lonscope {study: $study})
RETURN p.name AS panel, p.cost AS cost, p.verdict AS verdict, p.used AS used, p.loss AS loss,
  p.reason AS reason, p.loss_low AS loss_low, p.loss_high AS loss_high
ORDER BY verdict, cost DESC, panel
