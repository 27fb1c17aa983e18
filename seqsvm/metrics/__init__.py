"""Figures of merit, as plain functions of arrays. Each task picks the ones that suit it."""
