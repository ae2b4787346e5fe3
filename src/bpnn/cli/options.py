"""Flags made from the settings records, and help that lists them by group."""

from dataclasses import fields
from typing import Any

import click

from bpnn import settings
from bpnn.messages import Message, say
from bpnn.settings import SWITCH, Record, flag

GROUPS: dict[type[Record], Message] = {
    settings.Columns: Message("Columns"),
    settings.Recipe: Message("The default recipe"),
    settings.Classing: Message("Classes"),
    settings.Testing: Message("Testing"),
    settings.Design: Message("One plain network, instead of the default recipe"),
    settings.Reading: Message("Reading the file"),
}


def options(
    record: type[Record], without: tuple[str, ...] = (), only: tuple[str, ...] = ()
) -> list[click.Option]:
    """Values stay text here. The record checks them, as it does for Python and the web page."""
    made = []
    for setting in fields(record):
        if setting.name in without or (only and setting.name not in only):
            continue
        kind, name, help = (
            setting.metadata["kind"],
            flag(setting.name),
            say(setting.metadata["help"]),
        )
        if kind is SWITCH:
            made.append(
                click.Option([f"{name}/{flag('no_' + setting.name)}"], default=None, help=help)
            )
        else:
            made.append(
                click.Option([name], metavar=kind.metavar, multiple=kind.repeats, help=help)
            )
    return made


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != ()}


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        group_of = {
            setting.name: title for group, title in GROUPS.items() for setting in fields(group)
        }
        sections: dict[Message, list[tuple[str, str]]] = {Message("Options"): []}
        sections |= {title: [] for title in GROUPS.values()}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections[group_of.get(str(parameter.name), Message("Options"))].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(say(title)):
                    formatter.write_dl(records, col_max=26)
