"""What the similarity report finds and wrongly flags among model-written answers, and how long it takes.

python -m benchmarks.similarity [tuning | held-out | speed]
"""

import ast
import re
import resource
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from pathlib import Path
from random import Random

from benchmarks import disguises
from grader.engine.hand_in.files import HandIn
from grader.engine.similarity.fingerprints import code_of
from grader.engine.similarity.pairs import Work, similar_pairs
from grader.engine.similarity.process import compare_apart

ANSWERS = Path(__file__).with_name("similarity_answers")
PARTLY = "only the longest function"
NOTEBOOKS, MOST_SECONDS = 2000, 30


@dataclass(frozen=True)
class Task:
    name: str
    starter: str
    answers: list[str]  # each with the starter
    reworded: list[tuple[int, str]]  # with the index of the answer that it copies

    @property
    def is_short(self) -> bool:
        return not self.reworded


def read_task(name: str) -> Task:
    _, *parts = re.split(r"#--- (.*)\n", (ANSWERS / f"{name}.txt").read_text())
    (_, starter), *rest = zip(parts[::2], parts[1::2], strict=True)
    answers = [starter + code for kind, code in rest if kind == "answer"]
    reworded = [(int(kind.split()[1]) - 1, starter + code) for kind, code in rest if kind != "answer"]
    return Task(name, starter, answers, reworded)


def flagged(task: Task, codes: list[str]) -> set[tuple[int, int]]:
    works = (Work(code_of(HandIn.pasted(code.encode())), author) for author, code in enumerate(codes))
    return {(pair.a, pair.b) for pair in similar_pairs(works, [task.starter])}


def _longest(code: str) -> str:
    return max(re.findall(r"^def .*\n(?: .*\n)*", code, re.MULTILINE), key=len)


def copies(task: Task) -> Iterator[tuple[str, int, str]]:
    random = Random(0)
    for disguise in disguises.DISGUISES:
        for source, answer in enumerate(task.answers):
            yield disguise.__name__.replace("_", " "), source, disguise(answer, random)
    written = [answer.removeprefix(task.starter) for answer in task.answers]
    for source, theirs in enumerate(written):
        own = written[source - 1]
        yield PARTLY, source, task.starter + own.replace(_longest(own), _longest(theirs))
    for source, code in task.reworded:
        yield "reworded", source, code


def accuracy(task: Task) -> None:
    """Each copy joins the independent answers alone, as one more student."""
    count = len(task.answers)
    print(f"\n{task.name}: {count} model-written answers")
    print(f"  independent pairs wrongly flagged: {len(flagged(task, task.answers))} of {comb(count, 2)}")
    alone = sum(bool(flagged(task, [a, b])) for i, a in enumerate(task.answers) for b in task.answers[:i])
    print(f"  the same, with no class to compare with: {alone} of {comb(count, 2)}")
    tried, found, wrong = Counter[str](), Counter[str](), 0
    for kind, source, code in copies(task):
        others = list(task.answers)
        if kind == PARTLY:  # The rest is their own answer, which therefore leaves the class.
            others[source - 1] = task.starter
        pairs = flagged(task, [*others, code])
        tried[kind] += 1
        found[kind] += (source, count) in pairs
        wrong += len(pairs - {(source, count)})
    for kind in tried:
        print(f"  copies found, {kind}: {found[kind]} of {tried[kind]}")
    print(f"  other pairs flagged in those {tried.total()} classes: {wrong}")


def notebooks(count: int) -> list[bytes]:
    """Each has twelve answers with some of their numbers changed. Every hundredth copies the one before."""
    random, tasks = Random(0), [read_task(path.stem) for path in sorted(ANSWERS.glob("*.txt"))]
    answers = [ast.unparse(ast.parse(code)) for task in tasks if not task.is_short for code in task.answers]
    made, code = [], ""
    for number in range(count):
        if number % 100 == 1:
            made.append(disguises.all_at_once(code, random).encode())
            continue
        code = "\n".join(random.sample(answers, 12))
        code = re.sub(r"\b[012]\b(?!\.)", lambda _: str(random.randrange(1, 5000)), code)
        made.append(disguises.as_notebook(code, random).encode())
    return made


def speed() -> bool:
    made = notebooks(NOTEBOOKS)
    sent = ((HandIn({"solution.ipynb": data}).pack(), author, False) for author, data in enumerate(made))
    pairs = compare_apart(sent, [], lambda: None)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, planted = usage.ru_utime + usage.ru_stime, sum(p.b == p.a + 1 and p.b % 100 == 1 for p in pairs)
    lines = code_of(HandIn.pasted(made[0])).text.count("\n")
    print(f"\n{NOTEBOOKS:,} notebooks of about {lines} lines of code and {len(made[0]) // 1024} KiB each:")
    print(f"  {seconds:.1f} s of CPU (the target is {MOST_SECONDS} s), {usage.ru_maxrss // 1024} MiB at most")
    print(f"  {planted} of {NOTEBOOKS // 100} copies found, and {len(pairs) - planted} other pairs")
    return seconds < MOST_SECONDS


def main() -> None:
    wanted = sys.argv[1:] or ["tuning", "held-out", "speed"]
    for group in wanted:
        for path in sorted(ANSWERS.glob(f"{group}-*.txt")):
            accuracy(read_task(path.stem))
    if "speed" in wanted and not speed():
        sys.exit(1)


if __name__ == "__main__":
    main()
