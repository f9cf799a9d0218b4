"""Charts, terminal tables and one-file HTML reports."""
