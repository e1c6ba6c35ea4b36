"""The reports of the ghost bench and of a tuning."""

from breakplay.report.ghosts.folder import claim_folder, write_ghost_result, write_tuning

__all__ = ["claim_folder", "write_ghost_result", "write_tuning"]
