"""Stages that turn items into rows of numbers."""
