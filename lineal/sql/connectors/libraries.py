"""What the libraries of the table formats need to be told of a store."""

import importlib
import os
from collections.abc import Mapping
from typing import NamedTuple

from lineal.io.options import Options
from lineal.io.paths import absolute, scheme_of
from lineal.io.stores import Store, Stores
from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException
from lineal.sql.saving import spark_errors

_S3_SETTINGS = {
    "access.key": "aws_access_key_id",
    "secret.key": "aws_secret_access_key",
    "session.token": "aws_session_token",
    "endpoint": "aws_endpoint_url",
    "endpoint.region": "aws_region",
}


class Place(NamedTuple):
    """A table's directory, as lineal spells it and as the libraries do."""

    path: str
    stores: Stores
    uri: str
    storage_options: dict[str, str]

    @property
    def store(self) -> Store:
        return self.stores.at(self.path)


def place_of(file_format: str, options: Mapping[str, str], conf: Mapping[str, str]) -> Place:
    if not (given := Options(options).text("path")):
        raise IllegalArgumentException(f"A {file_format} table needs one path: its directory")
    stores = Stores(conf.items())
    with spark_errors():
        path = absolute(given, stores.default)
    if not (scheme := scheme_of(path)):
        return Place(path, stores, path, {})
    if scheme not in ("s3", "s3a", "s3n"):
        raise UnsupportedOperationException(
            f"A {file_format} table on {scheme}:// is not supported. Use a local path or s3a://"
        )
    return Place(path, stores, "s3" + path[len(scheme) :], _s3_options(path.split("/")[2], conf))


def _s3_options(bucket: str, conf: Mapping[str, str]) -> dict[str, str]:
    def setting(name: str) -> str:
        prefix = "spark.hadoop.fs.s3a"
        return conf.get(f"{prefix}.bucket.{bucket}.{name}", conf.get(f"{prefix}.{name}", ""))

    if setting("assumed.role.arn"):
        raise UnsupportedOperationException("fs.s3a.assumed.role.arn is not supported for a table")
    options = {new: value for name, new in _S3_SETTINGS.items() if (value := setting(name))}
    if "Anonymous" in setting("aws.credentials.provider") and not setting("access.key"):
        options["aws_skip_signature"] = "true"
    given = setting("endpoint"), *map(os.environ.get, ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"))
    if endpoint := next(filter(None, given), None):
        scheme = "http" if setting("connection.ssl.enabled").lower() == "false" else "https"
        options["aws_endpoint_url"] = endpoint if scheme_of(endpoint) else f"{scheme}://{endpoint}"
        options["aws_allow_http"] = str(options["aws_endpoint_url"].startswith("http:")).lower()
        options.setdefault("aws_region", "us-east-1")
    elif "aws_region" not in options:
        options["aws_region"] = importlib.import_module("pyarrow.fs").resolve_s3_region(bucket)
    return options
