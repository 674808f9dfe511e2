"""What jobs of the kind `http` need while they run."""
