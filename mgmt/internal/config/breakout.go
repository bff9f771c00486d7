package config

import (
	"slices"
	"strconv"

	"github.com/weir-nos/weir/mgmt/internal/schema"
)

// partMark stands between the name of a port that is broken out and the number of each part.
const partMark = "s"

// PartName returns the name of part i, from 0, of a port that is broken out: eth1s0, eth1s1 and so on.
func PartName(port string, i int) string { return port + partMark + strconv.Itoa(i) }

// BrokenOut returns the layer with each of these ports' entries turned into one
// for all its parts, which a part's own entry overrides.
func (l *Layer) BrokenOut(ports []string) *Layer {
	list := l.data().Child(portList())
	if list == nil || len(ports) == 0 {
		return l
	}
	var entries, parts []schema.Entry
	for key, d := range list.Entries(portList()) {
		if slices.Contains(ports, key.Text) {
			key.Text += partMark + "*"
			parts = append(parts, schema.Entry{Key: key, Data: d})
		} else {
			entries = append(entries, schema.Entry{Key: key, Data: d})
		}
	}
	root := schema.Switch()
	inherited := (&schema.Data{}).With(root, portList(), schema.NewList(list.Pos, parts))
	return &Layer{root.Merge(inherited, l.data().With(root, portList(), schema.NewList(list.Pos, entries)))}
}
