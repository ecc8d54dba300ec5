"""Ward's clustering of optima by their bits, cut at the elbow.

On bit vectors, the squared Euclidean distance that Ward's method needs is the Hamming distance.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

#: Ward's method needs the distance of every pair, so only this many optima go into the tree.
MOST_LEAVES = 2000
_MOST_LINKS = 400
#: The elbow is sought on the curve from one cluster to this many.
_ELBOW_SPAN = 15
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Clustering:
    #: Each optimum's cluster, numbered from 1 in the order of their best optima.
    labels: np.ndarray
    dendrogram: pd.DataFrame


def cluster(matrix: np.ndarray, seed: int) -> Clustering:
    """Cluster three or more optima, given best first and by features.

    Of a large set, a sample builds the tree and the others join the nearest centroid.
    """
    from scipy.cluster.hierarchy import linkage

    others = 1 + np.random.default_rng(seed).permutation(len(matrix) - 1)[: MOST_LEAVES - 1]
    leaves = np.r_[0, np.sort(others)]
    tree = linkage(matrix[leaves].astype(float), "ward")
    roots = _roots(tree, elbow(tree[:, 2]))
    groups, leaf_groups = np.unique(roots[: len(leaves)], return_inverse=True)
    centroids = np.array([matrix[leaves[leaf_groups == g]].mean(0) for g in range(len(groups))])
    nearest = _nearest(matrix, centroids)
    nearest[leaves] = leaf_groups
    labels, order = pd.factorize(groups[nearest])
    return Clustering(labels + 1, _links(tree, pd.Index(order).get_indexer(roots) + 1))


def elbow(heights: np.ndarray) -> int:
    """The number of clusters at which the sum of squares lies farthest below its chord."""
    within = np.r_[0, np.cumsum(heights**2 / 2)][::-1][:_ELBOW_SPAN]
    below_chord = np.linspace(within[0], within[-1], len(within)) - within
    return 2 + int(below_chord[1:-1].argmax())


def _roots(tree: np.ndarray, n_clusters: int) -> np.ndarray:
    """For each node of the tree, the top node of its cluster; itself if it is above the cut."""
    # scipy's fcluster cuts at a height, which gives too few clusters where heights tie.
    n_leaves = len(tree) + 1
    roots = np.arange(2 * n_leaves - 1)
    for merge in reversed(range(n_leaves - n_clusters)):
        roots[tree[merge, :2].astype(int)] = roots[n_leaves + merge]
    return roots


def _nearest(matrix: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    norms = (centroids**2).sum(axis=1)
    chunks = np.split(matrix, range(_CHUNK, len(matrix), _CHUNK))
    return np.concatenate([(norms - 2 * (chunk @ centroids.T)).argmin(1) for chunk in chunks])


def _links(tree: np.ndarray, node_clusters: np.ndarray) -> pd.DataFrame:
    from scipy.cluster.hierarchy import dendrogram

    # scipy tells which node a link belongs to only through the function that colours it.
    drawn = dendrogram(
        tree, p=_MOST_LINKS + 1, truncate_mode="lastp", no_plot=True, link_color_func=str
    )
    across, up = np.array(drawn["icoord"]), np.array(drawn["dcoord"])
    return pd.DataFrame(
        {
            "left": across[:, 0],
            "right": across[:, 3],
            "left_height": up[:, 0],
            "right_height": up[:, 3],
            "height": up[:, 1],
            "cluster": node_clusters[np.array(drawn["color_list"], dtype=int)],
        }
    )


def cluster_table(optima: pd.DataFrame) -> pd.DataFrame:
    """The paper's table of clusters, from optima that have a ``cluster`` column."""
    return optima.groupby("cluster", as_index=False).agg(
        optima=("fitness", "size"),
        global_optima=("is_global", "sum"),
        mean=("fitness", "mean"),
        low=("fitness", "min"),
        high=("fitness", "max"),
    )
