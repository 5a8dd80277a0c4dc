"""Files as people save them give the clean table, or a message that names the cause."""

import bz2
import datetime as dt
import gzip
import json
import lzma
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rififi_lib.report.csv_files import write_rows
from rififi_lib.report.reading.files import read_file
from rififi_lib.tables.encoding import type_table

pytestmark = pytest.mark.filterwarnings("ignore::rififi_lib.tables.encoding.ColumnWarning")

CSV = """site,day,price
"Zoë, east",2024-01-15,1234.5
#2,2024-02-03,-2.25
't Hof,2024-03-04,
#2,2024-03-05,7
"""
GERMAN = """site;day;price
Zoë, east;15.01.2024;1.234,5
#2;03.02.2024;-2,25
't Hof;04.03.2024;n/a
#2;05.03.2024;7
"""
EXPECTED = {
    "site": ["Zoë, east", "#2", "'t Hof", "#2"],
    "day": [
        dt.datetime(2024, 1, 15),
        dt.datetime(2024, 2, 3),
        dt.datetime(2024, 3, 4),
        dt.datetime(2024, 3, 5),
    ],
    "price": [1234.5, -2.25, None, 7],
}
RECORDS = [dict(zip(EXPECTED, row, strict=True)) for row in zip(*EXPECTED.values(), strict=True)]


def values_of(path, **options):
    file = read_file(path, **options)
    table = type_table(file.cells, hints=file.hints)
    features = enumerate(table.encoding.features)
    return {feature.name: list(map(feature.value, table.rows.column(j))) for j, feature in features}


@pytest.fixture
def written(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(rows, hidden=()):
        book = openpyxl.Workbook()
        book.create_sheet("Lookup").sheet_state = "hidden"
        for sheet, content in zip(book, [rows, hidden], strict=True):
            for row in content:
                sheet.append(row)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return write


TEXTS = {
    "plain": CSV,
    "mixed line ends": CSV.replace("\n", "\r\n", 2),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows": CSV.encode("cp1252"),
    "typographic minus": CSV.replace("-2.25", "−2.25"),
    "german": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "title": "Sales\n\n# Exported: today\n" + CSV,
    "full preamble": "Report,Sales,Draft\nMade,2024-04-01,3\n\n" + CSV,
    "group titles": "Where,Sale,\n" + CSV,
    "repeated group titles": "Where,Sale,Sale\n" + CSV,
    "separator line": "sep=,\n" + CSV,
    "units row": CSV.replace("price\n", "price\n,date,EUR\n"),
    "units in cells": CSV.replace(".5", ".5 kg").replace(".25", ".25 kg"),
    "total and footnote": CSV + ",,\nTotal,,1232.25\nSource: our books\n",
    "blank cells": CSV.replace("\n#2", "\n ,\u00a0,\n#2"),
    "short row": CSV.replace("04,\n", "04\n"),
    "spreadsheet error": CSV.replace("04,\n", "04,#DIV/0!\n"),
    "JSON": json.dumps(RECORDS, default=str, indent=2),
    "wrapped JSON": json.dumps({"count": 4, "data": RECORDS}, default=str),
    "JSON Lines": "\n".join(json.dumps(record, default=str) for record in RECORDS),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_files_as_people_save_them(form, written):
    assert values_of(written(TEXTS[form], "sales [1].CSV")) == EXPECTED


def test_compressed_text(written, tmp_path):
    for suffix, library in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        assert values_of(written(library.compress(GERMAN.encode()), f"t.csv.{suffix}")) == EXPECTED
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("sales/t.csv", GERMAN)
    assert values_of(tmp_path / "t.zip") == EXPECTED


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("names", [None, ["a", "b", "c"], ["Preis, EUR", "Menge, kg", "Zeit, h"]])
def test_numbers_alone_with_decimal_commas(separator, names, written):
    numbers = pd.DataFrame(np.random.default_rng(0).uniform(0, 99, (200, 3)).round(2), columns=names)
    found = values_of(written(numbers.to_csv(sep=separator, decimal=",", index=False, header=bool(names))))
    assert list(found.values()) == numbers.T.to_numpy().tolist()
    assert list(found) == (names or ["column 1", "column 2", "column 3"])


@pytest.mark.parametrize(
    ("names", "row", "ending"),
    [("a;b;note", "{0},5;{0},25", ";late"), ("a,b,from|to", "{0}.5,{0}.25,x|y", "")],
)
def test_a_second_separator_that_is_as_regular(names, row, ending, written):
    rows = [row.format(number % 7) + ending * (number % 3 == 0) for number in range(60)]
    found = values_of(written("\n".join([names, *rows])))
    assert (found["a"][:2], found["b"][:2]) == ([0.5, 1.5], [0.25, 1.25])


def test_commas_in_a_file_of_tabs(written):
    rows = [f"{number % 9} High St, Leeds, UK\t{number}.5" for number in range(200)]
    assert values_of(written("\n".join(["address\tprice", *rows])))["address"][1] == "1 High St, Leeds, UK"


@pytest.mark.parametrize("strays", [{10: '"big box', 30: 'pipe 5"'}, {10: '"Big" Joe'}, {10: '"open'}])
def test_a_stray_quote_is_refused_by_its_line(strays, written):
    rows = [f"{number},{strays.get(number, 'box')},2.5" for number in range(2, 200)]
    with pytest.raises(ValueError, match=r"Line 10 .* quote"):
        read_file(written("\n".join(["n,item,price", *rows])))


def test_stray_quotes_are_found_among_short_rows_and_cells_of_several_lines(written):
    strays = {3: '"a\nb",1', 9: '"big box,1', 15: "short", 30: 'pipe 5",1'}
    rows = [f"{number},{strays.get(number, 'box,1')}" for number in range(2, 99)]
    with pytest.raises(ValueError, match="Line 10 opens a quote"):
        read_file(written("\n".join(["n,item,price", *rows])))
    notes = read_file(written('n,item\n1,box\n2,"big box\n3,pipe 5"\n4,box\n')).notes
    assert [note.text[:12] for note in notes if note.doubtful] == ["Line 3 opens"]


def test_hours_beyond_a_day_in_the_format_of_a_clock(workbook):
    path = workbook([["wait"], [0.5], [0.25], [26 / 24], [2]])
    book = openpyxl.load_workbook(path)
    for cell in book.active["A"]:
        cell.number_format = "h:mm:ss"
    book.save(path)
    assert values_of(path)["wait"] == [dt.timedelta(hours=hours) for hours in (12, 6, 26, 48)]


def test_each_row_knows_its_line(written, workbook):
    file = read_file(written('Sales\r\n\r\nitem,price\r\n"a\r\nb",1\r\n,\r\n5" pipe,2\r\n\r\nc,3\r\n'))
    assert file.lines.tolist() == [4, 7, 9]
    assert file.cells["item"].tolist() == ["a\nb", '5" pipe', "c"]
    file = read_file(
        workbook([[], [None, "Sales"], [None, "item", "price"], [None, "a", 1], [], [None, "b", 2]])
    )
    assert file.lines.tolist() == [4, 6]
    assert file.cells.to_dict("list") == {"item": ["a", "b"], "price": [1, 2]}
    assert read_file(written('{"a": 1}\n\n{"a": 2}\n')).lines.tolist() == [1, 3]


def test_a_column_without_a_name_gets_one_in_any_format(written):
    assert values_of(written('[{"a": 1, "": 2}]')) == {"a": [1], "column 2": [2]}


def test_a_stated_encoding_is_strict(written):
    with pytest.raises(ValueError, match="--encoding utf-8"):
        read_file(written(CSV.encode() + b"\xe9"), encoding="utf-8")
    with pytest.raises(ValueError, match="unknown encoding"):
        read_file(written(CSV), encoding="utf-9")
    assert values_of(written(("\ufeff" + CSV).encode("utf-16-be")), encoding="utf-16") == EXPECTED


@pytest.mark.parametrize(
    ("text", "header", "names", "n_rows"),
    [
        ("1.5,7,a\n2.5,3,b\n4,1,c\n", None, ["column 1", "column 2", "column 3"], 3),
        ("land,2020,2023\na,5,3\nb,1,9\n", None, ["land", "2020", "2023"], 2),
        ("shop,2024-01,2024-02\na,5,3\nb,1,9\n", None, ["shop", "2024-01", "2024-02"], 2),
        ("shop,01.01.2024,01.02.2024\na,5,3\nb,1,9\n", None, ["shop", "01.01.2024", "01.02.2024"], 2),
        (
            "shop,Sales,,Costs,\n,Q1,Q2,Q3,Q4\na,5,3,1,1\nb,1,9,4,2\n",
            None,
            ["shop", "Q1", "Q2", "Q3", "Q4"],
            2,
        ),
        ("Place,,Sum\nshop,town,price\na,b,3\nb,c,9\n", None, ["shop", "town", "price"], 2),
        (",a,a\n0,5,3\n1,1,9\n", None, ["column 1", "a", "a (3)"], 2),
        ("name,class,maths,art\nBob,B,absent,absent\nAl,A,1,2\nJo,A,3,4\nMo,B,5,1\n", None, None, 4),
        ("name,class,maths,art\nBob,A,ill,away\nAl,A,1,2\nJo,A,3,4\nMo,B,5,1\n", None, None, 4),
        ("7,3\n1,5\n2,9\n", 1, ["7", "3"], 2),
        ("a,b\nc,d\n", 0, ["column 1", "column 2"], 2),
    ],
)
def test_column_names(text, header, names, n_rows, written):
    cells = read_file(written(text), header=header, separator=",").cells
    assert (list(cells), len(cells)) == (names or ["name", "class", "maths", "art"], n_rows)


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (CSV.encode("cp1252"), "--encoding"),
        (TEXTS["short row"], "from line 4"),
        (TEXTS["units row"], "Line 2 is not taken as data: 'date, EUR'"),
        (CSV.partition("\n")[2], "--header"),
        ("north,van\nsouth,bike\nnorth,bike\n", "--header"),
    ],
)
def test_what_is_doubtful_is_marked(content, doubt, written):
    [note] = [note for note in read_file(written(content)).notes if note.doubtful]
    assert doubt in note.text
    assert not any(note.doubtful for note in read_file(written("Sales\n" + CSV + "Total,,5")).notes)


def test_typed_cells_are_never_parsed_again(workbook):
    hours = [dt.timedelta(hours=26), dt.timedelta(hours=130), dt.time(3, 10), "4:00:00"]
    rows = zip([1.234, 2.125, "2,5", 3], ["2,5", "1,25", "3", "4"], hours, strict=True)
    assert values_of(workbook([["typed", "text", "time"], *rows])) == {
        "typed": [1.234, 2.125, 2.5, 3],
        "text": [2.5, 1.25, 3, 4],
        "time": [dt.timedelta(minutes=minutes) for minutes in (26 * 60, 130 * 60, 190, 240)],
    }


def test_a_hidden_sheet_is_read_only_by_name(workbook):
    path = workbook([["shown"], [1.5]], hidden=[["a", "b"], *[[1.5, 2]] * 9])
    assert list(read_file(path).cells) == ["shown"]
    assert list(read_file(path, sheet="Lookup").cells) == ["a", "b"]
    with pytest.raises(ValueError, match=r"--sheet.*Lookup"):
        read_file(path, sheet="Other")


def test_parquet(tmp_path):
    path = tmp_path / "t.parquet"
    table = pd.DataFrame(EXPECTED)
    for saved in (table, table.set_index("site"), table.set_index("site", drop=False), table[::-1][::-1]):
        saved.to_parquet(path)
        assert values_of(path) == EXPECTED
    table.assign(day=table["day"].dt.to_period("D")).to_parquet(path)
    assert values_of(path) == EXPECTED
    keys = pa.array([uuid.UUID(int=2**127 + number).bytes for number in range(4)], pa.binary(16))
    extended = pa.table(table).append_column("key", pa.ExtensionArray.from_storage(pa.uuid(), keys))
    pq.write_table(extended.append_column("blob", keys), path)
    assert values_of(path) == EXPECTED
    write_rows(read_file(path).cells, pd.DataFrame({"score": range(4)}), tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv")["key"].is_unique


def test_thousands_in_a_file_that_avoids_commas(written):
    assert values_of(written("n;kind\n987;a\n1.050;a\n"))["n"] == [987, 1050]
    path = written("n;kind\n1.234;a\n2.125;a\n")
    with pytest.raises(ValueError, match=r"'1.234', which has two meanings.*--decimal"):
        values_of(path)
    assert values_of(path, decimal="point")["n"] == [1.234, 2.125]


def test_options_settle_what_the_file_does_not(written):
    path = written("а;b\n1,234;01/02/2024\n999;03/04/2024\n".encode("cp1251"))
    with pytest.raises(ValueError, match="--first"):
        values_of(path, decimal="point")
    found = values_of(path, decimal="point", first="day", encoding="cp1251")
    assert found == {"а": [1234, 999], "b": [dt.datetime(2024, 2, 1), dt.datetime(2024, 4, 3)]}
    assert values_of(written("Preis\n1,5\n2,25\n"), separator=";") == {"Preis": [1.5, 2.25]}
    assert values_of(written("a b\n1 x\n3 x\n"), separator=" ") == {"a": [1, 3], "b": ["x", "x"]}


def test_spaces_separate_numbers_but_not_the_parts_of_a_cell(written):
    assert values_of(written("a b\n 1  2.5\n 3  4 \n")) == {"a": [1, 3], "b": [2.5, 4]}
    for cell in ("1 234 567", "15 Jan 2024", "New York"):
        assert read_file(written(f"x\n{cell}\n{cell}\n")).cells["x"].tolist() == [cell, cell]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "no rows"),
        ("a,b\n", "t.csv", "no rows"),
        ("a,b,c\n1,x,2\n3,y,z,4\n5,x,6\n", "t.csv", "Line 3 has more fields"),
        ("Preis, EUR\n1,5\n2,25\n", "t.csv", "--separator"),
        (np.random.default_rng(0).bytes(999), "t.csv", "is not CSV"),
        ('{"a": 1}\n{"a": }\n', "t.jsonl", "Line 2 is not valid JSON"),
        ('{"a": {"0": 1}}', "t.json", "list of records"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "t.csv.gz", "cannot be read"),
        (CSV, "t.xlsx", "cannot be read"),
        (CSV, "t.parquet", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_broken_files_are_refused(content, name, message, written):
    with pytest.raises(ValueError, match=message):
        read_file(written(content, name))
