"""adaptcore without a command: start the app."""

import argparse

from adaptcore.files.locations import APP_FOLDER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="by default 8501, or the next one that is free")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 lets other computers in")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(args: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit  # here, so that the commands start without it

    options = [f"--server.address={args.host}", f"--server.headless={args.no_browser}"]
    options += [] if args.port is None else [f"--server.port={args.port}"]
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="streamlit")
