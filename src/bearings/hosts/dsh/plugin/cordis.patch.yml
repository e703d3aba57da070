- insert:
    - id: bearings
      name: dsh-plugin-bearings
