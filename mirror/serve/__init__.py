"""A copy at the site's own URLs, on loopback."""
