"""The instances of one processor type, and the door through which the engine's requests reach them."""

import json
import threading
from collections.abc import Callable
from typing import Any

from headrace._core import Batch, Link
from headrace._host.instance import Instance
from headrace._host.problems import USER_ERRORS, Problem, explain

_HOOKS = {"schedule": "onScheduled", "stop": "onStopped", "settle": "on_commit"}


class Host:
    """The same class serves in a worker process and in the caller's interpreter."""

    def __init__(self, kind: str, load: Callable[[], Any], make: type[Instance] = Instance) -> None:
        self._kind, self._load, self._make = kind, load, make
        self._instances: dict[int, Instance] = {}
        self._serving = threading.local()

    def handle(self, message: str, link: Link, batch: Batch) -> tuple[str, BaseException | None]:
        """The reply, and the exception behind it if it is a refusal."""
        request = json.loads(message)
        try:
            return json.dumps({"ok": self._perform(request, link, batch)}), None
        except Problem as problem:
            return json.dumps({"error": problem.fields()}), problem.__cause__
        except USER_ERRORS as error:
            text = f"{_HOOKS.get(request['call'], 'the processor')} raised {explain(error)}"
            return json.dumps({"error": Problem("invalid", text, "correct the processor's code").fields()}), error

    def current(self) -> Instance | None:
        """The instance that this thread is working for or, on a thread of the processor's own, any."""
        return self._instances.get(getattr(self._serving, "number", -1)) or next(iter(self._instances.values()), None)

    def _perform(self, request: dict[str, Any], link: Link, batch: Batch) -> Any:
        call, number = request["call"], request["instance"]
        if call == "remove":
            self._instances.pop(number, None)
            return None
        instance = self._instances.get(number)
        if instance is None:
            instance = self._make(self._kind, self._load, request["identifier"], link)
            instance = self._instances.setdefault(number, instance)
        self._serving.number = number
        instance.logger._threshold = request["threshold"]
        return (
            instance.trigger(request, batch)
            if call in ("trigger", "run", "invoke")
            else getattr(instance, call)(request)
        )
