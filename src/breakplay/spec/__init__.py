"""A TOML file to a checked `Spec`, and the expression language."""

from breakplay.spec.load import load_spec, spec_from_tables
from breakplay.spec.model import Spec
from breakplay.spec.variables import secrets_of

__all__ = ["Spec", "load_spec", "secrets_of", "spec_from_tables"]
