"""The files of a release: rows, shards, card, manifest and checksums."""
