package system

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/weir-nos/weir/internal/asicsim"
)

// Machine is the settings that take effect at boot. The switch's own config is another file.
type Machine struct {
	Management Management `yaml:"management"`
	// Driver is sim, switchdev, the name of one of the image's plugins, or a plugin's path.
	Driver  string            `yaml:"driver"`
	Chip    string            `yaml:"chip,omitempty"`
	Options map[string]string `yaml:"options,omitempty"`
	// Modules are loaded whether or not a device asks for them.
	Modules []string `yaml:"modules,omitempty"`
	// Watchdog is how long the switch may be unhealthy before the hardware resets it. With 0s it is not used.
	Watchdog time.Duration `yaml:"watchdog"`
	// Trial is how long an upgrade's first boot has to become ready.
	Trial time.Duration `yaml:"trial"`
}

// Management is the management port.
type Management struct {
	// Port is the kernel's name for a NIC, or its MAC address. With "" it is the first NIC.
	Port string `yaml:"port,omitempty"`
	// Addresses are static. With none, an IPv4 address comes from DHCP.
	Addresses []netip.Prefix `yaml:"addresses,omitempty"`
	Gateways  []netip.Addr   `yaml:"gateways,omitempty"` // at most one for each family
}

// The built-in drivers.
const (
	Sim       = "sim"
	Switchdev = "switchdev"
)

// Default returns the settings of an image that was given none.
func Default() Machine { return Machine{Driver: Sim, Watchdog: time.Minute, Trial: 3 * time.Minute} }

const maxSettings = 64 << 10 // bytes

// With returns the settings with those of a file laid over them, key by key. Errors name the file.
func (m Machine) With(name string, file io.Reader) (Machine, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxSettings+1))
	if len(data) > maxSettings {
		err = fmt.Errorf("the file is larger than %d bytes", maxSettings)
	}
	if m.Options = maps.Clone(m.Options); err == nil {
		err = m.decode(data)
	}
	if err == nil {
		err = m.Check()
	}
	if err != nil {
		return Machine{}, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// plainly rewords the decoder's errors, which are in terms of Go's types.
func plainly(text string) string {
	const misfit = `cannot unmarshal [^;]* into `
	for _, r := range [][2]string{
		{`field (\S+) not found in type [\w.]+`, "$1 is not a setting here"},
		{misfit + `time\.Duration`, "expected a time with its unit, as 90s or 3m"},
		{misfit + `\[\][\w.]+`, "expected a list, in [brackets]"},
		{misfit + `(system\.|map)[^;]+`, "expected keys with values"},
		{misfit + `[^;]+`, "expected a single value"},
		{`netip\.ParsePrefix\((".*?")\).*`, "management.addresses: $1 is not written as 192.0.2.7/24 is"},
		{`ParseAddr\((".*?")\).*`, "management.gateways: $1 is not written as 192.0.2.1 is"},
		{`found character that cannot start any token`, "found a tab, or another character that cannot start a key or value"},
	} {
		text = regexp.MustCompile(r[0]).ReplaceAllString(text, r[1])
	}
	return text
}

func (m *Machine) decode(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(m)
	if faults, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(plainly(strings.Join(faults.Errors, "; ")))
	} else if err != nil && !errors.Is(err, io.EOF) {
		return errors.New(plainly(err.Error()))
	}
	if !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return errors.New("there is more than one document")
	}
	// The decoder passes over a key that has no value.
	var given map[string]yaml.Node
	_ = yaml.Unmarshal(data, &given) // it has just been decoded
	for _, key := range []string{"driver", "chip", "watchdog", "trial"} {
		if value, ok := given[key]; ok && value.ShortTag() == "!!null" {
			return fmt.Errorf("line %d: %s has no value; give one, or leave the key out", value.Line, key)
		}
	}
	return nil
}

// Check says what is wrong with settings.
func (m *Machine) Check() error {
	const shortest, longest = 10 * time.Second, time.Hour
	switch {
	case m.Driver == "":
		return errors.New("driver: give sim, switchdev or a plugin")
	case m.Chip != "" && m.Driver != Sim:
		return fmt.Errorf("chip: only the driver sim models a chip, and this is %q", m.Driver)
	case m.Chip != "" && !strings.ContainsAny(m.Chip, "./") && !slices.Contains(asicsim.ProfileNames(), strings.ToLower(m.Chip)):
		return fmt.Errorf("chip: %q is not a profile's path, or one of %s", m.Chip, strings.Join(asicsim.ProfileNames(), ", "))
	case m.Watchdog != 0 && (m.Watchdog < shortest || m.Watchdog > longest):
		return fmt.Errorf("watchdog: %v is neither 0s nor from %v to %v", m.Watchdog, shortest, longest)
	case m.Trial < shortest || m.Trial > longest:
		return fmt.Errorf("trial: %v is not from %v to %v", m.Trial, shortest, longest)
	}
	for key, value := range m.Options {
		if key == "" || value == "" || strings.Contains(key, "=") {
			return fmt.Errorf("options: %q is %q, but both a key and a value are needed", key, value)
		}
	}
	return m.Management.check()
}

func (m *Management) check() error {
	for _, a := range m.Addresses {
		if !a.Addr().IsGlobalUnicast() && !a.Addr().IsLinkLocalUnicast() || a.Addr().Is4In6() || IsEdge(a, a.Addr()) {
			return fmt.Errorf("management.addresses: %v is not a host's address with a prefix length, as 192.0.2.7/24 is", a)
		}
	}
	for i, g := range m.Gateways {
		sameFamily := func(other netip.Addr) bool { return other.Is4() == g.Is4() }
		holds := func(a netip.Prefix) bool { return a.Contains(g) && a.Addr() != g && !IsEdge(a, g) }
		onLink := g.Is6() && g.IsLinkLocalUnicast() && len(m.Addresses) > 0
		switch {
		case slices.ContainsFunc(m.Gateways[:i], sameFamily):
			return fmt.Errorf("management.gateways: %v is the second of its family", g)
		case !slices.ContainsFunc(m.Addresses, holds) && !onLink:
			return fmt.Errorf("management.gateways: %v is not another host in a subnet of management.addresses", g)
		}
	}
	return nil
}

// IsEdge reports whether an address is an IPv4 subnet's own or its broadcast address.
func IsEdge(subnet netip.Prefix, a netip.Addr) bool {
	return a.Is4() && subnet.Bits() < 31 && subnet.Contains(a) && (!subnet.Contains(a.Prev()) || !subnet.Contains(a.Next()))
}

// DriverPath returns what weir serve takes as --driver.
func (m *Machine) DriverPath() string {
	if m.Driver == Sim || m.Driver == Switchdev || path.IsAbs(m.Driver) {
		return m.Driver
	}
	return path.Join(Plugins, m.Driver)
}
