"""Where images come from: folders, archives, Parquet files, Hub datasets and lists of URLs."""
