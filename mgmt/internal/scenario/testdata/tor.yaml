hostname: from-file
ports:
  eth1..4: {mtu: 4000, cable: 10m}
