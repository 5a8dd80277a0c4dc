import pandas as pd

from rififi_lib.report.csv_files import write_rows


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
