// Command weir is switch firmware for lossless Ethernet, and the tools around it.
package main

import (
	"os"

	"github.com/weir-nos/weir/mgmt/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
