"""Sparing the tests costs that check nothing, and that add up over thousands of commands in one process."""

import atexit
import compileall
import functools
import gc
import os
import sqlite3
import ssl

import typer.main

from editwright.core.retrying import backoff


def share_cores():
    """Idle threads of BLAS and OpenMP spin, on the core that the other worker needs.

    This reaches the workers and the commands that tests start, since they load their libraries later.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def collect_garbage_less_often():
    """A full collection visits every object of every library that any test has loaded, and so does the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def keep_what_is_loaded():
    """The modules that the test files import stay to the end, so no collection need visit them."""
    gc.freeze()


def shorten_first_backoff(monkeypatch):
    """A scripted endpoint needs no time to recover. Later waits, and those that it asks for, keep their length."""
    monkeypatch.setattr(
        "editwright.core.models.endpoint.backoff", lambda attempt: backoff(attempt) if attempt else 0.02
    )


def compile_package(checkout):
    """Installing a wheel does this. Under PYTHONDONTWRITEBYTECODE, each process would compile a checkout afresh."""
    compileall.compile_dir(checkout, maxlevels=0, quiet=2)
    for marker in checkout.glob("*/__init__.py"):
        compileall.compile_dir(marker.parent, quiet=2)


def build_once(monkeypatch):
    """Typer builds every command for each call, and each HTTP client reads every trusted certificate."""
    monkeypatch.setattr(typer.main, "get_command", functools.cache(typer.main.get_command))
    monkeypatch.setattr(ssl, "create_default_context", functools.cache(ssl.create_default_context))


def skip_waiting_for_the_disk(monkeypatch):
    """Only a power cut shows whether a commit or a file reached the disk. Commands run as processes still wait."""
    connect = sqlite3.connect

    def connect_without_syncing(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_without_syncing)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
