"""Starting the executor that a master names."""

import os
import site
import sys
import sysconfig

from lineal.context.settings import Cluster, Settings
from lineal.executor.pool import LocalPool
from lineal.executor.scratch import Scratch
from lineal.extras import require_extra
from lineal.masters import client_of
from lineal.resources import zone_name
from lineal.scheduler.backend import Executor


def start_executor(settings: Settings) -> tuple[Executor, str]:
    """Also gives the driver's scratch directory, which the executor removes when it closes."""
    if settings.cluster:
        require_extra("cluster")
    scratch = Scratch(settings.local_directory)
    settings = settings._replace(worker=settings.worker._replace(scratch=scratch.path))
    if settings.cluster:
        return _on_cluster(settings, settings.cluster, scratch), scratch.path
    return LocalPool(settings.worker, scratch, settings.variables, settings.fork), scratch.path


def _on_cluster(settings: Settings, cluster: Cluster, scratch: Scratch) -> Executor:
    from lineal.executor.cluster.build import build
    from lineal.executor.cluster.executor import ClusterExecutor
    from lineal.executor.cluster.messages import Program

    standard = sysconfig.get_path("stdlib")
    libraries = [x for x in sys.path if str(x).startswith(standard)]
    program = Program(
        f"lineal-0{os.urandom(6).hex()}",
        build(),
        settings.worker,
        # A datetime without a zone has to mean the same moment on every machine.
        ({"TZ": zone} if (zone := zone_name()) else {}) | settings.variables,
        settings.fork,
        settings.local_directory,
        cluster.timeout,
        cluster.bytes_in_flight,
        [*libraries, *site.getsitepackages(), site.getusersitepackages()],
    )
    return ClusterExecutor(cluster.master, client_of(cluster.master), program, scratch)
