"""Recurrent and attention taggers, after Simonnet et al. (2015). Only training and running one imports PyTorch."""

from slufst.taggers.neural.recipe import RECIPES, Recipe
from slufst.taggers.neural.tagger import NeuralTagger
from slufst.taggers.neural.trainer import train_neural

__all__ = ["RECIPES", "NeuralTagger", "Recipe", "train_neural"]
