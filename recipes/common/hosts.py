"""Several hosts on one Linux machine: network namespaces that are joined by a bridge.

They reach each other and nothing else, and the machine's own network is not touched.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Host:
    namespace: str
    address: str

    @contextmanager
    def running(self, *arguments: object, **options: Any) -> Iterator[subprocess.Popen]:
        """Run a Python module here. It is killed at the end of the block."""
        command = ["ip", "netns", "exec", self.namespace, sys.executable, "-m", *arguments]
        with subprocess.Popen(list(map(str, command)), **options) as process:
            try:
                yield process
            finally:
                process.kill()


def can_make_hosts() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0 and bool(shutil.which("ip"))


@contextmanager
def hosts(count: int) -> Iterator[list[Host]]:
    made = [Host(f"speechmani-{os.getpid()}-{n}", f"192.0.2.{n + 1}") for n in range(count)]
    head, *others = made
    with ExitStack() as stack:
        for host in made:
            _ip(f"netns add {host.namespace}")
            stack.callback(_ip, f"netns delete {host.namespace}")
            _ip(f"-n {host.namespace} link set lo up")
        _ip(f"-n {head.namespace} link add eth0 type bridge")
        for number, host in enumerate(others):
            peer = f"peer name eth0 netns {host.namespace}"
            _ip(f"-n {head.namespace} link add port{number} type veth {peer}")
            _ip(f"-n {head.namespace} link set port{number} master eth0 up")
        for host in made:
            _ip(f"-n {host.namespace} address add {host.address}/24 dev eth0")
            _ip(f"-n {host.namespace} link set eth0 up")
        yield made


def _ip(arguments: str) -> None:
    subprocess.run(["ip", *arguments.split()], check=True)
