"""Each command as one Python call, which joins a half of breakplay to its reports."""
