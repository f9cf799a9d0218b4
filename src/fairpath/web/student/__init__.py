"""The student app. It has no database and sets no cookie: answers travel in the page address."""
