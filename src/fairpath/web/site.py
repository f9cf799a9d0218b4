"""Which site a server process runs, and Django's settings for it."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
from django.conf import settings
from pydantic import BaseModel, ConfigDict

from fairpath.errors import InputError
from fairpath.web.branding import Branding
from fairpath.web.languages import numbers
from fairpath.web.languages.offered import offer_languages

MOST_REQUEST_BYTES = 100_000
_HERE = Path(__file__).parent


class Site(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str | None = None
    study: str | None = None  # a study's folder, instead of the student app
    public_url: str | None = None
    translations: Path | None = None  # a folder of the site's own .po files
    branding: Branding = Branding()


def configure(site: Site) -> None:
    if settings.configured:
        return
    public = urlsplit(site.public_url or "http://localhost")
    if public.scheme not in ("http", "https") or not public.netloc:
        raise InputError(
            f"--public-url must look like https://example.edu/majors/, not '{site.public_url}'."
        )
    chosen = _common_settings(site)
    if site.study:
        from fairpath.web.survey.settings import study_settings

        chosen |= study_settings(Path(site.study), chosen, public)
    settings.configure(**chosen)
    django.setup()
    if not site.study:  # every participant must read the same words
        offer_languages(site.translations)
        # Set any earlier, it would fill the gaps in other languages' catalogues.
        settings.LANGUAGE_CODE = site.branding.language


def _common_settings(site: Site) -> dict[str, Any]:
    return {
        "SITE": site,
        "DEBUG": False,
        "SECRET_KEY": secrets.token_urlsafe(),  # the student app signs nothing
        # Links are relative and nothing is mailed, so no decision rests on the host name.
        "ALLOWED_HOSTS": ["*"],
        "ROOT_URLCONF": "fairpath.web.urls",
        "INSTALLED_APPS": ["fairpath.web"],
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.gzip.GZipMiddleware",
            "whitenoise.middleware.WhiteNoiseMiddleware",
            "fairpath.web.privacy.guard",
            "fairpath.web.languages.choosing.speak",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "fairpath.web.links.page_context",
                        "fairpath.web.languages.choosing.language_context",
                        "fairpath.web.student.brand.brand_context",
                    ]
                },
            }
        ],
        "STATIC_URL": "/static/",
        "STATIC_ROOT": _HERE / "static",
        "WHITENOISE_MAX_AGE": 3600,
        "LANGUAGE_CODE": "en",
        "FORMAT_MODULE_PATH": numbers.__name__,
        "TIME_ZONE": "UTC",
        "SECURE_REFERRER_POLICY": "no-referrer",
        "DATA_UPLOAD_MAX_MEMORY_SIZE": MOST_REQUEST_BYTES,
        "DATA_UPLOAD_MAX_NUMBER_FILES": 0,
        # Only faults are logged, and Django names a fault by its path, without the query, where
        # older links hold answers.
        "LOGGING": {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "loggers": {
                name: {"handlers": ["errors"], "propagate": False}
                for name in ("django", "fairpath")
            },
        },
    }
