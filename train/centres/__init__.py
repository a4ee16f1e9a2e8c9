"""Trains the two networks that give a stripe's centres and their uncertainty."""
