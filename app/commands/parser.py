"""The argument parser of all commands, which answers a mistyped word with the nearest."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from irlens.core.support.phrasing import suggestion


class CommandParser(ArgumentParser):
    def parse(self, words: Sequence[str]) -> Namespace:
        arguments, left_over = self.parse_known_intermixed_args(words)
        for word in left_over:
            if word.startswith("-") and word != "-":
                self.error(self._unknown_option(word.partition("=")[0]))
        if left_over:
            self.error(f"'{left_over[0]}' is one argument too many")
        return arguments

    def _unknown_option(self, option: str) -> str:
        name = option.lstrip("-")
        nearest = get_close_matches(f"--{name}", list(self._option_string_actions), n=1, cutoff=0.8)
        hint = f"did you mean '{nearest[0]}'?" if nearest else f"if it is a pass, write -p {name}"
        return f"there is no option '{option}'; {hint}"

    def _check_value(self, action: Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            choices = list(map(str, action.choices))
            hint = suggestion(str(value), choices)
            raise ArgumentError(action, f"'{value}' is not one of {', '.join(choices)}{hint}")
