"""The exact LON of an NK landscape: each bit's share of fitness depends on the K bits after it."""

import numpy as np

import lonscope

N, K = 12, 3
shares = np.random.default_rng(0).random((N, 2 ** (K + 1)))
neighbourhoods = (np.arange(N)[:, None] + np.arange(K + 1)) % N


def nk(bits):
    patterns = bits[neighbourhoods] @ 2 ** np.arange(K + 1)
    return shares[np.arange(N), patterns].mean()


study = lonscope.run(objective=nk, features=[f"bit {i}" for i in range(N)], out="lonscope-out/nk")
print(study.metrics())
print(study.query("funnels"))
