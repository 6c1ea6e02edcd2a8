"""Passes for the stages and extensions that not every target has."""
