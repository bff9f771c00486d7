package doc

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// parseJSON returns valid JSON as the tree that the YAML parser would give. That
// parser refuses some JSON: a leading tab, a surrogate pair, a long key.
func parseJSON(data []byte) *yaml.Node {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	for line, counted := 1, int64(0); ; {
		token, err := decoder.Token()
		if err != nil { // the end, since the text is valid
			return open[0].Content[0]
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		y := &yaml.Node{Kind: yaml.ScalarNode, Line: line, Value: fmt.Sprint(token)}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			y.Kind = yaml.MappingNode
		case json.Delim('['):
			y.Kind = yaml.SequenceNode
		case nil:
			y.Tag = "!!null"
		}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, y)
		if y.Kind != yaml.ScalarNode {
			open = append(open, y)
		}
	}
}
