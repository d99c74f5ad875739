import numpy as np


def classifies_new_points(given, got, expected):
    scores = np.asarray(got, dtype=float)
    if scores.shape != (len(given["y_new"]), 3) or not np.isfinite(scores).all():
        return "The trained network must give three finite scores for each point."
    accuracy = np.mean(scores.argmax(axis=1) == given["y_new"])
    share = 1 if accuracy >= 0.9 else 0.5 if accuracy >= 0.75 else 0
    return share, f"The accuracy on new points is {accuracy:.3f}, and should be at least 0.9."
