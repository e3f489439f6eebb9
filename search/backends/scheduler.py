"""Connects to a Dask scheduler, and names the cause if that cannot be done."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...wording.errors import BadInputError, WorkError
from ...wording.quoting import quoted
from ...wording.shell import command_to_install

try:
    import distributed as distributed
except ImportError:
    raise WorkError(f"--cluster needs Dask. To add it: {command_to_install('cluster')}") from None

PATIENCE_SECONDS = 20  # for an answer from the scheduler

_TLS_SETTINGS = {
    "tls_ca_file": "DASK_DISTRIBUTED__COMM__TLS__CA_FILE",
    "tls_client_cert": "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT",
}


def connect(address: str) -> Any:
    """Returns a Dask client, after checking that the scheduler has the same version of Dask."""
    security = _security_for(_scheme_of(address))
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report its faults ourselves
    try:
        with ThreadPoolExecutor(1) as apart:  # this thread may have an event loop, as in Jupyter
            theirs = apart.submit(asyncio.run, _version_at(address, security)).result()
        if theirs != distributed.__version__:
            raise WorkError(
                f"the scheduler at {address} has Dask {theirs}, and this is "
                f"{distributed.__version__}: install the same version everywhere"
            )
        return distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, distributed.comm.core.FatalCommClosedError) as error:
        cause = error.__cause__ or error
        raise WorkError(
            f"no Dask scheduler answers at {address}: {str(cause) or 'timed out'}"
        ) from error


def _scheme_of(address: str) -> str:
    """Checks an address, and returns its scheme, such as "tcp". An empty address is refused, since
    Dask would start a cluster of its own for it."""
    try:
        scheme, location = distributed.comm.parse_address(address)
        host, _ = distributed.comm.parse_host_port(location)
    except (TypeError, ValueError):
        host = ""
    if not host:
        raise BadInputError(
            f"{quoted(address)} is not a scheduler's address, as in tcp://HOST:8786"
        )
    return str(scheme)


def _security_for(scheme: str) -> dict[str, Any]:
    """Returns the security arguments of a connection, from Dask's own settings."""
    security = distributed.Security()
    for setting, variable in _TLS_SETTINGS.items():
        if scheme == "tls" and not getattr(security, setting):
            raise BadInputError(f"tls:// needs certificates: set {variable} (see docs/scaling.md)")
    try:
        return dict(security.get_connection_args("client"))
    except OSError as error:
        raise BadInputError(f"Dask's TLS files cannot be used: {error}") from error


async def _version_at(address: str, security: dict[str, Any]) -> str:
    """Asks for the scheduler's Dask version by bare RPC, since a client can hang if it differs."""
    async with distributed.rpc(address, timeout=PATIENCE_SECONDS, connection_args=security) as rpc:
        versions = await asyncio.wait_for(rpc.versions(packages=[]), 2 * PATIENCE_SECONDS)
    return str(versions["packages"]["distributed"])
