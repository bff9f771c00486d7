base: generic
name: small
ports: 4
max-speed: 25G
