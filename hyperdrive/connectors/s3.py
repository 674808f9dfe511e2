import threading
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hyperdrive.connectors.base import PATIENCE, Connector, Credential, WebAddress, Word

_making_client = threading.Lock()  # or the looks of many sensors would each make the same one


class S3(Connector):
    label = "S3"

    kind: Literal["s3"] = "s3"
    bucket: Word = Field("", description="Empty: the test lists the buckets")
    endpoint: WebAddress | None = Field(None, description="Empty: AWS")
    region: Word = Field("us-east-1", pattern=r"^[a-z0-9-]+$")
    access_key: Word = ""
    secret_key: Credential = ""
    machine_identity: bool = Field(False, description="Use the machine's own AWS role in place of keys")

    @model_validator(mode="after")
    def _say_who(self) -> Self:
        if not (bool(self.access_key) == bool(self.secret_key) != self.machine_identity):
            raise ValueError("give access_key and secret_key, or set machine_identity")
        return self

    def target(self) -> str:
        return f"s3://{self.bucket} at {self.endpoint or self.region}"

    def host_use(self) -> str | None:
        return "the machine's AWS identity" if self.machine_identity else None

    def load_client(self) -> Any:
        return aws_client("s3", self.endpoint, self.region, self.access_key, self.secret_key)

    def shared_client(self) -> Any:
        with _making_client:
            return _client(self)

    def probe(self) -> str:
        client = self.load_client()
        if not self.bucket:
            return f"Connected. Buckets: {len(client.list_buckets()['Buckets'])}."
        client.list_objects_v2(Bucket=self.bucket, MaxKeys=1)
        return f"The bucket {self.bucket} can be listed."


def aws_client(service: str, endpoint: str | None, region: str, access_key: str, secret_key: str) -> Any:
    """It repeats no request, since an EMR step that was added twice would run twice."""
    import boto3
    from botocore.config import Config

    # Threads may share a client, but not the session that makes it.
    return boto3.Session().client(
        service,
        endpoint_url=endpoint,
        region_name=region,
        aws_access_key_id=access_key or None,
        aws_secret_access_key=secret_key.strip() or None,
        config=Config(connect_timeout=PATIENCE, read_timeout=PATIENCE, retries={"total_max_attempts": 1}),
    )


_client = lru_cache(maxsize=32)(S3.load_client)
