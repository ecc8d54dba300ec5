RETURN EXISTS { (:Optimum:Lonscope {study: $study, bits: $bits}) } AS is_optimum
