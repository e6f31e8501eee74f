"""The most that a file may hold. docs/formats.md states these."""

MAX_CELL = 1_000_000  # characters
MAX_QUESTIONS = 500  # in one checklist
MAX_NESTING = 50  # lists and objects within one another
MAX_YAML_VALUES = 200_000  # with every alias written out
MAX_WORKBOOK_MEGABYTES = 200  # unpacked

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
