"""The words that reach a judge from outside its prompts. A manifest freezes them with each protocol's rules."""

from string import Template

from ...core.samples.records import Record


class Wording(Record):
    """`$name` marks a slot. The defaults are what a manifest of format 1 means, so they never change."""

    # The legend says what each image is.
    legend: str = "Image $number is $role."
    only_source: str = "the source"
    numbered_source: str = "source $number"
    target: str = "a correct result"
    only_output: str = "the edited image"
    first_output: str = "result A"
    second_output: str = "result B"
    # A checklist's question, shown to a judge who does not answer it.
    hint: str = "$question (it should be $expected)"
    # Why a reply is sent back.
    no_list: str = "it needs a list of `answers`"
    no_answer: str = "$id has no answer"
    several_answers: str = "$id has several answers"
    not_an_option: str = "the answer to $id is $said, and must be one of $options"

    def legend_of(self, sources: int, targets: int, outputs: int) -> str:
        """Name the images in the order in which they are sent. A single image needs no legend."""
        if sources == 1:
            roles = [self.only_source]
        else:
            roles = [fill(self.numbered_source, number=number) for number in range(1, sources + 1)]
        if targets:
            roles.append(self.target)
        roles += [self.only_output] if outputs == 1 else [self.first_output, self.second_output]
        if len(roles) == 1:
            return ""
        return " ".join(fill(self.legend, number=number, role=role) for number, role in enumerate(roles, 1))


def fill(words: str, /, **slots: object) -> str:
    return Template(words).safe_substitute(slots)
