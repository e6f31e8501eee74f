"""Economics, geography, history, sports and music."""
