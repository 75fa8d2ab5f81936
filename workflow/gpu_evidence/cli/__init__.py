"""The `gpu-evidence` command: one file per subcommand."""
