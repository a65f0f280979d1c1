"""Reading words as other words: codes that are spelled out, and near matches in lists."""
