"""Acoustic units, discovered without labels in one speaker's recordings."""

from slufst.units.discovery import train_units
from slufst.units.unit_model import UnitModel, load_units

__all__ = ["UnitModel", "load_units", "train_units"]
