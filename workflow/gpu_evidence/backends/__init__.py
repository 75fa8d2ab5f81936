"""Where a program is played. `table.py` lists the backends; nothing here judges."""
