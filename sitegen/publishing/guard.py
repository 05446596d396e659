"""Where the plugin still finds the guard."""

from sitegen.store.guard import refuse_wiping_deploy

__all__ = ["refuse_wiping_deploy"]
