"""Settings, from `.pi-memlint.toml` or `[tool.pi-memlint]`."""
