"""A Godot project, driven by the scripts in `breakplay/clients`."""
