"""A `distributed.Client` as a master. Settings are text, so its address stands for it."""

from typing import Any

_clients: dict[str, Any] = {}


def master_text(master: Any) -> str:
    if not any(kind.__module__ == "distributed.client" for kind in type(master).__mro__):
        return str(master)
    if master.status != "running" or master.asynchronous:
        raise ValueError("the Dask client must be running, and must not be asynchronous")
    for text in [text for text in _clients if not client_of(text)]:
        del _clients[text]
    text = f"dask+{master.scheduler.address}".replace("dask+tcp:", "dask:")
    _clients[text] = master
    return text


def client_of(master: str) -> Any:
    """The running client that the program gave for this address, if any."""
    client = _clients.get(master)
    return client if client and client.status == "running" else None
