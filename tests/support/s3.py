"""moto's S3 on loopback, which other processes can reach too."""

from uuid import uuid4

from hyperdrive.connectors import kinds


class Bucket:
    """A new and empty one."""

    def __init__(self, endpoint):
        self.name, self.endpoint = uuid4().hex, endpoint
        self.settings = {"kind": "s3", "endpoint": endpoint, "access_key": "test", "secret_key": "test"}
        self.connector = kinds.parse(self.settings)
        self.connector.shared_client().create_bucket(Bucket=self.name)

    def put(self, key, content=b""):
        self.connector.shared_client().put_object(Bucket=self.name, Key=key, Body=content)
