"""`label` in a process of its own, to which something bad happens."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

from speechmani.cli import _console, main


def run_label(corpus, out, cache, **mishap):
    """Run the command; give its exit code and what it wrote to stderr."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["speechmani.cli", "speechmani.jobs._label", "librosa.feature.spectral", "faiss"]
    )
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(corpus, out, cache, writer), kwargs=mishap)
    process.start()
    writer.close()
    with reader, _text(reader, "r") as stream:
        stderr = stream.read()
    process.join()
    return process.exitcode, stderr


def _text(pipe, mode):
    return os.fdopen(pipe.fileno(), mode, encoding="utf-8", closefd=False)


def _child(corpus, out, cache, stderr, during=None, send=None, largest_file=None, fatal=False):
    import resource

    def interrupt(_, items, description, total):
        for item in items:
            yield item
            if description == during:
                os.kill(os.getpid(), send)

    _console._log = interrupt
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if largest_file:
        # Past this size a write fails, as on a full disk, or with `fatal` ends the process there.
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
    os.environ["SPEECHMANI_CACHE"] = str(cache)
    sys.argv = ["speechmani", "label", str(corpus), str(out), "--features", "mfcc"]
    with Path(os.devnull).open("w") as sys.stdout, _text(stderr, "w") as sys.stderr:
        main()
