//go:build linux

package kernel

import (
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/sai/units"
)

// MaxMTU returns the largest MTU that a device takes, or 0 if it does not say.
func (c *Conn) MaxMTU(device int) (units.Bytes, error) {
	replies, err := c.peer(Request{unix.NETLINK_ROUTE, unix.RTM_GETLINK, 0, pack(unix.IfInfomsg{Index: int32(device)})})
	if err != nil {
		return 0, err
	}
	if len(replies) == 0 || len(replies[0]) < unix.SizeofIfInfomsg {
		return 0, errNoReply
	}
	return units.Bytes(field[uint32](attrs(replies[0][unix.SizeofIfInfomsg:]), unix.IFLA_MAX_MTU)), nil
}
