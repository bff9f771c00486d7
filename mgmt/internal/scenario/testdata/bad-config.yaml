ports:
  eth1:
    mtuu: 4000
