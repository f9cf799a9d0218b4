"""Using a model: lists and reasons for one person, a table of people or a class."""
