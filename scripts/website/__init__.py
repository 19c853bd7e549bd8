"""The parts of build_site.py."""


class SiteError(Exception):
    """A fault in the site's sources, worded for their author."""
