package lldp

import (
	"cmp"
	"net/netip"
	"strconv"

	"github.com/weir-nos/weir/sai/units"
)

// ID is a Chassis ID or a Port ID. The two number their subtypes differently.
type ID struct {
	Subtype uint8
	Value   string // 1 to 255 bytes, not necessarily text
}

// Subtypes of LldpV2ChassisIdSubtype and LldpV2PortIdSubtype.
const (
	chassisMAC     = 4
	chassisNetwork = 5
	portMAC        = 3
	portNetwork    = 4
	portName       = 5
)

// ChassisMAC returns the Chassis ID that names a system by a MAC address.
func ChassisMAC(mac units.MAC) ID { return ID{chassisMAC, string(mac[:])} }

// PortName returns the Port ID that names a port by its interface name.
func PortName(name string) ID { return ID{portName, name} }

// PortMAC returns the Port ID that names a port by its MAC address.
func PortMAC(mac units.MAC) ID { return ID{portMAC, string(mac[:])} }

// String spells a MAC or IP address in the usual way, and anything else as text
// with Go's escapes for all that does not print, so it is safe for terminals
// and logs. An ID does not know whether it names a chassis or a port, so a
// value counts as an address if it has the subtype and shape of one for either.
func (id ID) String() string {
	switch {
	case (id.Subtype == chassisMAC || id.Subtype == portMAC) && len(id.Value) == len(units.MAC{}):
		return units.MAC([]byte(id.Value)).String()
	case (id.Subtype == chassisNetwork || id.Subtype == portNetwork) && id.Value != "":
		if ip, ok := ipAddress(id.Value[0], []byte(id.Value[1:])); ok {
			return ip.String()
		}
	}
	quoted := strconv.Quote(id.Value)
	return quoted[1 : len(quoted)-1]
}

// compare orders id against the body of an ID TLV, which is its subtype and
// then its value. It does not allocate.
func (id ID) compare(body []byte) int {
	switch {
	case id.Subtype != body[0]:
		return cmp.Compare(id.Subtype, body[0])
	case id.Value == string(body[1:]):
		return 0
	case id.Value < string(body[1:]):
		return -1
	}
	return 1
}

// ipAddress reads an address of one of IANA's address families, if it is IP.
func ipAddress(family uint8, address []byte) (netip.Addr, bool) {
	const ipv4, ipv6 = 1, 2
	if family == ipv4 && len(address) == 4 || family == ipv6 && len(address) == 16 {
		return netip.AddrFromSlice(address)
	}
	return netip.Addr{}, false
}
