package agent

import (
	"strconv"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai"
)

// variantMark separates a name from the config from what tells its variants
// apart. No name in a config can hold it.
const variantMark = "#"

func baseName(name string) string {
	base, _, _ := strings.Cut(name, variantMark)
	return base
}

// origin returns the config path that an object was compiled from.
func origin(cfg *config.Config, key sai.Key) []string {
	// firstGiven narrows a path to the first of some leaves that the user wrote.
	firstGiven := func(path []string, leaves ...string) []string {
		for _, leaf := range leaves {
			if _, given := cfg.Pos(append(path, leaf)...); given {
				return append(path, leaf)
			}
		}
		return path
	}
	switch k := key.(type) {
	case sai.QoSMapKey:
		return []string{"maps", k.Type.String(), k.Name}
	case sai.WREDKey:
		return []string{"wred", baseName(string(k))}
	case sai.BufferPoolKey:
		return firstGiven([]string{"buffers", "pools", k.Name}, "size", "shared-headroom")
	case sai.BufferProfileKey:
		return []string{"buffers", "profiles", baseName(k.Name)}
	case sai.PortKey:
		return []string{"ports", string(k)}
	case sai.PriorityGroupKey:
		return firstGiven([]string{"ports", string(k.Port)}, "headroom", "cable", "groups", "pfc", "pause")
	case sai.QueueKey:
		return []string{"ports", string(k.Port), "queues", strconv.Itoa(int(k.Index))}
	case sai.FDBEntryKey:
		return []string{"vlans", k.VLAN.String(), "static-macs", k.MAC.String()}
	case sai.RouterInterfaceKey:
		return append(interfacePath(k), "addresses")
	case sai.NeighbourKey:
		return append(interfacePath(k.Interface), "neighbours", k.Address.String())
	case sai.NextHopGroupKey:
		return []string{"router", "routes"}
	case sai.RouteKey:
		return []string{"router", "routes", k.Prefix.String()}
	}
	return nil
}

func interfacePath(k sai.RouterInterfaceKey) []string {
	if k.VLAN != 0 {
		return []string{"vlans", k.VLAN.String()}
	}
	return []string{"ports", string(k.Port)}
}
