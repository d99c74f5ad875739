"""What each package's warm parent costs to start and to keep, and a small case in it.

Run it as `python -m benchmarks.packages`. Times are CPU times, so a busy host changes them little.
"""

import re
import statistics
from contextlib import closing
from pathlib import Path

from grader.engine.sandbox.packages import refusal
from grader.engine.sandbox.warm import Sandbox

CASES = {
    "numpy": ("Solve a small system", "np.linalg.solve(np.eye(9), np.ones(9))"),
    "scipy": ("Minimise a function", "from scipy import optimize as o; o.minimize(o.rosen, [0, 0]).x"),
    "pandas": ("Group a frame", "import pandas; len(pandas.DataFrame(np.eye(9)).groupby(0).sum())"),
    "scikit-learn": ("Fit `KMeans`", "from sklearn import cluster; cluster.KMeans(2).fit(np.eye(9)).labels_"),
    "matplotlib": ("Plot a line", "from matplotlib import pyplot; len(pyplot.plot(range(9)))"),
    "sympy": ("Differentiate", "import sympy; str(sympy.diff('x * sin(x)'))"),
    "torch": (
        "One step of Adam",
        "import torch; layer = torch.nn.Linear(9, 1); layer(torch.ones(9)).backward(); "
        "torch.optim.Adam(layer.parameters()).step()",
    ),
}


def case_seconds(sandbox: Sandbox, call: str) -> list[float]:
    """Of a child's first case, and of its second."""
    with closing(sandbox.child(256)) as child:
        outcomes = [child.ask({"action": "evaluate", "call": call, "max_bytes": 999}, 1, 999) for _ in "12"]
    assert all(outcome.status == "returned" for outcome in outcomes), outcomes
    return [outcome.cpu_seconds for outcome in outcomes]


def main() -> None:
    print("| Package | Start | Memory | Case | As the first case | As a later case |\n" + "|---" * 6 + "|")
    for package, (title, call) in CASES.items():
        if cause := refusal(package):
            print(cause)
            continue
        with Sandbox(packages=() if package == "numpy" else (package,)) as sandbox:
            sandbox.verify()
            process = Path("/proc", str(sandbox.parent_pid))
            start = int((process / "schedstat").read_text().split()[0]) / 1e9
            mib = int(re.findall(r"VmRSS:\s*(\d+)", (process / "status").read_text())[0]) // 1024
            times = zip(*(case_seconds(sandbox, call) for _ in range(15)), strict=True)
            first, later = (1000 * statistics.median(each) for each in times)
        print(f"| {package} | {start:.1f} s | {mib} MiB | {title} | {first:.1f} ms | {later:.1f} ms |")


if __name__ == "__main__":
    main()
