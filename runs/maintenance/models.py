from django.db import models

from hyperdrive import rows

# For the statements that claim a job, a sensor or a timer.
PAUSED = "EXISTS (SELECT FROM maintenance_pause WHERE id = 1 AND paused_at IS NOT NULL)"


class Pause(models.Model):
    """Whether all scheduling is paused. There is at most one row; `sensors.maintenance` writes it."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    paused_at = models.DateTimeField(null=True, help_text="While set, no sensor fires and no job starts")
    paused_by = models.TextField()
    reason = models.TextField()
    resumed_at = models.DateTimeField(null=True, help_text="When the last pause ended")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="pause_alone")]

    def __str__(self) -> str:
        return f"All scheduling is paused by {self.paused_by}" + (self.reason and f": {self.reason}")

    @classmethod
    def current(cls) -> "Pause | None":
        return next(iter(rows.select(cls, "id = 1 AND paused_at IS NOT NULL")), None)  # every page asks
