"""The ways in which running a shader ends without a result."""


class CannotRun(Exception):
    """The driver, or the verifier, lacks something that the shader needs."""


class Rejected(Exception):
    """The target's compiler or driver does not accept the code, or crashed or hung on it."""


class NoDriver(OSError):
    """A runtime is not installed, so no shader can be checked on it."""


class Misread(Exception):
    """The driver finds something in a source that the front end has lost or changed."""
