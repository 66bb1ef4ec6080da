"""What seedtui cannot know from the input, and therefore asks."""

import shlex
from dataclasses import dataclass

from seedtui.errors import SeedtuiError


@dataclass(frozen=True)
class Answer:
    label: str
    options: tuple[str, ...]
    """The command-line words that give this answer, such as `("--task-col", "language")`."""

    @property
    def typed(self) -> str:
        """The options as they can be pasted into a shell."""
        return shlex.join(self.options)


@dataclass(frozen=True)
class Doubt:
    """A second reading that would change the groups, the rivals or the value taken."""

    question: str
    answers: tuple[Answer, ...]
    """The likeliest first. Each must settle the doubt when its options are added."""

    @property
    def choices(self) -> list[str]:
        """A line for each answer, with the options lined up."""
        width = max(len(answer.label) for answer in self.answers) + 1
        return [f"{answer.label + ':':{width}} {answer.typed}" for answer in self.answers]

    def __str__(self) -> str:
        return "\n  ".join([self.question, *self.choices])


class Unanswered(SeedtuiError):
    """Raised where nothing can be shown or decided until a doubt is settled."""

    def __init__(self, *doubts: Doubt) -> None:
        super().__init__(*doubts)
        self.doubts = doubts

    def __str__(self) -> str:
        return "\n".join(map(str, self.doubts))
