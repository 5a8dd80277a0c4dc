import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rififi_lib.study.exports import save_figure, save_table


def test_a_table_is_saved_as_csv_and_as_plain_ascii_latex(tmp_path):
    table = pd.DataFrame(
        {"η": [0.5, -0.25, np.nan], "AUC, %": ["81 ± 2", "a_b & c", "=1+1"]},
        pd.Index(["[x]", r"\input{secret}", "z"], name="data_set"),
    )
    csv, latex = save_table(table, tmp_path / "new" / "margin_0.05")
    assert csv.name == "margin_0.05.csv"
    expected = table.replace("=1+1", "'=1+1")
    pd.testing.assert_frame_equal(pd.read_csv(csv, index_col=0), expected)
    lines = latex.read_text("ascii").splitlines()
    assert lines[2] == r"data\_set & \ensuremath{\eta} & AUC, \% \\"
    assert lines[4].startswith(r"{[}x] & 0.50 & 81 \ensuremath{\pm} 2")
    assert lines[5] == r"{\textbackslash}input\{secret\} & $-$0.25 & a\_b \& c \\"


def test_a_table_with_levels_needs_no_package_but_booktabs(tmp_path):
    levels = pd.MultiIndex.from_product([["a", "b"], [1, 2]])
    _, latex = save_table(pd.DataFrame(np.eye(4, dtype=int), levels, levels), tmp_path / "table")
    assert "multirow" not in latex.read_text()
    assert r"\multicolumn{2}{c}{a}" in latex.read_text()


def test_a_table_whose_runs_were_all_left_out_is_saved(tmp_path):
    levels = pd.MultiIndex.from_tuples([], names=["dataset", "method"])
    _, latex = save_table(pd.DataFrame(index=levels, columns=levels), tmp_path / "table")
    assert "bottomrule" in latex.read_text()


def test_a_figure_is_the_same_every_time_and_has_no_type_3_font(tmp_path):
    figure = Figure()
    figure.add_subplot().set_title("η")
    first, second = (save_figure(figure, tmp_path / name)[1].read_bytes() for name in "ab")
    assert first == second
    assert b"/Type3" not in first
