"""adaptcore sweep"""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from adaptcore import catalog
from adaptcore.cli import run as run_command
from adaptcore.cli.outcome import Outcome
from adaptcore.core.errors import InputError
from adaptcore.lab.sweep import Sweep
from adaptcore.lab.sweep_settings import SWEEP, Sweepable
from adaptcore.reports import export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run_command.add_arguments(parser)
    parser.add_argument(
        "axes",
        nargs="*",
        metavar="AXIS",
        help="one or two of NAME, NAME:A,B,C, NAME:FROM:TO:COUNT and NAME:FROM:TO:COUNT:log; by default the link's",
    )
    parser.add_argument("--score", metavar="NAME", help="the column of sweep.csv to draw; by default the first score")
    parser.add_argument("--dask", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")


def run(args: argparse.Namespace) -> Outcome:
    if len(args.axes) > 2:
        raise InputError(f"A sweep takes one or two settings, not {len(args.axes)}.")
    settings, uploads = run_command.opened(args)
    assert isinstance(settings, Sweepable)
    axes = dict(zip(("sweep_x", "sweep_y"), [*args.axes, ""], strict=False)) if args.axes else {}
    settings = settings.but(view=SWEEP, sweep_score=args.score or settings.sweep_score, **axes)
    if uploads and not settings.needs_uploads:
        raise InputError(f"A sweep of {settings.page} is of its simulation, and would not use the upload.")
    sweep = Sweep(catalog.experiment_for(settings).run, settings, settings.axes, uploads)
    with _executor(args.dask) as executor:
        sweep.finish(executor)
    # Not refused: the scores are known only now, and the table holds them all.
    unknown = args.score and args.score != sweep.shown
    remark = f" No score is named {args.score}; there are {', '.join(sweep.offered)}." if unknown else ""
    return Outcome(export.everything(sweep), sweep.summary + remark, sweep.ok)


@contextmanager
def _executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client

        client = Client(address)
    except ImportError:
        raise InputError('--dask needs Dask: pip install "adaptcore[dask]".') from None
    except (OSError, ValueError) as error:
        raise InputError(f"The Dask scheduler cannot be reached: {error}") from None
    with client:
        yield client.get_executor()
