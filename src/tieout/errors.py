"""The one exception that reaches users without a traceback."""


class TieoutError(Exception):
    """Something a person must put right. The message says what, where and how."""
