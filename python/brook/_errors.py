class Error(Exception):
    """A failure of brcc, of the runtime or of a device."""


class CompileError(Error):
    """The source has mistakes. The message is brcc's diagnostics."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of the Python frames, which say nothing of the source.
        return str(self).splitlines()


class ShapeError(Error, ValueError):
    """The shapes of the arguments do not fit together."""


class CompileWarning(UserWarning):
    """brcc's warnings about a source that it accepts."""
