from functools import lru_cache

from django import template
from lucide.templatetags.lucide import lucide

register = template.Library()
# Each call would copy and serialise the icon's XML, and a page has dozens.
register.simple_tag(lru_cache(maxsize=512)(lucide))
