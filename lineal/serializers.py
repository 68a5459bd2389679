"""The serializers that a program may pass to `SparkContext`.

In PySpark the choice trades speed for the range of types that can be sent. lineal accepts it
and always uses its own pickler, which carries all that these do.
"""

import marshal
import pickle
from typing import Any


class CPickleSerializer:
    def dumps(self, obj: Any) -> bytes:
        import cloudpickle

        return bytes(cloudpickle.dumps(obj))

    def loads(self, obj: bytes) -> Any:
        return pickle.loads(obj)


class MarshalSerializer:
    def dumps(self, obj: Any) -> bytes:
        return marshal.dumps(obj)

    def loads(self, obj: bytes) -> Any:
        return marshal.loads(obj)


PickleSerializer = CloudPickleSerializer = CPickleSerializer
