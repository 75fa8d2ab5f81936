"""The formats of the evidence, and reading and writing them."""
