from functools import partial

import gpu_evidence.api as ge

compare = ge.ComparePages("frame", {"plain": "?plain", "instanced": "?instanced"})
steps = [ge.Frames(3), ge.CaptureCanvas("canvas"), compare]
walkthrough = ge.Walkthrough(folder="site", steps=steps)
# The two multiply their matrices in another order, which can move an edge across a pixel's centre.
experiment = ge.Experiment(judge=partial(ge.page_checks, tolerance=1, stray=0.001))
