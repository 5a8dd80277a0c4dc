import contextlib
import io

import numpy as np
import pytest

from rififi_lib.cli import main
from rififi_lib.report import findings
from rififi_lib.report.columns import type_columns
from rififi_lib.report.models import fit_models
from rififi_lib.report.reading.files import File


@pytest.fixture(scope="session")
def run():
    """`rififi report` with these arguments. It gives what was printed."""

    def run_report(*arguments):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            main(["report", *map(str, arguments)])
        return printed.getvalue()

    return run_report


@pytest.fixture(scope="session")
def check():
    """The report on a frame, without its files. `earlier` is the report whose models are to judge it."""

    def check_table(table, earlier=None):
        file = File(table.reset_index(drop=True), np.arange(len(table)) + 2, "line", [])
        saved = earlier and earlier.models._replace(is_saved=True)
        X = type_columns(file, [], [], saved)
        return findings.check("table", file, X, saved or fit_models(X, None, "auto", 0), 0)

    return check_table
