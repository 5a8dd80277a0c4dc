"""Tables and figures as files for a paper: CSV and LaTeX, PDF and PNG."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from pylatexenc.latexencode import unicode_to_latex

FORMULA = re.compile(r"\s*([=@]|[-+].*[(|!])", re.DOTALL)  # a signed number, such as "+0.03 ± 0.01", is none


def save_table(table: pd.DataFrame, path: str | Path) -> list[Path]:
    """Write ``<path>.csv`` and ``<path>.tex``, a tabular that needs only LaTeX's booktabs package."""
    latex = _with_extension(path, "tex")
    latex.write_text(_as_latex(table), encoding="ascii")
    return [save_csv(table, path), latex]


def save_csv(table: pd.DataFrame, path: str | Path) -> Path:
    """Write ``<path>.csv``, in which no text is a formula to a spreadsheet."""
    csv = _with_extension(path, "csv")
    inert = table.map(_as_text).rename(index=_as_text, columns=_as_text)
    inert.to_csv(csv, index=_has_labels(table), lineterminator="\n")
    return csv


def save_figure(figure: Figure, path: str | Path) -> list[Path]:
    """Write ``<path>.png`` and ``<path>.pdf``, without the dates that would make every run differ."""
    png, pdf = _with_extension(path, "png"), _with_extension(path, "pdf")
    figure.savefig(png, dpi=160, bbox_inches="tight", metadata={"Software": None})
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        figure.savefig(pdf, dpi=300, bbox_inches="tight", metadata={"CreationDate": None})
    return [png, pdf]


def _with_extension(path: str | Path, extension: str) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(f"{path}.{extension}")


def _has_labels(table: pd.DataFrame) -> bool:
    """Whether the index says more than each row's position."""
    return any(table.index.names) or not table.index.equals(pd.RangeIndex(len(table)))


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _as_latex(table: pd.DataFrame) -> str:
    texts = table.astype(object)
    for place, (_, column) in enumerate(table.items()):
        texts.isetitem(place, _column_texts(column))
    texts = texts.rename_axis(index=_names(table.index), columns=_names(table.columns))
    if texts.columns.nlevels == texts.index.nlevels == 1:  # one row of headings is enough
        texts = texts.rename_axis(index=None, columns=texts.index.name)
    style = texts.style.format(_escape).format_index(_escape, axis=0).format_index(_escape, axis=1)
    n_labels = table.index.nlevels if _has_labels(table) else 0
    if not n_labels:
        style = style.hide(axis="index")
    alignment = "l" * n_labels + "".join("l" if _is_prose(column) else "r" for _, column in table.items())
    return style.to_latex(column_format=alignment, hrules=True, multirow_align="naive", multicol_align="c")


def _column_texts(column: pd.Series) -> pd.Series:
    """Numbers with as many decimals as the longest has, up to six, and nothing for a gap."""
    if not pd.api.types.is_float_dtype(column):
        return column.astype(object).fillna("")
    decimals = next((n for n in range(6) if column.round(n).equals(column)), 6)
    return column.map(lambda value: "" if pd.isna(value) else f"{value + 0:.{decimals}f}")


def _is_prose(column: pd.Series) -> bool:
    return any(isinstance(value, str) and value[:1].isalpha() for value in column)


def _names(index: pd.Index) -> list[str | None]:
    return [None if name is None else _escape(name) for name in index.names]


def _escape(value: Any) -> str:
    latex = unicode_to_latex(str(value), unknown_char_policy="unihex", unknown_char_warning=False)
    latex = re.sub(r"(?<![\w.])-(?=\d)", "$-$", latex)  # a minus, not a hyphen
    return re.sub(r"^[\[*]", r"{\g<0>}", latex)  # at the start of a row, these would be options of \\
