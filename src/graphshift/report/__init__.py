"""From a finished run to one HTML page."""
