- insert:
    - id: bearings-plugin
      name: dsh-plugin-bearings
