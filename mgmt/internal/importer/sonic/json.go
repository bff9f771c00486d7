package sonic

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
)

// A jsonReader turns one CONFIG_DB object into records. It works on tokens, since
// a decoder that fills maps loses lines and repeated keys.
type jsonReader struct {
	*input
	decoder *json.Decoder
	text    string
	offset  int     // the end of the last token
	pos     doc.Pos // where the last token is
	depth   int
}

const (
	objectStart = json.Delim('{')
	listStart   = json.Delim('[')
)

// readJSON reads the object with which text starts, and returns its length.
func (in *input) readJSON(pos doc.Pos, text string) (int, error) {
	r := jsonReader{input: in, decoder: json.NewDecoder(strings.NewReader(text)), text: text, pos: pos}
	r.decoder.UseNumber()
	if _, err := r.next(); err != nil {
		return 0, err
	}
	err := r.members(r.table)
	return r.offset, err
}

// next returns the next token, within the limit on nesting.
func (r *jsonReader) next() (json.Token, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, r.syntaxError(err)
	}
	r.advance(int(r.decoder.InputOffset()))
	switch token {
	case objectStart, listStart:
		if r.depth++; r.depth > doc.MaxDepth {
			return nil, doc.Errorf(r.pos, "", "nested more than %d levels deep", doc.MaxDepth)
		}
	case json.Delim('}'), json.Delim(']'):
		r.depth--
	}
	return token, nil
}

func (r *jsonReader) advance(offset int) {
	r.pos.Line += strings.Count(r.text[r.offset:offset], "\n")
	r.offset = offset
}

// syntaxError places the fault at the token that could not be read.
func (r *jsonReader) syntaxError(err error) error {
	const space = " \t\r\n"
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		r.advance(max(r.offset, len(strings.TrimRight(r.text, space))))
		return doc.Errorf(r.pos, "", "the file ends in the middle of the JSON; is it truncated?")
	}
	r.advance(len(r.text) - len(strings.TrimLeft(r.text[r.offset:], space+",:")))
	line, _, _ := strings.Cut(r.text[strings.LastIndexByte(r.text[:r.offset], '\n')+1:], "\n")
	if jinja.MatchString(line) {
		return templateError(r.pos, line)
	}
	return doc.Errorf(r.pos, "", "%q is not valid JSON: %v", importer.Clip(strings.TrimSpace(line)), err)
}

// members reads the rest of an object. It calls read with each key, the key's
// place, and the first token of its value; read takes the rest of the value.
func (r *jsonReader) members(read func(key string, pos doc.Pos, first json.Token) error) error {
	for {
		token, err := r.next()
		key, ok := token.(string)
		if !ok {
			return err
		}
		pos := r.pos
		if token, err = r.next(); err != nil {
			return err
		}
		if err := read(strings.TrimSpace(key), pos, token); err != nil {
			return err
		}
	}
}

var (
	asicNamespace = regexp.MustCompile(`^ASIC[0-9]+$`)
	yangModule    = regexp.MustCompile(`^SONIC-[^|]*:`)
)

// table reads a member of the outermost object. Besides a table, that may be one
// entry under its Redis key, or a namespace of a switch with several ASICs.
func (r *jsonReader) table(name string, pos doc.Pos, first json.Token) error {
	table, key, flat := strings.Cut(name, "|")
	table = strings.ToUpper(importer.Clip(table)) // matched against patterns once for each field
	switch {
	case yangModule.MatchString(table):
		return doc.Errorf(pos, "", "%q is SONiC's YANG form; give CONFIG_DB's, as config save writes it", importer.Clip(name))
	case flat || first != objectStart || !r.decoder.More():
		return r.entry(&record{table: table, key: key, pos: pos}, first)
	case asicNamespace.MatchString(table):
		if r.asic != "" && r.asic != table {
			return doc.Errorf(pos, "", "%q is a second ASIC; import the config of one", name)
		}
		r.asic = table
		return r.members(r.table)
	case table == "LOCALHOST":
		return r.members(r.table)
	}
	return r.members(func(key string, pos doc.Pos, first json.Token) error {
		return r.entry(&record{table: table, key: key, pos: pos}, first)
	})
}

// entry reads the fields of a record. Only a table that is translated must have
// the shape of one.
func (r *jsonReader) entry(rec *record, first json.Token) error {
	r.records = append(r.records, rec)
	if first == objectStart {
		return r.members(func(name string, pos doc.Pos, first json.Token) error {
			return r.field(rec, name, pos, first)
		})
	}
	if _, translated := tables[rec.table]; translated {
		return doc.Errorf(rec.pos, rec.path(), `expected an object, as in {"TABLE": {"key": {"field": "value"}}}, not %s`, describe(first))
	}
	return r.field(rec, "", rec.pos, first)
}

// field reads a value. A list becomes its items with commas between, as in Redis.
func (r *jsonReader) field(rec *record, name string, pos doc.Pos, token json.Token) error {
	f := r.newField(pos, strings.TrimSpace(rec.path()+" "+importer.Clip(name)), name)
	rec.fields = append(rec.fields, f)
	outside := r.depth
	if _, nests := token.(json.Delim); nests {
		outside--
	}
	var items []string
	for {
		if _, delimiter := token.(json.Delim); !delimiter {
			f.Continue(r.pos.Line)
			if token != nil {
				items = append(items, strings.TrimSpace(fmt.Sprint(token)))
			}
		}
		f.object = f.object || token == objectStart
		if r.depth == outside {
			f.text = strings.Join(items, ",")
			return nil
		}
		var err error
		if token, err = r.next(); err != nil {
			return err
		}
	}
}

func describe(token json.Token) string {
	switch token {
	case nil:
		return "null"
	case listStart:
		return "a list"
	}
	return fmt.Sprintf("%q", importer.Clip(fmt.Sprint(token)))
}
