"""For the peers' Python: prints the residual that TensorLy's non-negative PARAFAC leaves, with the peer's settings.

    python tensorly_fit.py CUBE.npy
"""

import sys

import numpy as np
import tensorly
from tensorly.decomposition import non_negative_parafac_hals

cube = np.load(sys.argv[1])
model = non_negative_parafac_hals(cube, 6, n_iter_max=500, tol=1e-7, random_state=0)
print(((cube - tensorly.cp_to_tensor(model)) ** 2).sum())
