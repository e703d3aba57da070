"""A server that the user declared: pulled if it allows that, else made to publish for a freshly opened document."""

import contextlib

from bearings.diagnostics.drivers import wire
from bearings.diagnostics.drivers.base import Driver, Findings
from bearings.diagnostics.failures import RequestError
from bearings.diagnostics.protocol import METHOD_NOT_FOUND
from bearings.diagnostics.records import Diagnostic


class GenericDriver(Driver):
    sees_unsaved_imports = False
    follows_pulled_in = False
    _pushes = False

    def diagnose(self, texts: dict[str, str]) -> Findings:
        if not self._pushes:
            try:
                return super().diagnose(texts)
            except RequestError as error:
                if error.code != METHOD_NOT_FOUND:
                    raise
                self._pushes = True
        return {path: self._published_for(path, text) for path, text in texts.items()}

    def notes(self, path: str, found: list[Diagnostic]) -> list[str]:
        if not self._pushes:
            return []
        return [f"{self.server.name} cannot say when it has finished; this is its first report on the current text."]

    def _published_for(self, path: str, text: str) -> list[Diagnostic]:
        self.hide(path)
        # Closing makes servers publish an empty list. Any reply, even a refusal, comes after that.
        with contextlib.suppress(RequestError):
            self.connection.request("$/bearings/barrier", {})
        self.published.pop(path, None)
        self.show(path, text)
        fitting = (None, self.documents[path].version)
        self.connection.wait_until(lambda: self.published.get(path, (0,))[0] in fitting)
        return wire.diagnostics(path, text, self.published[path][1], self.server.name)
