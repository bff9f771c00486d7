package sonic

import (
	"regexp"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
)

// An input is what the files hold, in the order in which they hold it.
type input struct {
	ledger  importer.Ledger
	records []*record
	rows    []*row
	fields  int    // how many have been read
	asic    string // the ASIC namespace that has been read, if any
}

// A record is one entry of a CONFIG_DB table as written: its key may stand for
// many ports, and may be repeated.
type record struct {
	table  string // in upper case
	key    string
	pos    doc.Pos
	fields []*field
}

func (r *record) path() string {
	if r.key == "" {
		return r.table
	}
	return r.table + "|" + importer.Clip(r.key)
}

var (
	// A prompt such as {master:0} also starts with a brace.
	jsonStart    = regexp.MustCompile(`^\{\s*(?:["'}/]|\{[%{#]|$)`)
	jsonFragment = regexp.MustCompile(`^(?:"[^"]*"\s*:|[\[\]{},\s]+$|[\[,]\s*[{"])`)
	jinja        = regexp.MustCompile(`\{[%{#].*`)
)

// read takes in one file: JSON objects and rows of a lookup table, among which
// may stand the prompts and titles of a terminal session.
func (in *input) read(path, text string) error {
	pos, found := doc.Pos{File: path, Line: 1}, false
	rowsBefore := len(in.rows)
	for text != "" {
		if text = strings.TrimLeft(text, " \t"); jsonStart.MatchString(text) {
			n, err := in.readJSON(pos, text)
			if err != nil {
				return err
			}
			pos.Line += strings.Count(text[:n], "\n")
			text, found = text[n:], true
			continue
		}
		line, rest, ended := strings.Cut(text, "\n")
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line[0] == '#':
			in.ledger.Open(pos, "").Mark(importer.Unrelated, "a comment")
			found = found || columnHeading.MatchString(line) // some devices ship a table with no rows
		case jinja.MatchString(line):
			return templateError(pos, line)
		case jsonFragment.MatchString(line):
			return doc.Errorf(pos, "", "%q stands outside the JSON object; CONFIG_DB is one object of tables, in braces that match", importer.Clip(line))
		case isRow(line, len(in.rows) > rowsBefore):
			if err := in.readRow(pos, line, ended); err != nil {
				return err
			}
			found = true
		default:
			in.ledger.Open(pos, "").Mark(importer.Unrelated, "skipped as a prompt or a title")
		}
		text = rest
		pos.Line++
	}
	if !found {
		return doc.Errorf(doc.Pos{File: path, Line: 1}, "", "the file holds neither CONFIG_DB JSON nor rows of pg_profile_lookup.ini")
	}
	return nil
}

func templateError(pos doc.Pos, text string) error {
	return doc.Errorf(pos, "", "%q is from a Jinja template; render the file first, as sonic-cfggen -t does",
		importer.Clip(strings.TrimSpace(jinja.FindString(text))))
}
