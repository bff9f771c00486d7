package libsai

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// settings is [sai.Options.Settings], parsed. A zero field was not given.
type settings struct {
	library   string
	profile   []capi.Setting
	mac       units.MAC
	names     map[sai.PortKey][]sai.Lane // with the lanes in ascending order
	laneSpeed units.Rate
	breakouts []int
	buffer    sai.BufferCapabilities
	netdevs   bool
	ifnames   map[sai.PortKey]string
}

var parsers = map[string]func(s *settings, text string) error{
	"library": func(s *settings, text string) error { //nolint:unparam // the table sets the signature
		s.library = text
		return nil
	},
	"profile": (*settings).readProfile,
	"ports":   (*settings).readPorts,
	"mac": func(s *settings, text string) (err error) {
		if s.mac, err = units.ParseMAC(text); err == nil && (s.mac.IsGroup() || s.mac == units.MAC{}) {
			return errors.New("it is not a unicast address")
		}
		return err
	},
	"lane-speed":    func(s *settings, text string) error { return positive(&s.laneSpeed, units.ParseRate, text) },
	"buffer-size":   func(s *settings, text string) error { return positive(&s.buffer.Memory, units.ParseBytes, text) },
	"cell-size":     func(s *settings, text string) error { return positive(&s.buffer.Cell, units.ParseBytes, text) },
	"cell-overhead": func(s *settings, text string) error { return positive(&s.buffer.CellOverhead, units.ParseBytes, text) },
	"slices":        func(s *settings, text string) error { return positive(&s.buffer.Slices, strconv.Atoi, text) },
	"pool-holds-reserves": func(s *settings, text string) (err error) {
		s.buffer.PoolHoldsReserves, err = strconv.ParseBool(text)
		return err
	},
	"breakouts": func(s *settings, text string) error {
		for part := range strings.SplitSeq(text, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(part))
			if err != nil || n < 2 || n > sai.MaxLanes {
				return fmt.Errorf("%q is not a number of parts from 2 to %d", part, sai.MaxLanes)
			}
			s.breakouts = append(s.breakouts, n)
		}
		return nil
	},
	"host-interface": func(s *settings, text string) error {
		if s.netdevs = text == "netdev"; !s.netdevs && text != "callback" {
			return fmt.Errorf("%q is neither callback nor netdev", text)
		}
		return nil
	},
}

func positive[T ~int | ~int64](into *T, parse func(string) (T, error), text string) (err error) {
	if *into, err = parse(text); err == nil && *into <= 0 {
		return errors.New("it must be above 0")
	}
	return err
}

func parseSettings(opts sai.Options) (settings, error) {
	s := settings{ifnames: opts.Ports}
	for _, name := range slices.Sorted(maps.Keys(opts.Settings)) {
		parse := parsers[name]
		if parse == nil {
			return s, fmt.Errorf("%w: libsai has no setting %q; it has %s", sai.ErrInvalid, name, strings.Join(slices.Sorted(maps.Keys(parsers)), ", "))
		}
		if err := parse(&s, opts.Settings[name]); err != nil {
			return s, fmt.Errorf("%w: setting %s: %w", sai.ErrInvalid, name, err)
		}
	}
	switch {
	case s.library == "":
		return s, fmt.Errorf("%w: the setting library must give the path of the vendor's libsai.so", sai.ErrInvalid)
	case len(s.ifnames) > 0 && !s.netdevs:
		return s, fmt.Errorf("%w: ports have interface names only when host-interface is netdev", sai.ErrInvalid)
	}
	return s, nil
}

// eachLine calls f for the lines of a file that are not blank or comments.
func eachLine(path string, f func(line string) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if err := f(line); err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return nil
}

func (s *settings) readProfile(path string) error {
	return eachLine(path, func(line string) error {
		key, value, ok := strings.Cut(line, "=")
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); {
		case !ok || key == "" || strings.ContainsRune(line, 0):
			return errors.New("expected KEY=VALUE")
		case key == "SAI_BOOT_TYPE" && value == "1":
			return errors.New("a warm boot would leave objects in the chip that Weir has no names for")
		default:
			s.profile = append(s.profile, capi.Setting{Key: key, Value: value})
			return nil
		}
	})
}

// readPorts reads the first two columns of a file like SONiC's port_config.ini.
func (s *settings) readPorts(path string) error {
	s.names = map[sai.PortKey][]sai.Lane{}
	taken := map[uint64]bool{}
	return eachLine(path, func(line string) error {
		columns := strings.Fields(line)
		name := sai.PortKey(columns[0])
		switch {
		case len(columns) < 2:
			return errors.New("expected a name and its lanes, such as eth1 0,1,2,3")
		case s.names[name] != nil:
			return fmt.Errorf("%s is named twice", name)
		}
		for text := range strings.SplitSeq(columns[1], ",") {
			lane, err := strconv.ParseUint(text, 10, 32)
			if err != nil || taken[lane] {
				return fmt.Errorf("%q is not the number of a free lane", text)
			}
			taken[lane], s.names[name] = true, append(s.names[name], sai.Lane(lane))
		}
		slices.Sort(s.names[name])
		return nil
	})
}
