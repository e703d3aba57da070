"""The page of `bearings ui`, and the JSON API on loopback that it is built on."""
