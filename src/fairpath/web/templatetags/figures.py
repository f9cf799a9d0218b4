from django import template

register = template.Library()


@register.filter
def percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}"


@register.filter
def bar(share: float) -> str:
    """An SVG length, which must not follow the reader's locale."""
    return f"{100 * share:.1f}%"
