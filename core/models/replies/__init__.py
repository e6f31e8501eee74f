"""Reading what a server sends, none of which can be trusted to be well formed."""
