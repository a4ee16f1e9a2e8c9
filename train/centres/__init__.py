"""Trains `centre`: the two networks that give a stripe's sub-pixel centres and their sigmas."""
