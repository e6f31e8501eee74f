"""Run `editwright`, and SIGKILL it right after the Nth call of a function: kill_at.py MODULE:NAME N ARGS..."""

import itertools
import os
import pkgutil
import signal
import sys

from editwright.cli import main

target, count, *arguments = sys.argv[1:]
module, _, path = target.partition(":")
*owners, name = path.split(".")
owner = pkgutil.resolve_name(f"{module}:{'.'.join(owners)}" if owners else module)
original, calls = getattr(owner, name), itertools.count(1)


def fatal(*args, **kwargs):
    result = original(*args, **kwargs)
    if next(calls) == int(count):
        os.kill(os.getpid(), signal.SIGKILL)
    return result


setattr(owner, name, fatal)
sys.argv = ["editwright", *arguments]
main()
