"""Proves from a trace that a launch has no shared race, no divergent block barrier and no shared overrun."""
