"""The command reads awkward files as it reads clean ones."""

import gzip
import io
import os
import subprocess
import sys
from types import SimpleNamespace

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


def as_workbook(table):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as writer:
        table.to_excel(writer, sheet_name="orders", index=False)
        pd.concat([table, table]).to_excel(writer, sheet_name="lookup")
        writer.sheets["lookup"].hide()
    return file.getvalue()


def as_csv(table, **how):
    return table.to_csv(index=False, **how).encode()


PARCELS = CLEAN.assign(
    day=pd.Timestamp("2024-03-01") + pd.to_timedelta(RNG.integers(28, size=200), "D"),
    shop=RNG.choice(["1 High St, Leeds, UK", "2 Mill Rd, York, UK"], 200),
    pieces=RNG.integers(90, 120, 200) * 10,
    wait=[f"{hours}:10:00" for hours in RNG.integers(3, 131, 200)],
)
DATED = PARCELS.astype({"day": str})
FILES = {
    "german.csv": lambda: as_csv(
        PARCELS.assign(pieces=[f"{n:,}".replace(",", ".") for n in PARCELS["pieces"]]).rename(
            columns={"area": "Fläche, m²"}
        ),
        sep=";",
        decimal=",",
        date_format="%d/%m/%Y",
    ),
    "addresses.tsv": lambda: as_csv(PARCELS, sep="\t"),
    "big-endian.csv": lambda: ("\ufeff" + PARCELS.to_csv(index=False)).encode("utf-16-be"),
    "packed.csv.gz": lambda: gzip.compress(as_csv(PARCELS)),
    "lines.jsonl": lambda: DATED.to_json(orient="records", lines=True).encode(),
    "records.json": lambda: DATED.to_json(orient="records").encode(),
    "titles.csv": lambda: b"Order,,,Parcel,,\n" + as_csv(PARCELS.rename(columns={"area": "2024-01"})),
    "units.csv": lambda: as_csv(
        PARCELS.assign(area=PARCELS["area"].map("EUR {}".format), pieces=PARCELS["pieces"].map(">{}".format))
    ),
    "hidden.xlsx": lambda: as_workbook(PARCELS),
    "periods.parquet": lambda: (
        PARCELS.assign(day=PARCELS["day"].dt.to_period("D")).set_index("shop", drop=False).to_parquet()
    ),
}


@pytest.fixture(scope="module")
def clean_results(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_bytes(as_csv(PARCELS))
    found = results(path)
    features = load(path.with_name("clean_out") / "model.npz").encoding_.features
    kinds = ["datetime", "category", "number", "category", "number", "duration"]
    assert [feature.kind for feature in features] == kinds
    return found


@pytest.mark.parametrize("name", FILES)
def test_an_awkward_file_gets_the_results_of_the_clean_one(name, clean_results, tmp_path):
    (tmp_path / name).write_bytes(FILES[name]())
    pd.testing.assert_frame_equal(results(tmp_path / name), clean_results)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b'n,item\n1,box\n2,"Big" Joe\n', [], "Line 3 has a quote"),
        (as_csv(CLEAN) + b"\xe9", ["--encoding", "utf-8"], "cannot be read with --encoding utf-8"),
        (as_csv(CLEAN, date_format="%y/%m/%d"), [], "'day' holds '24/03/..', which has two meanings"),
    ],
    ids=["quote", "encoding", "year"],
)
def test_a_file_that_cannot_be_read_gets_its_cause_and_no_report(content, options, message, tmp_path):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        results(tmp_path / "table.csv", *options)
    assert not (tmp_path / "table_out").exists()


def test_a_file_beyond_the_memory_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100))
    CLEAN.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(SystemExit, match="Read it with Dask"):
        results(tmp_path / "table.csv")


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
