"""The study database. No table holds a network address."""

import secrets
from datetime import timedelta

from django.db import models

# Someone silent for longer counts as having left, and holds no place under the cap.
LEFT_AFTER = timedelta(hours=1)
_CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # none that look alike


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(12))


def stored_code(typed: str) -> str:
    return "".join(filter(str.isalnum, typed.upper()))


class Study(models.Model):
    """The one row of facts about the study as a whole. Locking it makes admissions take turns."""

    id = models.CharField(primary_key=True, max_length=12)
    is_open = models.BooleanField(default=True)
    # With `recruitment`, the last sound study file.
    latest_version = models.CharField(max_length=12, default="")
    recruitment = models.JSONField(default=dict)
    withdrawn = models.IntegerField(default=0)
    # While the first is the greater, the database's files may hold copies of deleted rows.
    erasures = models.IntegerField(default=0)
    erasures_scrubbed = models.IntegerField(default=0)


class Guess(models.Model):
    """A recent failed login."""

    id = models.BigAutoField(primary_key=True)
    browser = models.CharField(max_length=12)
    known = models.BooleanField()
    made = models.DateTimeField()


class Raffle(models.Model):
    """Locking this one row makes entries take turns. They are kept outside the database."""

    id = models.IntegerField(primary_key=True)


class Spent(models.Model):
    """The keyed hash of a withdrawn run's code or recruiter's id."""

    id = models.CharField(primary_key=True, max_length=64)
    debriefing = models.CharField(max_length=12, default="")  # the version whose text is owed
    arm = models.CharField(max_length=40, default="")  # only if it has a debriefing of its own


class StoredModel(models.Model):
    id = models.CharField(primary_key=True, max_length=12)
    content = models.BinaryField()


class Version(models.Model):
    id = models.CharField(primary_key=True, max_length=12)
    protocol = models.TextField()  # JSON as text: PostgreSQL's own type would reorder choices
    arm_models = models.JSONField()  # arm → StoredModel id
    created = models.DateTimeField()


class Block(models.Model):
    """What is left of one stratum's current block."""

    id = models.TextField(primary_key=True)
    arms = models.JSONField(default=list)


class Participant(models.Model):
    id = models.CharField(primary_key=True, max_length=16)
    withdrawal_code = models.CharField(max_length=16, unique=True)
    version = models.ForeignKey(Version, models.PROTECT)
    pilot = models.BooleanField()
    external_id = models.CharField(max_length=200, null=True)
    link_parameters = models.JSONField(default=dict)
    started = models.DateTimeField()
    last_seen = models.DateTimeField()
    step = models.IntegerField(default=0)  # the first page not yet completed
    finished = models.BooleanField(default=False)
    screened_out = models.BooleanField(default=False)  # such a run is over, but not finished
    # The marks of the browser that may continue the run, and of the one that sent its latest page.
    owner = models.CharField(max_length=64, default="")
    browser = models.CharField(max_length=64, default="")
    claimed = models.DateTimeField(null=True)  # when its code was last entered
    changed_browser = models.BooleanField(default=False)
    drafts = models.JSONField(default=dict)  # page → what was filled in, but not accepted
    order = models.JSONField(default=dict)  # page → question ids, as shown
    answers = models.JSONField(default=dict)
    interests = models.JSONField(default=dict)
    subjects = models.JSONField(default=dict)  # loves, curious, own_words and level
    seconds = models.JSONField(default=dict)  # by page
    arm = models.CharField(max_length=40, default="")
    randomised = models.BooleanField(default=False)
    shown = models.JSONField(default=list)
    ratings = models.JSONField(default=list)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("external_id", "pilot"), name="one_run_for_each_id"),
        )

    @property
    def is_over(self) -> bool:
        return self.finished or self.screened_out

    @property
    def private_code(self) -> str:
        return "-".join(self.withdrawal_code[start : start + 4] for start in (0, 4, 8))
