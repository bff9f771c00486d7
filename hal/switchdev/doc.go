// Package switchdev is the driver for what Linux drives itself: NVIDIA Spectrum
// switches under mlxsw, and NICs with DCB. It programs them through netlink.
//
// It touches only the interfaces in [sai.Options.Ports], their chip's buffer
// pools and LLDP policer, and the bridge, VLAN devices, addresses, neighbours and
// routes that it creates. It reads every write back. A network namespace has room
// for one such driver.
//
// The one setting is "software-qdiscs". If it is "true", a qdisc or filter that the device
// does not offload may run in the kernel; otherwise it is an error.
package switchdev
