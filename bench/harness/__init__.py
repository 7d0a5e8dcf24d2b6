"""Builds programs in several ways, times them in turns and checks their outputs."""
