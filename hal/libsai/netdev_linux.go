package libsai

import (
	"encoding/binary"
	"fmt"
	"os"
	"syscall"

	"github.com/vishvananda/netlink"

	"github.com/weir-nos/weir/internal/wire"
)

// openNetdev brings up an interface that the library has made, and opens a packet socket for LLDP on it.
func openNetdev(name string) (dev netdev, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("open the netdev %s: %w", name, err)
		}
	}()
	link, err := netlink.LinkByName(name)
	if err != nil {
		return nil, err
	}
	if err := netlink.LinkSetUp(link); err != nil {
		return nil, err
	}
	// With protocol 0 it hears nothing until it is bound.
	fd, err := syscall.Socket(syscall.AF_PACKET, syscall.SOCK_RAW|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	protocol := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, uint16(wire.TypeLLDP)))
	if err := syscall.Bind(fd, &syscall.SockaddrLinklayer{Protocol: protocol, Ifindex: link.Attrs().Index}); err != nil {
		_ = syscall.Close(fd) // the first error says more
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
