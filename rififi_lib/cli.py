"""The `rififi` command. Each subcommand imports what it needs, so that none waits for another's packages."""

import argparse
import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

TOO_MANY_FINDINGS = 3  # an exit status: 1 is an error, and 2 a wrong command


def _reproduce(args: argparse.Namespace) -> None:
    from .study.reproduce import reproduce
    from .study.scorecard.lines import as_text

    parameters = {name: yaml.safe_load(value) for name, value in args.parameters}
    page = reproduce(args.notebooks, args.out, parameters, args.full, args.refresh, args.recompute)
    if page.name == "index.html":  # the overview ran
        _print(as_text(args.out / "tables" / "scorecard.csv"))
    _print(f"Open {page}")


def _print(text: str) -> None:
    """Redirected output on Windows is cp1252, which lacks the papers' Greek letters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _download(args: argparse.Namespace) -> None:
    from .study.downloads import cache_folder, fetch_all

    fetch_all()
    _print(f"The data sets are in {cache_folder()}")


def _course(args: argparse.Namespace) -> None:
    from .study.course.copies import write_course

    print("Wrote", *write_course(args.out), sep="\n  ")


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Imports and compiling make a million objects that stay. Searching them for garbage takes a second."""
    atexit.register(gc.freeze)  # Python would search them once more as it ends
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_not_collecting()
def _report(args: argparse.Namespace) -> None:
    from .report.command import report
    from .report.worklist import summarise

    options = {name: value for name, value in vars(args).items() if name not in ("run", "fail_above")}
    checked = report(announce=lambda step: _print(f"{step} ..."), **options)
    _print(f"\n{summarise(checked)}\n\nOpen {args.out / 'report.html'}")
    if args.fail_above is not None and len(checked.findings) > args.fail_above:
        _print(f"There are more findings than --fail-above {args.fail_above} allows.")
        sys.exit(TOO_MANY_FINDINGS)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 up; got {text!r}")
    return int(text)


def _add_report(report: argparse.ArgumentParser) -> None:
    report.set_defaults(run=_report)
    add = report.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, JSON, Excel or Parquet")
    add("--out", type=Path, default=Path("report"), metavar="DIR", help="where to write (default: report)")
    add("--columns", nargs="+", action="extend", metavar="NAME", help="use only these columns")
    add("--exclude", nargs="+", action="extend", metavar="NAME", help="do not use these columns")
    add("--seed", type=int, metavar="N", help="of the random numbers (default: 0)")
    add("--clusters", type=int, metavar="N", help="the number of clusters (default: found)")
    add("--contamination", type=float, metavar="SHARE", help="the share of unusual rows (default: found)")
    add("--model", type=Path, metavar="FILE", help="score with an earlier report's model.npz")
    add("--fail-above", type=_count, metavar="N", help="exit with status 3 if there are more findings")
    add("--sheet", metavar="NAME", help="of a workbook (default: the largest visible one)")
    add("--header", type=int, metavar="N", help="the non-empty row with the column names, or 0 for none")
    add("--encoding", metavar="NAME", help="of a text file (default: UTF-8, UTF-16 or Windows-1252)")
    add("--separator", metavar="CHARACTER", help="between a text file's fields, or tab (default: found)")
    add("--decimal", choices=["point", "comma"], help="the decimal mark, where the numbers do not show it")
    add("--first", choices=["day", "month", "year"], help="what dates begin with, where they do not show it")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rififi", description="Clusters, anomalies and their reasons.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    reproduce = commands.add_parser("reproduce", help="run the notebooks that reproduce the papers")
    reproduce.set_defaults(run=_reproduce)
    add = reproduce.add_argument
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
    add("--full", action="store_true", help="first download the data and recompute the stored results")
    add("--recompute", action="store_true", help="use no stored result, and compute what this machine can")
    add("--out", type=Path, default=Path("output"), metavar="DIR", help="where to write (default: output)")
    add(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter",
    )
    add("--refresh", action="store_true", help="also replace the committed notebooks and figures")

    _add_report(commands.add_parser("report", help="list what looks wrong in your own table"))

    course = commands.add_parser("course", help="write the students' copies of the teaching notebooks")
    course.set_defaults(run=_course)
    add = course.add_argument
    add("--out", type=Path, default=Path("course"), metavar="DIR", help="where to write (default: course)")

    download = commands.add_parser("download", help="fetch the data sets that are not bundled")
    download.set_defaults(run=_download)
    return parser


def main(arguments: list[str] | None = None) -> None:
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
    except (ValueError, OSError, MemoryError, yaml.YAMLError) as error:
        sys.exit(f"rififi: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit("rififi: interrupted")
