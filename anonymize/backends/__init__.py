"""The models that find, swap and recognise faces, and their weights."""
