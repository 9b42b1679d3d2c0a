"""One provider's settings, and its way to the cluster, which is opened only when a call needs it."""

import threading
from functools import cached_property

from ..server import Engine
from ..values import Properties
from .api import Api
from .definitions import Definitions
from .kubeconfig import Context


class Connection:
    def __init__(self, settings: Properties, engine: Engine) -> None:
        self._settings = settings
        self.engine = engine
        self._opened: tuple[Api, Definitions] | None = None
        self._lock = threading.Lock()

    def is_on(self, setting: str) -> bool:
        return self._settings.get(setting) in (True, "true")

    @cached_property
    def context(self) -> Context:
        return Context.from_settings(self._settings)

    def _open(self) -> tuple[Api, Definitions]:
        with self._lock:
            if self._opened is None:
                api = Api(self.context)
                self._opened = api, Definitions(api, self.engine)
            return self._opened

    @property
    def api(self) -> Api:
        return self._open()[0]

    @property
    def definitions(self) -> Definitions:
        return self._open()[1]
