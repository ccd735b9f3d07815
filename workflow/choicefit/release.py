"""The number of this release. CHANGELOG.md says what it changed."""

__version__ = "0.7"
