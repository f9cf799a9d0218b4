"""The Django sites: the student app with its JSON API, and a study with its console."""
