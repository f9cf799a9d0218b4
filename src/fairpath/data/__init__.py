"""Reading and writing tables, and the people described in them."""
