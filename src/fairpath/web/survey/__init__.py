"""A running study: its database, the participants' pages and the researcher's console."""
