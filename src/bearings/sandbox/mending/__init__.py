"""Undoes what a command did to protected paths, where its backend could not prevent that.

`baseline` notes them before the command, `faults` finds what differs afterwards, and `repair` sets that aside. `watch`
ties the three to a record on disk, which other runs read.
"""
