"""The one exception that stands for a user's mistake."""


class UserError(ValueError):
    """Bad input or settings.

    The message names the file, the row or column, the cause and the remedy. It never quotes
    note text or an identifier. The command line prints it alone and exits with code 2.
    """
