package scenario

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir-nos/weir/asicsim"
	"github.com/weir-nos/weir/internal/host"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/mgmt/internal/importer/sonic"
)

// LoadChip returns the built-in profile of that name, in any letter case, or
// else reads the profile at that path, which is relative to dir. Any error is a
// [*doc.Error]; it is at pos, where the chip was named, unless it has a line in the profile.
func LoadChip(nameOrPath, dir string, pos doc.Pos) (*asicsim.Profile, error) {
	if p, ok := asicsim.BuiltinProfile(nameOrPath); ok {
		return p, nil
	}
	path := resolve(dir, nameOrPath)
	data, err := doc.ReadFile(path)
	if err != nil && !strings.ContainsAny(nameOrPath, "./") {
		return nil, doc.Errorf(pos, "", "unknown chip %s, which is not a profile's file either; %s",
			quote(nameOrPath), doc.Hint(nameOrPath, asicsim.ProfileNames()))
	} else if err != nil {
		return nil, doc.Errorf(pos, "", "%v", err)
	}
	// This holds the file to the same limits, and gives a syntax error its line.
	if _, err := doc.Parse(path, data); err != nil {
		return nil, err
	}
	p, err := asicsim.ParseProfile(data)
	if e, ok := errors.AsType[*asicsim.ProfileError](err); ok {
		return nil, doc.Errorf(doc.Pos{File: path, Line: e.Line}, "", "%v", e.Err)
	}
	return p, err
}

var importers = map[string]func(paths []string) (*importer.Result, error){
	"sonic": sonic.Import,
}

// Import translates a vendor's files, of which a later one wins. The format is
// in any letter case; an unknown one is a [*doc.Error] at pos.
func Import(format string, paths []string, pos doc.Pos) (*importer.Result, error) {
	read, ok := importers[strings.ToLower(format)]
	if !ok {
		return nil, doc.Errorf(pos, "", "unknown format %s; the formats are: %s",
			quote(format), strings.Join(slices.Sorted(maps.Keys(importers)), ", "))
	}
	return read(paths)
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// files reads what a scenario names, once however often it is named.
type files struct {
	dir      string
	paths    []string // of all that it was asked for
	chips    cache[*asicsim.Profile]
	presets  cache[*config.Layer]
	imports  cache[*config.Layer]
	configs  cache[*config.Layer]
	captures cache[[]host.Packet]
}

type cache[T any] map[string]T

func (c *cache[T]) get(key string, read func() T) T {
	if *c == nil {
		*c = cache[T]{}
	}
	if _, ok := (*c)[key]; !ok {
		(*c)[key] = read()
	}
	return (*c)[key]
}

func (f *files) path(v value) string { return f.note(v.text("the path of a file")) }

// note resolves a path, and records that it is an input.
func (f *files) note(path string) string {
	f.paths = append(f.paths, resolve(f.dir, path))
	return f.paths[len(f.paths)-1]
}

func (f *files) readChip(v value) *asicsim.Profile {
	name := "generic"
	if v.given() {
		name = v.text("a chip's name, or the path of a profile")
	}
	return f.chips.get(name, func() *asicsim.Profile {
		if _, builtin := asicsim.BuiltinProfile(name); !builtin {
			f.note(name)
		}
		p, err := LoadChip(name, f.dir, v.pos)
		v.checkFile(err)
		return p
	})
}

func (f *files) readPreset(v value) *config.Layer {
	name := v.text("a preset's name, such as roce")
	return f.presets.get(name, func() *config.Layer {
		layer, err := config.Preset(name, v.pos)
		v.checkFile(err)
		return layer
	})
}

// readConfig reads a native config, inline or from the file that v names.
func (f *files) readConfig(v value) *config.Layer {
	if !v.is(doc.Scalar) {
		v.expect(doc.Map, "a switch's config, or the path of one")
		return newLayer(v.node)
	}
	return f.configs.get(f.path(v), func() *config.Layer { return newLayer(f.readTree(v)) })
}

func (f *files) readTree(v value) *doc.Node {
	n, err := doc.Load(f.path(v))
	v.checkFile(err)
	return n
}

func newLayer(n *doc.Node) *config.Layer {
	layer, err := config.NewLayer(n)
	must(err)
	return layer
}

func (f *files) readCapture(v value) []host.Packet {
	path := f.path(v)
	return f.captures.get(path, func() []host.Packet {
		file, err := os.Open(path)
		v.check(err)
		defer file.Close()
		packets, err := host.ReadCapture(file)
		if err != nil {
			v.refuse("%s: %v", path, err)
		}
		return packets
	})
}

// readImport reads a map from a format to its files, and returns a layer for each entry.
func (l *loader) readImport(v value) []*config.Layer {
	const what = "a format and its files, such as {sonic: [config_db.json]}"
	var layers []*config.Layer
	for key, list := range v.entries(what) {
		format := strings.ToLower(key.node.Text)
		var paths []string
		for _, item := range list.oneOrMore("the path of a file") {
			paths = append(paths, l.path(item))
		}
		layers = append(layers, l.imports.get(fmt.Sprintf("%q %q", format, paths), func() *config.Layer {
			result, err := Import(format, paths, key.pos)
			key.checkFile(err)
			l.warnUnsupported(key, format, result.Statements)
			return newLayer(result.Config)
		}))
	}
	if v.given() && len(layers) == 0 {
		v.refuse("the map is empty; write %s", what)
	}
	return layers
}

// warnUnsupported names each table that has unsupported statements, and the first of them.
func (l *loader) warnUnsupported(v value, format string, statements []importer.Statement) {
	var tables []string
	seen, count := map[string]bool{}, 0
	for _, s := range statements {
		if s.Status != importer.Unsupported {
			continue
		}
		count++
		if table := leadingWord.FindString(s.Note); !seen[table] {
			seen[table] = true
			tables = append(tables, fmt.Sprintf("%s (%s:%d)", table, filepath.Base(s.File), s.Line))
		}
	}
	if count > 0 {
		l.warn(v.errorf("the run leaves out %s that Weir does not support, in %s; `weir import --from %s` on the same files lists each",
			counted(count, "QoS statement"), summarise(tables), format))
	}
}

// leadingWord finds the table in a statement's note, which opens with its path in the vendor's words.
var leadingWord = regexp.MustCompile(`^[\w-]*`)
