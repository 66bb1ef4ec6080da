"""A line to type on."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input

from seedtui.app.drawing.lines import typable


class Prompt(Input):
    """Every key acts at once (see `keys.bindings`), and the cursor does not blink."""

    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]

    def __init__(self, *, leaving: str = "") -> None:
        """`leaving` holds the characters that are keys of the screen, and so are not typed."""
        super().__init__(compact=True, select_on_focus=False)
        self.cursor_blink = False
        self._leaving = leaving
        self.changed: Callable[[str], None] = lambda _: None
        self.submitted: Callable[[str], None] = lambda _: None

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character is not None and character.isprintable() and character not in self._leaving

    def takes(self, key: events.Key) -> bool:
        """Take a character at once. Says whether the key was one."""
        if key.character is None or not self.check_consume_key(key.key, key.character):
            return False
        self.replace(key.character, *self.selection)
        return True

    def validate_value(self, value: str) -> str:
        return typable(value)

    def watch_value(self, value: str) -> None:
        self.changed(value)

    async def action_submit(self) -> None:
        self.submitted(self.value)
