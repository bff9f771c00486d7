package network

import (
	"bytes"
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// managementName is what the management port is called.
const managementName = "eth0"

// nic is an Ethernet interface that has a device behind it.
type nic struct {
	name   string
	mac    net.HardwareAddr
	device string // its path in sysfs, which spells out the bus address
	number int    // among the device's ports
	label  string // phys_port_name
}

// byBus is an order that does not depend on which driver was quicker. USB comes
// last, so that a dongle or a BMC's link does not displace the machine's own NICs.
func byBus(a, b nic) int {
	return cmp.Or(
		cmp.Compare(min(strings.Count(a.device, "/usb"), 1), min(strings.Count(b.device, "/usb"), 1)),
		cmp.Compare(a.device, b.device),
		cmp.Compare(a.number, b.number),
		cmp.Compare(len(a.label), len(b.label)), cmp.Compare(a.label, b.label), // p2 before p10
		bytes.Compare(a.mac, b.mac),
	)
}

// is reports whether the setting management.port means this NIC.
func (n nic) is(port string) bool {
	mac, err := net.ParseMAC(port)
	return n.name == port || err == nil && bytes.Equal(mac, n.mac)
}

// naming is a NIC's name, and the one that it is to have.
type naming struct{ from, to string }

// plan names every NIC: the management port first, if there is one, and then
// the rest in bus order. It avoids the names of the virtual interfaces.
func plan(nics []nic, virtual []string, port string) (names []naming, err error) {
	nics = slices.SortedFunc(slices.Values(nics), byBus)
	chosen := slices.IndexFunc(nics, func(n nic) bool { return port == "" && n.label == "" || n.is(port) })
	if port == "" && len(nics) > 0 {
		chosen = max(chosen, 0)
	}
	if chosen >= 0 {
		names = append(names, naming{nics[chosen].name, managementName})
		nics = slices.Delete(nics, chosen, chosen+1)
	}

	taken := map[string]bool{managementName: true}
	for _, name := range virtual {
		taken[name] = true
	}
	prefixes, next := map[string]string{}, 0
	var all []string
	for _, n := range nics {
		if prefixes[n.device] == "" {
			prefixes[n.device] = prefixFor(n.device, nics, taken)
		}
		name := prefixes[n.device] + n.label
		if n.label == "" || !usable.MatchString(name) || strings.Contains(name, "..") {
			name = managementName
		}
		for ; taken[name]; next++ {
			name = "eth" + strconv.Itoa(next+1)
		}
		taken[name] = true
		names = append(names, naming{n.name, name})
		all = append(all, fmt.Sprintf("%s (%v, now %s)", n.name, n.mac, name))
	}
	if chosen < 0 && port != "" {
		err = noSuchNIC(port, all)
	}
	return names, err
}

func noSuchNIC(port string, others []string) error {
	return fmt.Errorf("management.port: there is no NIC %q; the machine has %s", port, cmp.Or(strings.Join(others, ", "), "none"))
}

// usable matches the names that both the kernel and Weir's config take, but for "..", which is a range there.
var usable = regexp.MustCompile(`^[A-Za-z0-9_.+-]{1,15}$`)

// prefixFor returns the first of sw, sw2, sw3 and so on with which none of a device's ports clashes.
func prefixFor(device string, nics []nic, taken map[string]bool) string {
	prefix := "sw"
	clashes := func(n nic) bool { return n.device == device && n.label != "" && taken[prefix+n.label] }
	for card := 2; slices.ContainsFunc(nics, clashes); card++ {
		prefix = "sw" + strconv.Itoa(card)
	}
	return prefix
}
