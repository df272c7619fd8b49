"""The guard: what runs inside Pi and Claude Code, at the moment memory is written or read."""
