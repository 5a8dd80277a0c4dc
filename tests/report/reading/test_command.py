"""The command reads awkward files as it reads clean ones."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rififi_lib import load
from rififi_lib.cli import main

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(RNG.integers(12, size=200), "D"),
        "region": RNG.choice(["EU", "NA", "AS"], 200),
        "area": RNG.normal(50, 5, 200).round(3),
    }
)
# Neither the dates nor the numbers show how they are meant.
AWKWARD = CLEAN.assign(
    day=CLEAN["day"].dt.strftime("%d/%m/%Y"),
    area=[f"{area:.3f} m²".replace(".", ",") for area in CLEAN["area"]],
)
RESULTS = ["anomaly_score", "is_anomaly", "cluster", "kind"]


def results(file, *options):
    main(["report", str(file), "--out", str(file.with_name(f"{file.stem}_out")), *map(str, options)])
    return pd.read_csv(file.with_name(f"{file.stem}_out") / "rows.csv")[RESULTS]


def test_the_options_of_reading_belong_to_the_model(tmp_path):
    CLEAN.to_csv(tmp_path / "clean.csv", index=False)
    expected = results(tmp_path / "clean.csv")
    for name in ("fit", "next"):
        AWKWARD.to_csv(tmp_path / f"{name}.gz", sep="~", index=False)
    with pytest.raises(SystemExit, match="two meanings"):
        results(tmp_path / "fit.gz", "--separator", "~")
    found = results(tmp_path / "fit.gz", "--separator", "~", "--decimal", "comma", "--first", "day")
    pd.testing.assert_frame_equal(found, expected)

    model = tmp_path / "fit_out" / "model.npz"
    pd.testing.assert_frame_equal(
        results(tmp_path / "next.gz", "--separator", "~", "--model", model), expected
    )
    np.testing.assert_allclose(load(model).anomaly_score(AWKWARD), expected["anomaly_score"], rtol=1e-5)
    AWKWARD.replace("m²", "ft²", regex=True).to_csv(tmp_path / "feet.csv", index=False)
    with pytest.raises(SystemExit, match="'area' held numbers in 'm²' in fit, but now holds 'ft²'"):
        results(tmp_path / "feet.csv", "--model", model)


SETTINGS_AROUND_A_REPORT = """
import os, sys
import matplotlib, pandas
import rififi_lib.report.command
from rififi_lib.cli import main

def settings():
    width = pandas.get_option("display.width")
    return dict(os.environ), dict(matplotlib.rcParams), width, sys.modules["__main__"]

matplotlib.use("svg")
before = settings()
main(["report", "table.csv"])
assert settings() == before
"""


def test_the_command_leaves_the_process_as_it_was(tmp_path):
    CLEAN.to_csv(tmp_path / "table.csv", index=False)
    environment = os.environ | {"VIRTUAL_ENV": sys.prefix}
    subprocess.run(
        [sys.executable, "-c", SETTINGS_AROUND_A_REPORT], cwd=tmp_path, env=environment, check=True
    )
