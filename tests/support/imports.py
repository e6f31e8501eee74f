"""A project whose samples were imported from tables with keys of their own."""

import csv

from .photos import write_photos


def import_rows(curator, keys, task="recolour", targets=False):
    """`keys` gives the key for each photo's number."""
    folder = curator.root.parent / "in"
    write_photos(folder, [*keys, *(number + 10 for number in keys if targets)])
    with (folder / "samples.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "image", "target", "instruction", "checklist"])
        for number, key in keys.items():
            target = f"photo-{number + 10}.jpg" if targets else ""
            writer.writerow([key, f"photo-{number}.jpg", target, f"Paint shape {number}.", "IF | 1 | yes | Painted?"])
    return curator.attempt("import", folder / "samples.csv", "--task", task, "--license", "CC0-1.0")
