"""What a report says beside its numbers."""

from typing import Literal, Self

Severity = Literal["remark", "caution"]
"""A remark says what was assumed, skipped or left out. A caution is a reason to trust less."""

READ_AS = "read_as"
"""The code of the one note that says how the columns were read."""
UNEQUAL_STEPS = "unequal_steps"
"""The code of a note that the models were not trained for equally long. No gate then passes."""


class Note(str):
    """Code tells notes apart by `code`, never by their words. To users, a note is a string."""

    code: str
    severity: Severity

    def __new__(cls, text: str, code: str, severity: Severity = "remark") -> Self:
        note = super().__new__(cls, text)
        note.code, note.severity = code, severity
        return note

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, Severity]]:
        return type(self), (str(self), self.code, self.severity)

    def about(self, subject: str) -> "Note":
        return Note(f"{subject}: {self}", self.code, self.severity)


def remark(code: str, text: str) -> Note:
    return Note(text, code)


def caution(code: str, text: str) -> Note:
    return Note(text, code, "caution")
