base: generic
ports: 4
cell: 1B
