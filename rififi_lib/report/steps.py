"""What notebook 40 computes and shows. Users' text goes out as escaped HTML, never as Markdown."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from sklearn.decomposition import PCA

from ..context.detector import ContextualDetector
from ..context.reason_wording import as_text
from ..study.paths import DATA
from ..tables.cells import some_rows
from ..tables.conventions import Hints
from ..tables.encoding import Encoding, TypedTable, type_table

EXAMPLE = DATA / "example" / "deliveries.csv"
MAP_ROWS = 4000
MAP_ANOMALIES = 300
MOST_SHOWN = 200  # rows or columns of a table in the page


def choose_columns(
    cells: pd.DataFrame, columns: Sequence[str], exclude: Sequence[str], saved: ContextualDetector | None
) -> pd.DataFrame:
    """The columns asked for, or those of a saved model, whose identifiers may be absent."""
    needed = [feature.name for feature in saved.encoding_.features] if saved else [*columns, *exclude]
    if unknown := [name for name in needed if name not in cells]:
        raise ValueError(f"The file has no columns {unknown}. It has {list(cells)[:MOST_SHOWN]}.")
    if saved:
        return cells.reindex(columns=saved.encoding_.names)
    return cells[[name for name in cells if name in (columns or cells) and name not in exclude]]


def read_values(cells: pd.DataFrame, hints: Hints, saved: ContextualDetector | None) -> TypedTable:
    """Text as numbers, dates and categories. A saved model reads it as it did in fitting."""
    return type_table(cells, saved.encoding_ if saved else None, hints)


def describe_columns(cells: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """How each column of the file was read."""
    table = encoding.describe().reindex(cells.columns).fillna({"read as": "not chosen"}).fillna("")
    return table.rename_axis("column")


def describe_groups(detector: ContextualDetector) -> pd.DataFrame:
    """`describe_clusters` as text, with a column for each group."""
    profiles, features = detector.profiles_, detector.encoding_.features
    table = [[f"{size:,}" for size in detector.cluster_sizes_]]
    sparse = 2 * detector.encoding_.n_gaps > detector.encoding_.n_rows
    for feature, low, high, is_sparse in zip(features, profiles.low.T, profiles.high.T, sparse, strict=True):
        usual = (" to ".join(dict.fromkeys(as_text(feature, *ends))) for ends in zip(low, high, strict=True))
        opening, ending = "commonest: " * bool(feature.categories), ", where given" * bool(is_sparse)
        table.append([f"{opening}{each}{ending}" if each != "missing" else each for each in usual])
    index = pd.Index(["(rows)", *(feature.name for feature in features)], name="column")
    return pd.DataFrame(table, index).add_prefix("group ")


def judge_rows(detector: ContextualDetector, X: TypedTable) -> pd.DataFrame:
    """Each row's score, verdict, cluster, kind and reason."""
    summary = detector.explain(X).summary
    return pd.DataFrame(
        {
            "anomaly_score": summary["score"],
            "is_anomaly": summary["kind"] != "regular",
            **summary[["cluster", "kind", "reason"]],
        }
    )


def map_rows(detector: ContextualDetector, X: TypedTable, rows: pd.DataFrame) -> pd.DataFrame:
    """Some rows and the top anomalies, with `x` and `y` on two principal components of the scaled columns."""
    top = rows[rows["is_anomaly"]].nlargest(MAP_ANOMALIES, "anomaly_score")
    shown = rows.loc[rows.index[some_rows(len(rows), MAP_ROWS)].union(top.index)]
    encoding = detector.encoding_
    values = X.rows.take(rows.index.get_indexer(shown.index))
    axes = [np.zeros((len(shown), 2))]  # so that one column also has two components
    for feature, column in zip(encoding.features, values.T, strict=True):
        if feature.kind == "category":
            axes.append(column[:, None] == np.arange(min(8, len(feature.categories))))
        elif (present := column[~np.isnan(column)]).size:
            low, middle, high = np.quantile(present, [0.02, 0.5, 0.98])
            # Clipped, or one far row would squeeze all the others into a dot.
            axes.append(np.nan_to_num(3 * (column - middle) / (high - low or 1)).clip(-6, 6))
    with np.errstate(invalid="ignore"):
        scaled = np.column_stack(axes)
        x, y = PCA(2, random_state=0).fit_transform(scaled).T if len(shown) > 1 else (0.0, 0.0)
    return shown.assign(x=x, y=y)


def _show(html: str, text: str) -> None:
    # Without these classes, Jupyter would typeset what lies between two dollar signs.
    html = f'<div class="result tex2jax_ignore mathjax_ignore">{html}</div>'
    display({"text/html": html, "text/plain": text}, raw=True)


def draw() -> None:
    """Show the current figure, cropped to its content. `plt.show` would lay it out and draw it twice."""
    figure, png = plt.gcf(), BytesIO()
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(png, format="png", dpi="figure", bbox_inches=figure.get_tightbbox().padded(0.1))
    plt.close(figure)
    display({"image/png": b64encode(png.getvalue()).decode(), "text/plain": repr(figure)}, raw=True)


def tell(*sentences: str) -> None:
    """Show a paragraph of plain text."""
    text = " ".join(sentences).strip()
    _show(f"<p>{escape(text)}</p>", text)


def tabulate(table: pd.DataFrame) -> None:
    """Show a table, cut to a size that keeps the page small."""
    part = table.iloc[:MOST_SHOWN, :MOST_SHOWN].reset_index(allow_duplicates=True).astype("str").fillna("")
    part = part.map(lambda cell: cell if len(cell) <= 400 else cell[:400] + "…")
    _show(part.to_html(index=False, border=0, justify="left"), part.to_string(index=False))
    if max(table.shape) > MOST_SHOWN:
        tell(f"This shows at most {MOST_SHOWN} of the {len(table):,} rows and {table.shape[1]:,} columns.")
