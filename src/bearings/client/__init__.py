"""The thin end of the daemon's socket."""
