"""Everything that nowthen raises on purpose."""


class NowthenError(Exception):
    """The base of every error. Its message says what happened and what to do."""


class InputError(NowthenError, ValueError):
    """An argument or a file cannot be used. Nothing was changed."""


class NotFoundError(NowthenError, LookupError):
    """The brain holds nothing under that id or key."""


class StoreError(NowthenError):
    """The store cannot be opened, read or written."""


class ModelError(NowthenError):
    """A local model cannot be loaded, or a remote one gave no usable answer."""
