"""The TLS settings of drivers that use Python's own `ssl`."""

import ssl
from enum import Enum, auto
from typing import NamedTuple


class Check(Enum):
    NOTHING = auto()
    CERTIFICATE = auto()
    NAME = auto()  # and the certificate


class Tls(NamedTuple):
    check: Check
    authority: str = ""  # a PEM file, in place of the system's
    certificate: str = ""
    key: str = ""

    def context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.authority or None)
        context.check_hostname = self.check is Check.NAME
        if self.check is Check.NOTHING:
            context.verify_mode = ssl.CERT_NONE
        if self.certificate:
            context.load_cert_chain(self.certificate, self.key or None)
        return context
