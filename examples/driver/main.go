// Command driver is an example of a vendor's driver for Weir: a plugin for the
// Acme A4, a made-up four-port bridge with PFC, ECN and weighted queues.
// docs/plugins.md walks through it.
package main

import "github.com/weir-nos/weir/hal/plugin"

func main() { plugin.Serve(open) }
