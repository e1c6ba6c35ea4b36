"""A pygame script, which `breakplay.clients.pygame` runs in a process of its own."""
