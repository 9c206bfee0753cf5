"""What a model keeps of its training set: where it lay, and a sample."""

import numpy as np
from numpy.random import Generator
from sklearn.cluster import MiniBatchKMeans
from threadpoolctl import threadpool_limits

from fliperclass.models.network import CLIP
from fliperclass.models.survey import REPLAY_STEPS, Memory
from fliperclass.units import Singles

MOST_REPLAYED = 12_000
_MOST_CLUSTERS, _ROWS_A_CLUSTER = 96, 300
_MARGIN = 1.3  # new stars of a known kind lie a little further out than those that made the clusters


def memory_of(standard: Singles, features: int, rng: Generator) -> Memory:
    """From the standardised inputs of the training stars. Large clusters come first, since most stars are in them."""
    points = standard[:, :features]
    count = int(np.clip(len(points) // _ROWS_A_CLUSTER, 1, _MOST_CLUSTERS))
    with threadpool_limits(1):  # for one result on any machine
        clusters = MiniBatchKMeans(count, random_state=rng.integers(2**31)).fit(points)
    distances = np.linalg.norm(points - clusters.cluster_centers_[clusters.labels_], axis=1)
    found, sizes = np.unique(clusters.labels_, return_counts=True)
    found = found[np.argsort(-sizes, kind="stable")]
    reach = np.array([np.quantile(distances[clusters.labels_ == cluster], 0.998) for cluster in found])
    radii = _MARGIN * np.maximum(reach, max(np.median(reach), 0.5 * features**0.5))
    anchors = np.rint(rng.permutation(standard)[:MOST_REPLAYED].clip(-CLIP, CLIP) * REPLAY_STEPS)
    return Memory(clusters.cluster_centers_[found], radii.astype(np.float32), anchors.astype(np.int8))
