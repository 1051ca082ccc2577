"""The `fetaflow` command. Each subcommand imports what it needs, so that --help answers at once."""

import argparse
import os
import re
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import fetaflow
from fetaflow.errors import FetaflowError

SETTINGS_HELP = "settings, such as warmup.links=100, ties=file or 'models=[pfp, degree + random]'"


def main(argv: list[str] | None = None) -> None:
    words = sys.argv[1:] if argv is None else argv
    split = words.index("--") if "--" in words else len(words)
    parser = _parser()
    # Settings may stand before, between and after the options, which argparse leaves to us.
    args, rest = parser.parse_known_args(words[:split])
    if any(word.startswith("-") for word in rest) or (rest and "settings" not in args):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if "cfg" in args and not (args.out or args.cfg):
        parser.error("the following arguments are required: --out")
    args.settings = [*getattr(args, "settings", []), *rest]
    args.for_snakemake = words[split + 1 :]
    try:
        args.command(args)
    except (FetaflowError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fetaflow", description="Find the rule that grew a network.")
    parser.add_argument("--version", action="version", version=f"fetaflow {fetaflow.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser(
        "run",
        help="score, fit and grow models of a network, and write a report",
        usage="fetaflow run [FILE] --out DIR [options] [key=value ...] [-- snakemake options]",
    )
    run.set_defaults(command=_run)
    run.add_argument(
        "settings", nargs="*", metavar="FILE key=value", help=f"the network, then {SETTINGS_HELP}"
    )
    run.add_argument("--out", type=Path, metavar="DIR", help="the folder for the results")
    run.add_argument(
        "--cfg", nargs="?", const="job", choices=["job"], help="print the composed config, and run nothing"
    )
    run.add_argument("--multirun", "-m", action="store_true", help="as in Hydra; a sweep runs without it too")
    run.add_argument("--cores", type=_positive, metavar="N", help="how many cores to use (default: all)")
    run.add_argument("--study", type=Path, metavar="DIR", help="a folder of your own configs (see init)")
    run.add_argument("--experiment", default="default", metavar="NAME", help="such as demo or paper")
    run.add_argument(
        "--components", type=Path, metavar="FILE", help="a Python file of your own components, to run"
    )
    run.add_argument("--profile", metavar="NAME", help="a Snakemake profile: slurm, or your own")
    run.add_argument("--executor", metavar="NAME", help="a Snakemake executor plugin")
    run.add_argument("--jobs", type=_positive, metavar="N", help="how many cluster jobs at a time")
    run.add_argument("--dry-run", "-n", action="store_true", help="list the jobs without running them")
    run.add_argument("--verbose", action="store_true", help="show Snakemake's own output")

    inspect = commands.add_parser("inspect", help="show how a file is read, and a dataset config for it")
    inspect.set_defaults(command=_inspect)
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("settings", nargs="*", metavar="key=value", help="settings, such as kind=groups")

    _add_questions(commands)

    init = commands.add_parser("init", help="write a folder of configs for a study of your own")
    init.set_defaults(command=_init)
    init.add_argument("folder", type=Path, metavar="DIR")

    cache = commands.add_parser("cache", help="show or clear the cached intermediates")
    cache.set_defaults(command=_cache)
    cache.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=Path(),
        metavar="DIR",
        help="a run's --out, or where snakemake ran (default: here)",
    )
    cache.add_argument("--clear", action="store_true", help="delete them; the results stay")
    return parser


def _add_questions(commands: Any) -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "fit", type=Path, metavar="FIT", help="a saved fit, as from a run with save_fits=true"
    )
    shared.add_argument(
        "--data",
        nargs="+",
        metavar=("FILE", "key=value"),
        help="other links than the fit's, such as newer ones",
    )
    shared.add_argument(
        "--components", type=Path, metavar="FILE", help="a Python file of your own components"
    )
    shared.add_argument("--out", type=Path, metavar="FILE", help="also write a CSV table")
    helps = {
        "predict": "list a node's likeliest next partners",
        "rank": "rank the held-out links among all candidates",
        "forecast": "grow the network on to a date",
    }
    predict, rank, forecast = parsers = [
        commands.add_parser(name, parents=[shared], help=text) for name, text in helps.items()
    ]
    for name, own in zip(helps, parsers, strict=True):
        own.set_defaults(command=_ask, question=name)
    predict.add_argument("nodes", nargs="*", metavar="NODE", help="names (default: a newcomer)")
    predict.add_argument("--team", action="store_true", help="the nodes are a group so far: who joins next?")
    predict.add_argument("--top", type=_positive, default=10, metavar="N", help="how many (default: 10)")
    for own in (rank, forecast):
        own.add_argument(
            "--holdout",
            type=float,
            metavar="SHARE",
            help="of the last links (default: those after the fit's)",
        )
    rank.add_argument("--sample", type=_positive, metavar="N", help="rank only so many")
    forecast.add_argument("--until", metavar="TIME", help="such as 2005-06-01 or '6 months'")
    forecast.add_argument("--replicates", type=_positive, default=20, metavar="N", help="default: 20")
    forecast.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def _existing(file: Path) -> Path:
    from fetaflow.pipeline.sources import exists

    if not exists(file):
        raise FetaflowError(f"No such file or folder: {file}")
    return file


def _run(args: argparse.Namespace) -> None:
    """Snakemake would start the workers too, but here they warm up while the configs are read."""
    from fetaflow.pipeline import workers

    may_run_elsewhere = args.profile or args.executor or args.jobs or "SNAKEMAKE_PROFILE" in os.environ
    is_plain = not (may_run_elsewhere or args.for_snakemake or args.dry_run or args.cfg or args.components)
    is_first = is_plain and not (args.out / "report.html").exists()  # a later run may have little to do
    with workers.started(args.cores or os.process_cpu_count() or 1) if is_first else nullcontext():
        _launch(args)


def _launch(args: argparse.Namespace) -> None:
    from fetaflow.pipeline import launch
    from fetaflow.pipeline.compose import compose

    file = None
    if args.settings and (not re.search("=|^~[^/]*$", args.settings[0]) or os.path.lexists(args.settings[0])):
        file = _existing(Path(args.settings.pop(0)))
    experiment = compose(
        args.experiment, args.settings, file=file, study=args.study, components=args.components
    )
    if args.cfg:
        return print(experiment.config, end="")
    profile = args.profile and launch.find_profile(args.profile)
    options = {"--profile": profile, "--executor": args.executor, "--cores": args.cores, "--jobs": args.jobs}
    words = [f"{flag}={value}" for flag, value in options.items() if value]
    launch.run(experiment, args.out, words, ["--dry-run"] * args.dry_run + args.for_snakemake, args.verbose)


def _inspect(args: argparse.Namespace) -> None:
    from fetaflow.pipeline.compose import compose
    from fetaflow.pipeline.inspection import describe

    print(describe(compose("default", args.settings, file=_existing(args.file)), args.file))


def _ask(args: argparse.Namespace) -> None:
    from fetaflow.pipeline import saved_fits

    if args.data:
        _existing(Path(args.data[0]))
    getattr(saved_fits, args.question)(args)


def _init(args: argparse.Namespace) -> None:
    from fetaflow.pipeline import PACKAGE

    template = PACKAGE / "pipeline" / "study"
    copies = {file: args.folder / file.relative_to(template) for file in sorted(template.rglob("*.yaml"))}
    for target in filter(os.path.lexists, copies.values()):
        raise FetaflowError(f"{target} is there already. Choose another folder.")
    for file, target in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
        print(f"Wrote {target}")
    print("Set the path in dataset/mine.yaml, then run: fetaflow run --study DIR --out results")


def _cache(args: argparse.Namespace) -> None:
    from fetaflow.pipeline import cache

    folder = _existing(args.folder) / cache.FOLDER
    stages = cache.contents(folder)
    if not stages:
        print(f"Nothing is cached in {folder}")
        return
    sizes = {stage: sum(path.lstat().st_size for path in paths) / 1e6 for stage, paths in stages.items()}
    if args.clear:
        cache.clear(folder)
    for stage, paths in stages.items():
        print(f"{stage:<18}{len(paths):>7,} files {sizes[stage]:>10,.1f} MB")
    print(f"{sum(sizes.values()):,.1f} MB {'cleared from' if args.clear else 'in'} {folder}")
