package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weir-nos/weir/sai/units"
)

// Limits on any file that Weir reads as text.
const (
	// MaxFileSize is the size of the largest file.
	MaxFileSize = 16 * units.MiB
	// MaxItems is how many lines, commas, opening brackets and list dashes a file may have.
	MaxItems = 1_000_000
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 32
	// MaxAliased is how many values YAML aliases may add to a file, in all.
	// A long value counts as one more for each 64 bytes.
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
		return nil, tooLarge(path)
	}
	return data, nil
}

func tooLarge(path string) error {
	return Errorf(Pos{File: path}, "", "the file is larger than the limit of %v", MaxFileSize)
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

// Parse reads one YAML or JSON document, in UTF-8, or in UTF-16 with a
// byte-order mark. An empty one gives an [Empty] node.
func Parse(file string, data []byte) (*Node, error) {
	if len(data) > int(MaxFileSize) {
		return nil, tooLarge(file)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fileError(file, err)
	}
	if err := checkItems(file, data); err != nil {
		return nil, err
	}
	c := converter{file: file}
	if utf8.Valid(data) && json.Valid(data) {
		return c.convert(parseJSON(data), 0, false)
	}
	documents, read, err := parseYAML(data)
	switch {
	case err != nil:
		return nil, syntaxError(file, data, read, err)
	case len(documents) == 0:
		return &Node{Pos: Pos{file, 1}}, nil
	case len(documents) > 1:
		return nil, Errorf(Pos{file, documents[1].Line}, "", "a second YAML document starts here; a file holds one")
	}
	return c.convert(documents[0].Content[0], 0, false)
}

// checkItems bounds the parser's work before it starts, by counting the marks that can begin a value.
func checkItems(file string, data []byte) error {
	items := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		items += bytes.Count(data, []byte(mark))
	}
	// A carriage return by itself ends a line too.
	items += bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
	if items > MaxItems {
		return Errorf(Pos{File: file}, "", "the file has %d lines and items; the limit is %d", items, MaxItems)
	}
	return nil
}

// parseYAML returns up to two documents, and how many bytes it had to look at.
func parseYAML(data []byte) (documents []*yaml.Node, read int, err error) {
	reader := bytes.NewReader(data)
	decoder := yaml.NewDecoder(reader)
	for err == nil && len(documents) < 2 {
		var y yaml.Node
		if err = decoder.Decode(&y); err == nil {
			documents = append(documents, &y)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return documents, len(data) - reader.Len(), err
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
		if c.aliased += 1 + len(y.Value)/64; c.aliased > MaxAliased {
			return nil, Errorf(n.Pos, "", "aliases expand to more than %d values", MaxAliased)
		}
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		return nil, Errorf(n.Pos, "", "YAML reads %.40q as a tag, and Weir has none; put a value that starts with ! in quotes", y.Tag)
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
			return Errorf(keyNode.Pos, "", "the key %.80q is repeated; it is also on line %d", key, earlier.Line)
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
	if key.Kind == List && len(key.Items) > 0 {
		items = key.Items
	}
	names := make([]string, len(items))
	for i, item := range items {
		if item.Kind != Scalar {
			return "", Errorf(item.Pos, "", "found %v where a key needs a name; put it in quotes if it is one", item.Kind)
		}
		names[i] = item.Text
	}
	return strings.Join(names, ","), nil
}
