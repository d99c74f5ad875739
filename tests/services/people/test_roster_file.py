import io
import random
import zipfile
from dataclasses import astuple

import openpyxl
import pytest

from grader.services.core.errors import Invalid, TooLarge
from grader.services.people.roster import tables
from grader.services.people.roster.entries import read_roster

PLAIN = 'Student ID,Name,Email\n00123,Étudiante Une,s1@example.edu\n04567,"Two, Student",s2@example.edu\n'
STUDENTS = [("Étudiante Une", "00123", "s1@example.edu"), ("Two, Student", "04567", "s2@example.edu")]


def students(data, **options):
    entries = read_roster(data.encode() if isinstance(data, str) else data, **options).entries
    return [tuple(filter(None, astuple(entry.details))) for entry in entries if not entry.skipped]


def workbook(*sheets, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Part {number + 1}", number)
        for row in rows:
            sheet.append(row)
    for cell, pattern in formats:
        book.worksheets[0][cell].number_format = pattern
    book.save(file)
    return file.getvalue()


def with_sheet(change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["ID"], [7], [8]]))) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return file.getvalue()


def delimited(delimiter):
    return PLAIN.replace(",", delimiter).replace(f"Two{delimiter}", "Two,")


SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16 tabs": delimited("\t").encode("utf-16"),
    "windows-1252 semicolons": delimited(";").replace("\n", "\r\n").encode("cp1252"),
    "unquoted comma between semicolons": delimited(";").replace('"', ""),
    "old mac": PLAIN.replace("\n", "\r"),
    "sep line": "sep=~\n" + delimited("~"),
    "title rows": "Algebra; autumn; all sections\nID,MATH-101\n\n" + PLAIN,
    "blank rows": PLAIN.replace("\n", "\n\n,,\n"),
    "letter case": PLAIN.replace("Student ID", "STUDENT_id")
    .replace("Email", "E-MAIL")
    .replace("s1@e", "S1@E"),
    "padding": PLAIN.replace(",É", " ,\u00a0 É").replace(',"', ', "'),
    "decomposed": PLAIN.replace("É", "E\u0301"),
    "ids kept as text": PLAIN.replace("00123", '="00123"').replace("04567", "'04567"),
    "footer": PLAIN + "Total,2,\nExported on 1 September\n",
    "rules and remarks": PLAIN + "-----,-----,-----\nConfidential\n",
    "pasted twice": PLAIN + PLAIN,
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved_it_reads_the_same(way):
    assert students(SAVED[way]) == STUDENTS
    data = SAVED[way] if isinstance(SAVED[way], bytes) else SAVED[way].encode()
    assert not any(entry.is_faulty for entry in read_roster(data).entries)


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        (
            "Canvas",
            "Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (501)\n,,,,,Manual Posting\n"
            '    Points Possible,,,,,10.00\n"One, Student",9001,00123,s1,A,8\n"Student, Test",9999,,0a,A,\n',
            ("Student One", "00123", "s1", "A", "9001"),
        ),
        (
            "Canvas",
            'Student,ID,Section,Week 1 (501)\nPoints Possible,,,10\n"One, Student",9001,A,\n',
            ("Student One", "A", "9001"),
        ),
        (
            "Moodle",
            "First name,Surname,ID number,Institution,Department,Email address,Course total (Real)\n"
            "Student,One,00123,,,s1@example.edu,-\n",
            ("Student One", "00123", "s1@example.edu"),
        ),
        (
            "Blackboard",
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tW [Total Pts: 100 Score] |12\n"
            "One\tStudent\ts1\t\t\t\nOne\tInstructor\ti1_previewuser\t\t\t\n",
            ("Student One", "s1"),
        ),
        (
            "Brightspace",
            "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#00123,#s1,One,Student,#\n",
            ("Student One", "00123", "s1"),
        ),
    ],
)
def test_each_lms_export(source, text, expected):
    roster = read_roster(text.encode("utf-16"))
    assert (roster.layout.source, students(text)) == (source, [expected])
    assert not any(entry.is_faulty for entry in roster.entries)


@pytest.mark.parametrize(
    ("value", "pattern", "expected"),
    [
        (123, "0000000", "0000123"),
        (123456, "000", "123456"),
        (123, '"S"00000', "S00123"),
        (1234567, r"000\-00\-0000", "001-23-4567"),
        (1234567, "#,##0.00", "1234567"),
        (123456789012, "General", "123456789012"),
        (123456789012, "0.00E+00", "123456789012"),
        ("00123", "@", "00123"),
        (123000000000, "0.00E+00", None),
        (1234567890123450000, "0", None),
    ],
)
def test_a_workbooks_numbers_are_read_as_shown_unless_digits_are_lost(value, pattern, expected):
    data = workbook([["Roster"], [], [None, "ID"], [None, value]], formats=[("B4", pattern)])
    assert students(data) == ([(expected,)] if expected else [])


def test_the_first_sheet_with_a_roster_is_read_and_the_others_are_named():
    data = workbook([["Read me"]], [["ID"], [1]], [["Email"], ["s2@example.edu"]])
    layout = read_roster(data).layout
    assert (layout.table.sheet, layout.other_sheets, students(data)) == ("Part 2", ("Part 3",), [("1",)])


def test_a_sheet_that_understates_its_range_is_read_in_full():
    assert students(with_sheet(lambda xml: xml.replace(b"A1:A3", b"A1:A1"))) == [("7",), ("8",)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1.23E+11,Student Three,", "changed by a spreadsheet"),
        ('"1,23457E+11",Student Three,', "changed by a spreadsheet"),
        ('"1,234,567",Student Three,', "changed by a spreadsheet"),
        ("#REF!,Student Three,", "formula or error"),
        ("7,Three, Student,s3@example.edu", "more cells than there are headings"),
        ("7,Student Three,s3.example.edu", "does not look like"),
        (",Student Three,", "no student id, email or login"),
        ("7,Student\x07Three,", "control characters"),
        (f"7,{'x' * 256},", "more than 255"),
    ],
)
def test_a_row_that_cannot_be_trusted_is_skipped_with_its_cause(row, cause):
    *others, last = read_roster(f"{PLAIN}\n{row}\n".encode()).entries
    assert (last.row, last.is_faulty, [entry.skipped for entry in others]) == (5, True, [None, None])
    assert cause in last.skipped


def test_rows_that_disagree_are_both_skipped_but_sections_add_up():
    entries = read_roster((PLAIN + "123,Student Three,\n").encode()).entries
    assert [entry.skipped and entry.skipped[:29] for entry in entries] == [
        "Row 4 has the same student id",
        None,
        "Row 2 has the same student id",
    ]
    assert students("ID,Section,Role\n1,A,Student\n1,Lab,Student\n2,A,Teacher\n") == [("1", "A, Lab")]


def test_a_name_like_a_total_is_a_name():
    assert students("Last Name,First Name,ID,Email\nSum,Student,1,\nSum,,1,\n") == [("Student Sum", "1")]


def test_a_short_id_is_doubted():
    entries = read_roster(b"ID\n12345\n23456\n345\n").entries
    assert [entry.row for entry in entries if entry.doubt] == [4]


def test_unknown_headings_or_none_fall_back_on_emails_and_columns_can_be_chosen():
    assert students("s1@example.edu\ns2@example.edu") == [("s1@example.edu",), ("s2@example.edu",)]
    german = "Matrikel;Person;Adresse\n007;Student One;s1@example.edu\n"
    assert students(german) == [("s1@example.edu",)]
    assert students(german, columns={1: "external_id", 2: "name", 3: None}) == [("Student One", "007")]
    for columns, cause in ({1: "email"}, "1 and 3"), ({3: None}, "must hold"), ({9: "name"}, "no column 9"):
        with pytest.raises(Invalid, match=cause):
            students(german, columns=columns)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"ID,Name\n", "nobody below the headings in row 1"),
        (b"Name,Mark\nStudent One,3\n", "No heading names"),
        (b'ID,Name,Note\n1,One,"late\n2,Two,\n3,"Three",\n', "Row 2 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Excel"),
        (b"PK\x03\x04broken", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not CSV or xlsx"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(Invalid, match=cause):
        read_roster(data)


def test_limits():
    most = "ID\n" + "".join(f"{number + 1}\n" for number in range(tables.MAX_ROWS - 1))
    assert len(students(most)) == tables.MAX_ROWS - 1
    for data, cause in (
        (most + "one-more\n", "5,000 rows"),
        (b" " * (tables.MAX_FILE_BYTES + 1), "2 MiB"),
        (with_sheet(lambda xml: xml + b" " * tables.MAX_UNPACKED_BYTES), "unpacks"),
        (with_sheet(lambda xml: xml.replace(b"</row>", b"<c/>" * 400_000 + b"</row>")), "cells"),
    ):
        with pytest.raises(TooLarge, match=cause):
            students(data)


def test_a_workbooks_entities_are_not_expanded():
    entity = b'<!DOCTYPE worksheet [<!ENTITY n "7">]>'
    with pytest.raises(Invalid, match="damaged"):
        read_roster(with_sheet(lambda xml: entity + xml.replace(b"<v>7", b"<v>&n;")))


def test_damaged_files_are_read_or_refused_and_never_crash():
    chance, outcomes = random.Random(5), set()
    for original in [PLAIN.encode()] * 300 + [workbook([["ID"], [1]])] * 30:
        data = bytearray(original)
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.choice(b"\",;\n\r\t@='#<\xff\x01 0")
        try:
            outcomes.add(bool(read_roster(bytes(data)).entries))
        except Invalid:
            outcomes.add(False)
    assert outcomes == {True, False}
