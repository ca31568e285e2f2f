"""Runs Python submissions and courses for the Faultmark engine."""
