// Which features are essential, replaceable, unneeded or undecided, and why.
// :param study => 'wdbc'
MATCH (f:Feature:Lonscope {study: $study}) WHERE f.verdict IS NOT NULL
RETURN f.name AS feature, f.verdict AS verdict, f.group AS group, f.loss AS loss,
  f.loss_low AS loss_low, f.loss_high AS loss_high, f.stability AS stability, f.weak AS weak,
  f.reason AS reason
ORDER BY verdict, group, f.index
