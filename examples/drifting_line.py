"""What minor components are for: a total-least-squares fit that tracks a drifting line.

Both coordinates are noisy, so ordinary least squares finds too flat a slope. The line's
normal is the direction in which the points vary least: their minor component.
"""

import numpy as np

from adaptcore import MollerMCA

rng = np.random.default_rng(0)
tracker = MollerMCA(forgetting=0.999)  # remembers about a thousand points

print("true   minor component   least squares")
for slope in np.linspace(1.0, 2.0, 6):
    x = rng.normal(size=4000)
    points = np.column_stack([x, slope * x]) + 0.5 * rng.normal(size=(x.size, 2))
    normal = tracker.partial_fit(points).components_[0]
    ordinary = np.polyfit(points[:, 0], points[:, 1], 1)[0]
    print(f"{slope:4.2f} {-normal[0] / normal[1]:17.2f} {ordinary:15.2f}")
