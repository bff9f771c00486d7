# A native switch config: every ECN-capable frame is marked once 200 KB are queued.
wred:
  step: {min: 200KB, max: 200KB, ecn: true}
ports:
  all:
    queues:
      0: {wred: step}
