from tests.hyperdrive.workspaces.conftest import sibling

__all__ = ["sibling"]
