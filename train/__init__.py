"""Trains the detector's models. docs/training.md explains how, and what each file is for."""
