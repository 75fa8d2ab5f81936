import numpy as np

import gpu_evidence.api as ge

AB = np.random.default_rng(0).random((2, 128, 128), np.float32)
TRUTH, REALMS = np.matmul(*AB.astype(float)).ravel(), ("window", "worker")
steps = [ge.CaptureBuffer(realm, realm, "float32") for realm in REALMS]
walkthrough = ge.Walkthrough(folder="site", files=lambda _: {"ab.bin": AB}, steps=steps)


def judge(reference, run):
    return (ge.close(n, run["page"][n], TRUTH, ge.ulps(128), "128 sums") for n in REALMS)


experiment = ge.Experiment(judge=judge)
