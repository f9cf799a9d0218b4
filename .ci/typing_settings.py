"""Just enough Django settings for mypy's plugin and for `makemigrations`."""

from pathlib import Path

from fairpath.web.site import Site

INSTALLED_APPS = ["fairpath.web.survey"]
SITE = Site()
STUDY_FOLDER = Path()
STUDY_ID = ""
