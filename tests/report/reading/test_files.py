import datetime as dt

import numpy as np
import pandas as pd
import pytest

from rififi_lib.report.reading.files import read_file, write_rows
from rififi_lib.report.reading.sheets import typed

CSV = 'site,day,price\n"Zoë, east",2024-01-15,1234.5\n#2,2024-02-03,-2.25\n\'t Hof,2024-03-04,\n'
EXPECTED = {
    "site": ["Zoë, east", "#2", "'t Hof"],
    "day": [dt.datetime(2024, 1, 15), dt.datetime(2024, 2, 3), dt.datetime(2024, 3, 4)],
    "price": [1234.5, -2.25, np.nan],
}
GERMAN = "site;day;price\nZoë, east;15.01.2024;1.234,5\n#2;03.02.2024;-2,25\n't Hof;04.03.2024;n/a\n"


def values_of(path, conventions=None, **options):
    return typed(read_file(path, **options).cells, conventions or {}, [])[0]


def written(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


TEXTS = {
    "plain": CSV,
    "mixed line ends": CSV.replace("\n", "\r\n", 2),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "windows": CSV.encode("cp1252"),
    "separate accent": CSV.replace("ë", "e\u0308"),
    "typographic minus": CSV.replace("-2.25", "−2.25"),
    "german": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "title": "Sales\n\n# Exported: today\n" + CSV,
    "separator line": "sep=,\n" + CSV,
    "units row": CSV.replace("price\n", "price\n,date,EUR\n"),
    "units in cells": CSV.replace(".5", ".5 kg").replace(".25", ".25 kg"),
    "total and footnote": CSV + ",,\nTotal,,1232.25\nSource: our books\n",
    "blank cells": CSV.replace("\n#2", "\n ,\u00a0,\n#2"),
    "short row": CSV.replace("04,\n", "04\n"),
    "spreadsheet error": CSV.replace("04,\n", "04,#DIV/0!\n"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_files_as_people_save_them(form, tmp_path):
    path = written(tmp_path, TEXTS[form], "sales [1] *.CSV")
    pd.testing.assert_frame_equal(values_of(path), pd.DataFrame(EXPECTED))


def test_workbooks_and_parquet(tmp_path):
    table = pd.DataFrame(EXPECTED)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    table.assign(blob=b"\xff").set_index("site").to_parquet(tmp_path / "t.parquet")
    for name in ("t.xlsx", "t.parquet"):
        assert values_of(tmp_path / name).iloc[:2, :3].to_dict() == table[:2].to_dict()
    assert "Sheet 'Data'" in read_file(tmp_path / "t.xlsx").notes[0]
    assert list(read_file(tmp_path / "t.xlsx", sheet="Notes").cells) == ["notes"]


@pytest.mark.parametrize(
    ("text", "header", "names", "n_rows"),
    [
        ("1.5,7,a\n2.5,3,b\n4,1,c\n", None, ["column 1", "column 2", "column 3"], 3),
        ("land,2020,2021\na,5,3\nb,1,9\n", None, ["land", "2020", "2021"], 2),
        (",a,a\n0,5,3\n1,1,9\n", None, ["column 1", "a", "a (3)"], 2),
        ("7,3\n1,5\n2,9\n", 1, ["7", "3"], 2),
        ("a,b\nc,d\n", 0, ["column 1", "column 2"], 2),
    ],
)
def test_column_names(text, header, names, n_rows, tmp_path):
    cells = read_file(written(tmp_path, text), header=header).cells
    assert (list(cells), len(cells)) == (names, n_rows)


def test_whatever_is_not_taken_at_its_word_is_noted(tmp_path):
    cells, notes = read_file(written(tmp_path, GERMAN + "Total;;5\n"))
    assert notes[-1] == "Not taken as data: 'Total, 5'."
    assert typed(cells, {}, [])[1]["price"] == "decimal comma; text such as 'n/a' is read as a gap (1×)"


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["1e3", "2e3", "+.5e3"], [1000, 2000, 500]),
        (["1", "nan", None], [1, np.nan, np.nan]),
        (["007", "12", "13"], ["007", "12", "13"]),
        (["1.234", "2.500", "7"], [1234, 2500, 7]),  # as the other column has a decimal comma
    ],
)
def test_columns_that_arrow_takes_for_numbers_follow_the_same_rules(column, expected):
    table, _ = typed(pd.DataFrame({"a": column, "b": ["2,5", "1", "3"]}), {}, [])
    np.testing.assert_equal(table["a"].tolist(), expected)


def test_options_settle_what_the_file_does_not(tmp_path):
    path = written(tmp_path, "а;b\n1,234;01/02/2024\n999;03/04/2024\n".encode("cp1251"))
    with pytest.raises(ValueError, match="--decimal"):
        values_of(path)
    table = values_of(path, {"number": "decimal point", "datetime": "day first"}, encoding="cp1251")
    assert table.iloc[0].to_dict() == {"а": 1234, "b": dt.datetime(2024, 2, 1)}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "no rows"),
        ("a,b\n", "t.csv", "no rows"),
        ("a,b,c\n1,x,2\n3,y,z,4\n5,x,6\n", "t.csv", "Data row 2 has more fields"),
        (np.random.default_rng(0).bytes(999), "t.csv", "is not CSV"),
        (CSV, "t.xlsx", "cannot be read"),
        (CSV, "t.parquet", "cannot be read"),
    ],
)
def test_broken_files_are_refused(content, name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read_file(written(tmp_path, content, name))


def test_a_signed_word_among_numbers_is_defused(tmp_path):
    write_rows(
        pd.DataFrame({"a": ["-1", "-inf"]}), pd.DataFrame({"b": ["-1", "\u00a0=1"]}), tmp_path / "rows.csv"
    )
    assert pd.read_csv(tmp_path / "rows.csv").to_dict("list") == {
        "a": ["-1", "'-inf"],
        "b": ["-1", "'\u00a0=1"],
    }


def test_written_rows_keep_their_cells_and_hold_no_formula(tmp_path):
    cells = pd.DataFrame(
        {"=x": ["=1+1", "@a", "-a", "-2,5", "007"], "kind": ['a "b"\nc', "é", "+1e3", "$", "{}"]}
    )
    write_rows(cells, pd.DataFrame({"kind": ["=x is high"] * 5}), tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv", dtype=str).to_dict("list") == {
        "'=x": ["'=1+1", "'@a", "'-a", "-2,5", "007"],
        "kind (input)": cells["kind"].tolist(),
        "kind": ["'=x is high"] * 5,
    }


@pytest.mark.parametrize("first_row", ["Bob,B,absent,absent", "Bob,A,ill,away"])
def test_a_first_row_without_numbers_is_data_and_not_units(first_row, tmp_path):
    rows = [f"pupil {number},A,{number}.5,{2 * number}" for number in range(9)]
    (tmp_path / "marks.csv").write_text("\n".join(["name,class,maths,art", first_row, *rows]))
    assert read_file(tmp_path / "marks.csv").cells["name"].iloc[0] == "Bob"
