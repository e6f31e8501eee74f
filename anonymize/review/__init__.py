"""The face check, in which a person compares each image before and after."""
