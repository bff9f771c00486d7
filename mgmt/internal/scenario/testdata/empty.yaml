# A config with nothing in it.
