"""What templates need to show a major: its figures, their sources, and links."""

from django import template
from django.template import Context
from django.utils.html import format_html
from django.utils.translation import gettext

from fairpath.advice.starter import outlook
from fairpath.advice.starter.colleges import COLLEGES_SOURCE

register = template.Library()

_SOURCES = {
    "graduates": outlook.GRADUATES_SOURCE,
    "degrees": outlook.DEGREES_SOURCE,
    "pay": outlook.PAY_SOURCE,
    "growth": outlook.GROWTH_SOURCE,
    "colleges": COLLEGES_SOURCE,
}


@register.simple_tag
def source(figures: str) -> str:
    found = _SOURCES[figures]
    return f"{found.name}, {found.year}"


@register.filter
def level_name(level: outlook.Level) -> str:
    return gettext(outlook.LEVEL_NAMES[level])


@register.simple_tag(takes_context=True)
def to(context: Context, page: str) -> str:
    """The attributes of a link within the app. The script adds the student's code to it."""
    address = f"{context['root']}{context['folder']}{page}"
    return format_html('href="{}" data-to="{}"', address, page)


@register.filter
def slot(name: str) -> str:
    """A place in a sentence for the script to fill."""
    return format_html('<span data-fill="{}"></span>', name)
