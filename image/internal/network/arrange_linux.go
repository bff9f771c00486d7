package network

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"github.com/weir-nos/weir/image/internal/system"
)

// NICs is the names of the machine's NICs, once they are arranged.
type NICs struct {
	Management string // "" if there is none
	Ports      []string
}

const (
	// nicPatience is how long a named management port has to appear, as one on USB may need.
	nicPatience = 5 * time.Second
	// jumbo is the MTU that the driver sim's ports get, if they can.
	jumbo = 9216
)

// Arrange brings loopback up, names the NICs, and readies them for the driver.
// It leaves them down. With an error, it still returns those that can be used.
func Arrange(s system.Machine) (NICs, error) { return arrange(s, "/sys/class/net", nicPatience) }

func arrange(s system.Machine, class string, patience time.Duration) (NICs, error) {
	loopback := configure("lo", netlink.LinkSetUp)
	port := s.Management.Port
	nics, virtual, err := await(class, port, patience)
	names, missing := plan(nics, virtual, port)
	failures := []error{loopback, err, missing}

	var result NICs
	got, err := rename(names)
	failures = append(failures, err)
	for i, name := range got {
		if names[i].to == managementName {
			result.Management = name
			continue
		}
		result.Ports = append(result.Ports, name)
		if s.Driver == system.Sim {
			failures = append(failures, hush(name), configure(name, raiseMTU))
		}
	}
	if s.Driver == system.Switchdev && result.Management != "" {
		failures = append(failures, admitListeners())
	}
	return result, errors.Join(failures...)
}

// Await waits for the NIC that the setting management.port names, and changes nothing.
func Await(port string) error {
	nics, _, err := await("/sys/class/net", port, nicPatience)
	if err != nil || has(nics, port) {
		return err
	}
	var all []string
	for _, n := range slices.SortedFunc(slices.Values(nics), byBus) {
		all = append(all, fmt.Sprintf("%s (%v)", n.name, n.mac))
	}
	return noSuchNIC(port, all)
}

// await is survey, once the port is there or patience has run out.
func await(class, port string, patience time.Duration) (nics []nic, virtual []string, err error) {
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if nics, virtual, err = survey(class); has(nics, port) || time.Since(start) >= patience {
			return nics, virtual, err
		}
	}
}

func has(nics []nic, port string) bool {
	return port == "" || slices.ContainsFunc(nics, func(n nic) bool { return n.is(port) })
}

// survey returns the NICs in /sys/class/net, and the names of the other interfaces.
func survey(class string) (nics []nic, virtual []string, err error) {
	entries, err := os.ReadDir(class)
	for _, e := range entries {
		dir := filepath.Join(class, e.Name())
		device, err := filepath.EvalSymlinks(filepath.Join(dir, "device"))
		if err != nil || attribute(dir, "type") != strconv.Itoa(unix.ARPHRD_ETHER) {
			virtual = append(virtual, e.Name())
			continue
		}
		n := nic{name: e.Name(), device: device, label: attribute(dir, "phys_port_name")}
		n.mac, _ = net.ParseMAC(attribute(dir, "address")) // the kernel wrote both
		n.number, _ = strconv.Atoi(attribute(dir, "dev_port"))
		nics = append(nics, n)
	}
	return nics, virtual, err
}

// attribute returns "" for one that the interface lacks, or cannot tell at present.
func attribute(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(text))
}

// rename returns the names that the NICs end up with. Those whose names are
// wanted step aside first, so that swaps and cycles work.
func rename(names []naming) (got []string, err error) {
	wanted := map[string]bool{}
	for _, n := range names {
		got, wanted[n.to] = append(got, n.from), true
	}
	move := func(i int, to string) {
		failure := configure(got[i], netlink.LinkSetDown, func(l netlink.Link) error { return netlink.LinkSetName(l, to) })
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("rename to %s: %w", to, failure))
			return
		}
		got[i] = to
	}
	for i, n := range names {
		if n.from != n.to && wanted[n.from] {
			move(i, "renaming"+strconv.Itoa(i))
		}
	}
	for i, n := range names {
		if n.from != n.to {
			move(i, n.to)
		}
	}
	return got, err
}

// configure takes an interface through some steps, until one fails.
func configure(name string, steps ...func(netlink.Link) error) error {
	link, err := netlink.LinkByName(name)
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i](link)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// hush keeps the kernel's own stack off a port. On an interface that has no address,
// the reverse-path filter drops every IPv4 packet that has a source. Unlike
// a tc filter, this needs no module, which would slow the boot.
func hush(port string) error {
	const neverAnswer = "8"
	return errors.Join(
		sysctl("ipv6/conf/"+port+"/disable_ipv6", "1"),
		sysctl("ipv4/conf/"+port+"/arp_ignore", neverAnswer),
		sysctl("ipv4/conf/"+port+"/rp_filter", "1"),
	)
}

// raiseMTU finds the limit by bisection, since a driver may refuse less than the maximum that it states.
func raiseMTU(link netlink.Link) error {
	for works, fails, try := link.Attrs().MTU, jumbo+1, jumbo; works+1 < fails; try = (works + fails) / 2 {
		if netlink.LinkSetMTU(link, try) == nil {
			works = try
		} else {
			fails = try
		}
	}
	return nil
}

// sysctl writes a setting under net. A kernel without IPv6 needs none of that family's.
func sysctl(name, value string) error {
	err := os.WriteFile("/proc/sys/net/"+name, []byte(value), 0)
	if strings.HasPrefix(name, "ipv6/") && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
