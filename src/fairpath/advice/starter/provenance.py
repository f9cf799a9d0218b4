"""What the starter's file says of itself.

It stands here so that the pages' translations include it.
"""

from fairpath.advice.provenance import Provenance
from fairpath.translatable import gettext_noop as _

STARTER_PROVENANCE = Provenance(
    name="starter",
    data=(
        _(
            "It learned from about 44,000 people who took an online interest test in 2015–18 "
            "and named their major."
        ),
        _(
            "A language model linked each major to subjects and activities, listed the words for "
            "each subject, and merged people's spellings of majors."
        ),
    ),
    credit=(
        _(
            "The answers come from the Holland Code test of the Open-Source Psychometrics "
            "Project, by way of qacData, iDecide-AI and psychbootcamp."
        ),
        _("How often women and men like each subject comes partly from the Young People Survey."),
    ),
    limits=(
        _(
            "We put the test's activities in our own words. "
            "Our wording has not been validated against the original."
        ),
        _("The links from subjects to majors have not been tested against real students' majors."),
        _(
            "The 48 activities leave a lot out: there is none about law, politics, history, "
            "languages or cooking."
        ),
        _("The test takers were adult volunteers on the web. Most had already chosen their major."),
    ),
    balance=(
        _(
            "Its lists were balanced from the answers of about 16,000 test takers "
            "who gave their gender."
        ),
        _(
            "Your best fits follow your interests alone, "
            "so first places differ between women and men."
        ),
        _("The lists are balanced between women and men, and not by race or anything else."),
    ),
)
