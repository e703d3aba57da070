"""The daemon's process, as `client.launch` starts it: with the lock and the listening socket already open."""

import sys

from bearings.daemon.lifecycle import run

if __name__ == "__main__":
    run(sys.argv[1])
