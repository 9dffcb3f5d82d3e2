"""What the operating system does for us: other processes, syncing and locked files."""
