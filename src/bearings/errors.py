"""The errors that Bearings raises on purpose. Each message is written for the person or model who caused it."""


class BearingsError(Exception):
    """Something could not be done. Commands exit with 1."""


class InputError(BearingsError):
    """A query, path, symbol or setting is wrong, and asking again will not help. Commands exit with 2."""


class NotReadyError(BearingsError):
    """The graph is still being built; the message says how far it is. Commands exit with 3."""
