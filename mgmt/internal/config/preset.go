package config

import (
	"embed"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
)

//go:embed presets/*.yaml
var presets embed.FS

// Preset returns a built-in config, such as "roce". All of it counts as written
// at pos, which is where the user asked for it.
func Preset(name string, pos doc.Pos) (*Layer, error) {
	data, err := presets.ReadFile("presets/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return nil, doc.Errorf(pos, "", "unknown preset %.80q; %s", name, doc.Hint(name, presetNames()))
	}
	n, err := doc.Parse(name, data)
	if err != nil {
		return nil, err
	}
	n.Relocate(pos)
	return NewLayer(n)
}

func presetNames() []string {
	files, _ := presets.ReadDir("presets") // it is embedded
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = strings.TrimSuffix(f.Name(), ".yaml")
	}
	return names
}
