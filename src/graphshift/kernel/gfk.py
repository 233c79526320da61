"""The geodesic flow kernel (Gong et al. 2012)."""

import numpy as np

from graphshift.core.params import Count, Seed
from graphshift.features.scaling import Scaling
from graphshift.kernel.linalg import principal_axes
from graphshift.kernel.subspace import SubspaceAdapter


def geodesic_flow(source_basis: np.ndarray, target_basis: np.ndarray) -> np.ndarray:
    """W such that W W' is the mean projector along the shortest path between two subspaces.

    The path turns each principal vector A_i towards B_i through the angle t_i, so the integral is a
    2 x 2 block [[g1, g2], [g2, 1 - g1]] per angle, which is factored here by Cholesky.
    """
    U, cosines, Vt = np.linalg.svd(source_basis.T @ target_basis)
    angles = np.maximum(np.arccos(np.clip(cosines, 0, 1)), 1e-6)
    A = source_basis @ U
    B = (target_basis @ Vt.T - A * cosines) / np.sin(angles)
    g1 = (1 + np.sin(2 * angles) / (2 * angles)) / 2
    g2 = (1 - np.cos(2 * angles)) / (4 * angles)
    return np.hstack([(A * g1 + B * g2) / np.sqrt(g1), B * np.sqrt(np.maximum(1 - g1 - g2**2 / g1, 0))])


class GFK(SubspaceAdapter):
    """Measures distance in all the subspaces between the two domains' principal ones.

    Parameters
    ----------
    n_components : int
        The size of each domain's subspace; at most half the number of features, rounded up.
    """

    unit_rows = False

    def __init__(
        self, n_components: Count = 20, scaling: Scaling = "auto", random_state: Seed | None = 0
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.random_state = random_state

    def _directions(
        self, source: np.ndarray, y: np.ndarray, target: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        count = min(self.n_components, (source.shape[1] + 1) // 2)
        ours, theirs = principal_axes(source, count), principal_axes(target, count)
        count = min(ours.shape[1], theirs.shape[1])
        W = geodesic_flow(ours[:, :count], theirs[:, :count])
        return W, W
