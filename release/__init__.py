"""Stage 6: versioned data sets that anyone can load, check and score against."""
