"""A release's record in the cluster, kept as Helm keeps it, so that `helm list` and `helm get` can read it."""

import base64
import gzip
import json
from dataclasses import dataclass, field

from ..values import Properties
from .api import Api, Kind

_SECRETS = Kind("v1", "secrets", namespaced=True)


@dataclass
class Record:
    name: str
    namespace: str
    revision: int
    chart: Properties
    """Its name, version and appVersion."""
    values: Properties
    objects: list[Properties] = field(default_factory=list)
    status: str = "deployed"

    @classmethod
    def find(cls, api: Api, namespace: str, name: str) -> "Record | None":
        stored = api.request("GET", _SECRETS.path(namespace), labelSelector=f"owner=helm,name={name}")["items"]
        if not stored:
            return None
        latest = max(stored, key=lambda secret: int(secret["metadata"]["labels"]["version"]))
        release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(latest["data"]["release"]))))
        objects = [json.loads(line) for line in release["manifest"].split("\n") if line.startswith("{")]
        chart, status = release["chart"]["metadata"], release["info"]["status"]
        return cls(name, namespace, release["version"], chart, release["config"], objects, status)

    def _secret_name(self, revision: int) -> str:
        return f"sh.helm.release.v1.{self.name}.v{revision}"

    def _path(self, revision: int) -> str:
        return _SECRETS.path(self.namespace, self._secret_name(revision))

    def save(self, api: Api) -> None:
        """Only the latest revision is kept."""
        release = {
            "name": self.name,
            "namespace": self.namespace,
            "version": self.revision,
            "info": {"status": self.status},
            "chart": {"metadata": self.chart},
            "config": self.values,
            "manifest": "".join(f"---\n{json.dumps(body)}\n" for body in self.objects),
        }
        labels = {"owner": "helm", "name": self.name, "status": self.status, "version": str(self.revision)}
        content = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(release).encode()))).decode()
        secret = {"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "data": {"release": content}}
        metadata = {"name": self._secret_name(self.revision), "labels": labels}
        api.apply(self._path(self.revision), secret | {"metadata": metadata}, "helm")
        if self.revision > 1:
            api.find(self._path(self.revision - 1), "DELETE")

    def delete(self, api: Api) -> None:
        api.find(self._path(self.revision), "DELETE")
