"""Markov logic networks from symbols, which are acoustic units or words, to a frame with slots."""

from slufst.frames.formulas import read_formulas
from slufst.frames.frame_model import FrameModel, FrameResult, load_frames
from slufst.frames.frame_training import train_frames

__all__ = ["FrameModel", "FrameResult", "load_frames", "read_formulas", "train_frames"]
