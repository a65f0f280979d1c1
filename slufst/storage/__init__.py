"""The model file, and the upgrades of its earlier formats."""
