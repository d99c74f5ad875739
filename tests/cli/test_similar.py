import json
from pathlib import Path

from click.testing import CliRunner

from grader.cli.main import main
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.similarity import KMEANS, answer, copy_of


def test_pairs_are_ranked_under_the_paths_as_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    provided = answer(4) + b"\n"
    files = {f"task/{name}": data for name, data in (DOUBLE | {"provided/tools.py": provided}).items()} | {
        "a.py": provided + answer(2) + b"\nopen('ran', 'w')\ndef broken(:",
        "b.ipynb": copy_of(2),
        "c/solution.py": provided + answer(5),
        "d.py": KMEANS.reworded[1][1].encode(),
        "e.pdf": b"%PDF",
    }
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    result = CliRunner().invoke(
        main, ["similar", "task", "c/", "d.py", "e.pdf", "./a.py", "b.ipynb", "--json"]
    )
    pairs = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [("./a.py", "b.ipynb"), ("c/", "d.py")]
    assert 1 >= pairs[0]["similarity"] > 0.9 > pairs[1]["similarity"]
    assert (result.exit_code, result.stderr[:18], Path("ran").exists()) == (0, "e.pdf is left out.", False)
