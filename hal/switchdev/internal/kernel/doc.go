// Package kernel speaks the parts of netlink that vishvananda/netlink lacks: DCB,
// the ETS, RED and TBF qdiscs with their offload flag, filters that remap a
// PCP, devlink's shared buffers, port splitting and trap policers, and ethtool.
//
// It keeps no state and verifies nothing. The kernel skips much of what a device
// cannot do and reports success, so a caller reads back what it wrote.
package kernel
