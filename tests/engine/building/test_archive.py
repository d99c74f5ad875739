import contextlib
import stat
import struct
import tracemalloc
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.engine.building import archive
from grader.engine.building.archive import read_zip, write_zip
from grader.engine.building.paths import MAX_FILES, checked_files
from grader.engine.building.problems import BrokenExercise
from tests.fixtures.authoring import zip_of

FILES = {
    "exercise.toml": b"a\r\n",
    "statement.md": b"\xff\xfeb\0",
    "data/caf\xe9.csv": bytes(range(256)),
    "data/empty": b"",
}


def within(folder, files=FILES):
    return {folder + name: data for name, data in files.items()}


def refusal(data):
    with pytest.raises(BrokenExercise) as broken:
        read_zip(data, "upload")
    return str(broken.value)


def test_a_download_uploads_byte_for_byte():
    assert read_zip(write_zip("dot", FILES), "dot (1)") == {"dot": FILES}


@pytest.mark.parametrize(
    "entries",
    [
        FILES,
        within("./"),
        within("Term 1/week 2/Dot/") | {"Term 1/": b"", "Term 1/README.md": b"not an exercise's"},
        {name.replace("/", "\\"): data for name, data in within("dot/").items()}
        | {"dot\\data\\": b"", "dot\\Desktop.ini": b"x"},
        within("dot/") | within("__MACOSX/dot/") | {"dot/.DS_Store": b"x", "dot/._exercise.toml": b"x"},
        within("dot/") | {"dot/Icon\r": b"", "dot/~$statement.md": b"x", "dot/.venv/" + "a/" * 30 + "x": b""},
    ],
)
def test_zips_as_people_make_them(entries):
    assert read_zip(zip_of(entries), "DOT") == {"dot": FILES}


def test_macos_names_are_decomposed_utf_8_with_no_flag():
    name = unicodedata.normalize("NFD", "caf\xe9").encode()
    data = zip_of({key.replace("caf\xe9", "x" * len(name)): value for key, value in FILES.items()})
    assert read_zip(data.replace(b"x" * len(name), name), "dot") == {"dot": FILES}


def test_several_exercises_in_any_letter_case():
    other = {"Exercise.TOML": b"c", "data/statement.md": b"only data"}
    assert read_zip(zip_of(within("all/dot/") | within("all/Two Sum/", other)), "all") == {
        "dot": FILES,
        "two-sum": other,
    }
    assert "Two of its exercises are named dot" in refusal(zip_of(within("a/dot/") | within("b/DOT/")))


@pytest.mark.parametrize(
    "name", ["../x", "dot/../../x", "dot\\..\\..\\x", "/etc/x", "\\\\host\\x", "C:\\x", "c:x", "./C:/x"]
)
def test_no_path_leaves_the_folder(name):
    assert "not inside" in refusal(zip_of(within("dot/") | {name: b"x"}))
    with pytest.raises(BrokenExercise, match="not inside"):
        checked_files([(name, b"x")])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("EXERCISE.toml", "another letter case"),
        ("data/empty/x", "same name as this one's folder"),
        ("data/" + "\xe9" * 130, "at most 255 bytes"),
        ("a/" * 20 + "x", "at most 20 parts"),
        ("data/a\nb", "plain text"),
    ],
)
def test_names_that_a_disk_could_not_hold(name, cause):
    assert cause in refusal(zip_of(FILES | {name: b"x"}))


def test_what_is_not_a_plain_zip_of_exercises():
    link = zipfile.ZipInfo("data/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "is a link" in refusal(zip_of(FILES | {link: b"../elsewhere"}))
    assert "Deflate" in refusal(zip_of(FILES, zipfile.ZIP_BZIP2))
    assert "not a zip" in refusal(b"Rar!")
    assert "no exercise.toml" in refusal(zip_of({"notes.txt": b""}))


def test_counts_are_limited():
    assert "at most 500 files" in refusal(zip_of(FILES | {f"data/{n}": b"" for n in range(MAX_FILES)}))
    assert "more than 100 exercises" in refusal(zip_of({f"{n}/exercise.toml": b"" for n in range(101)}))
    assert "more than 20,000 files" in refusal(
        zip_of({f".{n}": b"" for n in range(20_001)}, zipfile.ZIP_STORED)
    )


def test_the_size_limit_is_on_bytes_really_read(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    honest = zip_of({"exercise.toml": bytes(2**24)})
    lying = honest.replace(struct.pack("<I", 2**24), struct.pack("<I", 10))
    tracemalloc.start()
    causes = refusal(honest), refusal(lying)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "unpacks to more than 1 MiB" in causes[0]
    assert "damaged" in causes[1]
    assert peak < 2**23


@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_refused_or_gives_undamaged_files(damage):
    data = bytearray(write_zip("dot", FILES))
    for place, byte in damage:
        data[place % len(data)] = byte
    with contextlib.suppress(BrokenExercise):
        for files in read_zip(bytes(data), "dot").values():
            assert files.items() <= FILES.items()
