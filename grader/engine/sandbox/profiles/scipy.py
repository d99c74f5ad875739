"""scipy draws from numpy's generator, so it needs no seed of its own."""

import numpy as np

from grader.engine.sandbox.profile import Profile


def _warm_up() -> None:
    from scipy import linalg

    # It has a BLAS of its own, which maps its buffers on first use.
    linalg.blas.dgemm(1, np.eye(128), linalg.lu(np.ones((128, 128)))[0])


PROFILE = Profile(
    module="scipy",
    preload="cluster constants fft integrate interpolate io linalg ndimage optimize signal sparse spatial "
    "special stats",
    warm_up=_warm_up,
)
