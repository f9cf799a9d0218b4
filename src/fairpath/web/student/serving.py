"""The model that this process serves."""

from django.conf import settings

from fairpath.api.advising import load_adviser

adviser = load_adviser(settings.SITE.model)
is_starter = settings.SITE.model in (None, "starter")
