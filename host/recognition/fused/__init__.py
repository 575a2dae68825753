"""The default method: align to a mean ear, describe, match elastically, and score against a cohort."""

from auricle.host.recognition.fused.matcher import Fused

__all__ = ["Fused"]
