"""Random tables in random dialects come back as they were, or are refused with the cause."""

import csv
import datetime as dt
import io

import numpy as np

from rififi_lib.report.reading.files import read_file
from rififi_lib.tables.encoding import type_table

N_TABLES = 250
NAMES = ["shop", "Preis, EUR", "size (m²)", "Größe", "a;b", "total", "Q1 2024", 'the "best"', "when", "x"]
WORDS = [
    ["north", "south", "Zoë"],
    ["EU", "NA", "AS"],
    ["Leeds, UK", "Paris; France", "a|b"],
    ['5" pipe', "it's", '"Big" Joe'],
    ["two\nlines", "one line", "# three"],
]
MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]
UNITS = ["{}", "{}", "{}", "{} kg", "{} €", "${}", "EUR {}"]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d"]
DAYS += ["%y/%m/%d", "%y.%m.%d", "%d%b%Y"]
CLOCKS = [" %H:%M", " %H:%M:%S", " %I:%M %p"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
TITLES = ["", "", "Sales\n", "Sales, March 2024\n\n", "# Made by us\n# on 01/02/2024\n"]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def numbers(rng, n_rows, dialect):
    decimals = pick(rng, [0, 1, 2, 3])
    values = (rng.uniform(pick(rng, [-1, 0, 0.2]), 1, n_rows) * 10.0 ** rng.integers(1, 8)).round(decimals)
    if decimals == 0 and dialect["separator"] == ",":
        values[0] = 1234567  # 1.234 alone has a decimal point in such a file, as the docs say
    marks = str.maketrans(dict(zip(".,", dialect["marks"], strict=True)))
    unit = pick(rng, UNITS)
    return values.tolist(), [unit.format(f"{value:,.{decimals}f}".translate(marks)) for value in values]


def dates(rng, n_rows, dialect):
    clock = pick(rng, ["", *CLOCKS])
    days = rng.integers(pick(rng, [10, 28, 900]), size=n_rows).tolist()
    minutes = rng.integers(1440 if clock else 1, size=n_rows).tolist()
    values = [
        dt.datetime(2024, 3, 1) + dt.timedelta(d, minutes=m) for d, m in zip(days, minutes, strict=True)
    ]
    return values, [value.strftime(dialect["days"] + clock) for value in values]


def durations(rng, n_rows, _dialect):
    minutes = rng.integers(9000, size=n_rows).tolist()
    return [dt.timedelta(minutes=each) for each in minutes], [f"{m // 60}:{m % 60:02}:00" for m in minutes]


def words(rng, n_rows, _dialect):
    values = rng.choice(pick(rng, WORDS), n_rows).tolist()
    return values, values


def random_file(rng):
    """A table, and the bytes of a file of it."""
    dialect = {"separator": pick(rng, ",;\t|"), "marks": pick(rng, MARKS), "days": pick(rng, DAYS)}
    n_rows = pick(rng, [15, 60])
    gap = pick(rng, ["", "n/a", "NULL"])
    table = {}
    columns = []
    for place, name in enumerate(rng.choice(NAMES, rng.integers(2, 6), replace=False).tolist()):
        table[name], cells = pick(rng, [numbers, numbers, dates, durations, words])(rng, n_rows, dialect)
        columns.append([name, *cells])
        if place and rng.random() < 0.3:
            row = rng.integers(1, n_rows)
            table[name][row] = None
            columns[-1][row + 1] = gap
    text = io.StringIO(newline="")
    text.write(pick(rng, TITLES))
    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_end = pick(rng, ["\n", "\r\n"])
    writer = csv.writer(text, delimiter=dialect["separator"], quoting=quoting, lineterminator=line_end)
    writer.writerows(zip(*columns, strict=True))
    return table, text.getvalue().encode(pick(rng, ENCODINGS))


def read_back(path):
    file = read_file(path)
    table = type_table(file.cells, hints=file.hints)
    features = enumerate(table.encoding.features)
    return {feature.name: list(map(feature.value, table.rows.column(j))) for j, feature in features}


def test_a_table_is_never_read_as_another(tmp_path):
    messages = []
    for seed in range(N_TABLES):
        table, content = random_file(np.random.default_rng(seed))
        (tmp_path / "table.csv").write_bytes(content)
        try:
            assert read_back(tmp_path / "table.csv") == table, f"seed {seed}"
        except ValueError as error:
            messages.append(str(error))
    assert all("two meanings" in message or "--separator" in message for message in messages)
    assert len(messages) < 0.25 * N_TABLES
