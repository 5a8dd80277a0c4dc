"""Calling other libraries' estimators, whose OpenMP threads do not survive a fork."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any

import sklearn


def on_new_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, safe in a forked process.

    OpenMP keeps a team of threads for each thread that calls it. After a fork it waits for ever for the
    team that the parent had, but a new thread gets a new team.
    """
    outcome: Future[Any] = Future()
    settings = sklearn.get_config()  # each thread has its own

    def run() -> None:
        try:
            with sklearn.config_context(**settings):
                outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome.result()
