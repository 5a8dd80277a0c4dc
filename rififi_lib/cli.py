"""The `rififi` command. Each subcommand imports what it needs, so that none waits for another's packages."""

import argparse
import sys
from pathlib import Path

import yaml


def _reproduce(args: argparse.Namespace) -> None:
    from .study.reproduce import reproduce

    parameters = {name: yaml.safe_load(value) for name, value in args.parameters}
    page = reproduce(args.notebooks, args.out, parameters, args.full, args.refresh)
    print(f"Open {page}")


def _download(args: argparse.Namespace) -> None:
    from .study.downloads import cache_folder, fetch_all

    fetch_all()
    print(f"The data sets are in {cache_folder()}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rififi", description="Clusters, anomalies and their reasons.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    reproduce = commands.add_parser("reproduce", help="run the notebooks that reproduce the papers")
    reproduce.set_defaults(run=_reproduce)
    add = reproduce.add_argument
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
    add("--full", action="store_true", help="first download the data and recompute the stored results")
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

    download = commands.add_parser("download", help="fetch the data sets that are not bundled")
    download.set_defaults(run=_download)
    return parser


def main(arguments: list[str] | None = None) -> None:
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
    except (ValueError, OSError, yaml.YAMLError) as error:
        sys.exit(f"rififi: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit("rififi: interrupted")
