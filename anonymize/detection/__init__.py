"""Finding every face in an image, and which faces are one person."""
