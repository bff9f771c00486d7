package doc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weir-nos/weir/sai/units"
)

// Limits on any file that Weir reads as text.
const (
	// MaxFileSize is the size of the largest file.
	MaxFileSize = 16 * units.MiB
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 32
	// MaxAliased is how many values YAML aliases may add to a file, in all.
	MaxAliased = 250_000
)

// ReadFile returns a file's bytes, refusing one above [MaxFileSize].
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(MaxFileSize)+1))
	if err != nil {
		return nil, fileError(path, err)
	}
	if len(data) > int(MaxFileSize) {
		return nil, Errorf(Pos{File: path}, "", "the file is larger than the limit of %v", MaxFileSize)
	}
	return data, nil
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Errorf(Pos{File: path}, "", "cannot read the file: %v", err)
}

// Load reads and parses a YAML or JSON file.
func Load(path string) (*Node, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads one YAML or JSON document. An empty one gives an [Empty] node.
func Parse(file string, data []byte) (*Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return &Node{Pos: Pos{file, 1}}, nil
	} else if err != nil {
		return nil, syntaxError(file, err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, Errorf(Pos{file, second.Line}, "", "a second YAML document starts here; a file holds one")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(file, err)
	}
	c := converter{file: file}
	return c.convert(first.Content[0], 0, false)
}

var yamlMessage = regexp.MustCompile(`^yaml: (?:line ([0-9]+): )?(.*)`)

func syntaxError(file string, err error) error {
	pos, msg := Pos{file, 1}, err.Error()
	if m := yamlMessage.FindStringSubmatch(msg); m != nil {
		line, _ := strconv.Atoi(m[1]) // absent on the first line
		pos.Line, msg = max(line, 1), m[2]
	}
	return Errorf(pos, "", "not valid YAML: %s", msg)
}

type converter struct {
	file    string
	aliased int
}

func (c *converter) convert(y *yaml.Node, depth int, inAlias bool) (*Node, error) {
	n := &Node{Pos: Pos{c.file, y.Line}}
	if depth > MaxDepth {
		return nil, Errorf(n.Pos, "", "nested more than %d levels deep", MaxDepth)
	}
	if inAlias {
		if c.aliased++; c.aliased > MaxAliased {
			return nil, Errorf(n.Pos, "", "aliases expand to more than %d values", MaxAliased)
		}
	}
	switch y.Kind {
	case yaml.AliasNode:
		return c.convert(y.Alias, depth+1, true)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			child, err := c.convert(item, depth+1, inAlias)
			if err != nil {
				return nil, err
			}
			n.Items = append(n.Items, child)
		}
	case yaml.MappingNode:
		n.Kind = Map
		return n, c.fields(n, y, depth+1, inAlias)
	default:
		switch {
		case y.Tag != "!!null":
			n.Kind, n.Text = Scalar, y.Value
		case y.Value != "":
			n.Kind = Null
		}
	}
	return n, nil
}

// fields fills a map. What a merge key (<<) brings in yields to the map's own keys.
func (c *converter) fields(n *Node, y *yaml.Node, depth int, inAlias bool) error {
	seen := make(map[string]Pos, len(y.Content)/2)
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		keyNode, err := c.convert(y.Content[i], depth, inAlias)
		if err != nil {
			return err
		}
		value, err := c.convert(y.Content[i+1], depth, inAlias)
		if err != nil {
			return err
		}
		if y.Content[i].Tag == "!!merge" {
			if value.Kind == List {
				merged = append(merged, value.Items...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		key, err := keyText(keyNode)
		if err != nil {
			return err
		}
		if earlier, ok := seen[key]; ok {
			return Errorf(keyNode.Pos, "", "the key %q is repeated; it is also on line %d", key, earlier.Line)
		}
		seen[key] = keyNode.Pos
		n.Fields = append(n.Fields, Field{key, keyNode.Pos, value})
	}
	for _, m := range merged {
		if m.Kind != Map {
			return Errorf(m.Pos, "", "<< merges a map, not %v", m.Kind)
		}
		for _, f := range m.Fields {
			if _, ok := seen[f.Key]; !ok {
				seen[f.Key] = f.Pos
				n.Fields = append(n.Fields, f)
			}
		}
	}
	return nil
}

func keyText(key *Node) (string, error) {
	items := []*Node{key}
	if key.Kind == List {
		items = key.Items
	}
	names := make([]string, len(items))
	for i, item := range items {
		if item.Kind != Scalar {
			return "", Errorf(item.Pos, "", "a key is a name or a list of names, not %v", item.Kind)
		}
		names[i] = item.Text
	}
	return strings.Join(names, ","), nil
}
