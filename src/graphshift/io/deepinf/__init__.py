"""Folders of ego networks in the layout of DeepInf (Qiu et al., 2018)."""

from graphshift.io.deepinf.layout import is_deepinf
from graphshift.io.deepinf.read import read_deepinf

__all__ = ["is_deepinf", "read_deepinf"]
