"""What has been reviewed for sharing, and the copies that protect private notes from a pull."""
