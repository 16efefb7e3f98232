"""dashgen doctor"""

import argparse
import json

from dashgen.cli.data_options import add_data_options, data_source
from dashgen.cli.options import add_config, errors_as_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add_data_options(parser, required=True)
    parser.add_argument("--all", action="store_true", help="name every panel and alert that is affected")
    parser.add_argument("--json", action="store_true", help="print the whole diagnosis as one JSON object")


def run(args: argparse.Namespace) -> int:
    from dashgen.build.load import load
    from dashgen.cli.doctor_output import report_lines
    from dashgen.doctor.diagnose import diagnose

    with errors_as_json(args.json), data_source(args) as source:
        assert source is not None  # argparse requires one
        report = diagnose(load(args.config), source)
    print(json.dumps(report.as_json(), indent=2) if args.json else "\n".join(report_lines(report, args.all)))
    return 0
