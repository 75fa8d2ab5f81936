"""The evidence folder: its formats, and publishing, importing and verifying it."""
