"""`irlens opt`: the IR after a pipeline."""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from irlens.app.commands.answers import Answer, answer_each
from irlens.app.commands.options import INPUT_HELP, add_common_options, usage_error
from irlens.app.subject import Subject
from irlens.core.reading.weight_store import whole
from irlens.core.reading.writing import write_atomically
from irlens.core.records.source import InputError
from irlens.core.records.steps import OptionInfo, PassInfo
from irlens.passes.external.catalog import tool_passes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", metavar="INPUT", help=INPUT_HELP)
    parser.add_argument("-o", "--output", metavar="FILE", help="write the IR there, if every pass succeeds")
    parser.add_argument("--list-passes", action="store_true", help="list the passes and their options")
    add_common_options(parser)
    parser.set_defaults(prints_steps=False)


def run(arguments: Namespace) -> int:
    if arguments.list_passes:
        return _list_passes(arguments.tool, arguments.json)
    if arguments.input is None:
        raise usage_error("give an INPUT, or --list-passes")
    modules: list[str] = []

    def collect(subject: Subject) -> Answer:
        if arguments.function:
            from irlens.app.commands.costing import check_choices

            check_choices(subject)
        modules.append(whole(_final_text(subject).rstrip("\n") + "\n"))
        return Answer({"ir": modules[-1]})

    status = answer_each([arguments.input], arguments, collect)
    text = "\n// -----\n\n".join(modules)
    if arguments.output in (None, "-"):
        sys.stdout.write("" if arguments.json else text)
    elif status == 0:
        write_atomically(arguments.output, text)
    return status


def _final_text(subject: Subject) -> str:
    if subject.index > subject.start:
        return subject.text
    # With no pass, the input is still checked and printed afresh, as by any `*-opt`.
    from irlens.core.ir.assembly.loader import load
    from irlens.core.ir.assembly.printer import print_program

    return print_program(load(subject.text))


def _list_passes(tool: str | None, as_json: bool) -> int:
    from irlens.passes.registry import all_passes

    passes = tool_passes(tool) if tool else all_passes()
    if not passes:
        raise InputError(f"{tool} was not found, or its --help lists no passes")
    if as_json:
        print(json.dumps({"passes": [asdict(info) for info in passes]}))
    else:
        print("\n".join(map(_describe_pass, passes)))
    return 0


def _describe_pass(info: PassInfo) -> str:
    return "\n".join([f"{info.name:<44} {info.summary}".rstrip(), *map(_describe_option, info.options)])


def _describe_option(option: OptionInfo) -> str:
    spelling = (
        option.name if option.kind == "flag" else f"{option.name}={'|'.join(option.choices) or option.kind}"
    )
    default = "(required)" if option.required else f"(default: {option.default})" if option.default else ""
    return f"    {spelling:<40} {' '.join(filter(None, [option.help, default]))}".rstrip()
