"""Asking every machine how some paths look to it."""

import itertools
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from queue import Empty, SimpleQueue

from lineal.executor.cluster import messages as m
from lineal.io.visibility import Look

# A machine that is slower, like one that joins later, fails the first task that needs the path.
_SECONDS_TO_ANSWER = 3


class Prober:
    def __init__(self, send: Callable[[object], None], hosts: Collection[str]) -> None:
        self._send, self._hosts = send, hosts
        self._numbers = itertools.count()
        self._answers: dict[int, SimpleQueue[tuple[str, list[Look]]]] = {}

    def survey(self, paths: list[str]) -> dict[str, list[Look]]:
        number, silent, found = next(self._numbers), set(self._hosts), {}
        answers = self._answers[number] = SimpleQueue()
        self._send(m.To(None, m.Probe(number, paths)))
        deadline = time.monotonic() + _SECONDS_TO_ANSWER
        with suppress(Empty):
            while silent:
                host, looks = answers.get(timeout=max(deadline - time.monotonic(), 0))
                silent.discard(host)
                found[m.address_of(host)] = looks
        del self._answers[number]
        return found

    def hear(self, host: str, probed: m.Probed) -> None:
        if answers := self._answers.get(probed.number):
            answers.put((host, probed.looks))
