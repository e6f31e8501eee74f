"""Looking at stage 2's picks and steering them: by file name, or on a board in the browser."""
