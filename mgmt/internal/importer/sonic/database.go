package sonic

import (
	"slices"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
	"github.com/weir-nos/weir/sai/units"
)

// A database is CONFIG_DB after all the files are merged.
type database struct {
	tables     map[string]*table // those that are not about ports
	ports      []*port           // in the order of their names
	portByName map[string]*port  // by the name in lower case
	global     *port             // PORT_QOS_MAP's defaults; not among ports
	merged     []*field          // in the order in which they were merged
}

// A table holds named entries.
type table struct {
	entries []*entry // in the order of their first mention
	exact   map[string]*entry
	folded  map[string]*entry // by the name in lower case
}

// An entry holds the fields that stand for one key. A nil entry has none.
type entry struct {
	table, name string
	pos         doc.Pos
	fields      map[string]*field // by the name in lower case
}

// A port holds the entries about one port, each of which may be nil.
type port struct {
	name string
	pos  doc.Pos
	// settings is by table: PORT, PORT_QOS_MAP, and CABLE_LENGTH with the one field cableField.
	settings map[string]*entry
	// indexed is by table, QUEUE, BUFFER_PG or BUFFER_QUEUE, and then by queue or group.
	indexed map[string][units.Priorities]*entry
}

const cableField = "length"

func newPort(name string, pos doc.Pos) *port {
	return &port{name, pos, map[string]*entry{}, map[string][units.Priorities]*entry{}}
}

func (db *database) table(name string) *table {
	if db.tables[name] == nil {
		db.tables[name] = &table{exact: map[string]*entry{}, folded: map[string]*entry{}}
	}
	return db.tables[name]
}

// settings returns the entry of a table whose keying is single.
func (db *database) settings(table string) *entry { return db.table(table).find("") }

func (db *database) metadata() *entry { return db.settings(deviceMetadata) }

// qos returns a field of a port's PORT_QOS_MAP entry, or else of the global one.
func (db *database) qos(p *port, name string) *field {
	if f := p.settings[portQoSMap].get(name); f != nil || db.global == nil {
		return f
	}
	return db.global.settings[portQoSMap].get(name)
}

// cable returns the port's length, or nil. SONiC writes None where it has none.
func (p *port) cable() *field {
	f := p.settings[cableLength].get(cableField)
	if f.is("None") {
		f.Mark(importer.Approximated, "no length is known, so the default stands")
		return nil
	}
	return f
}

// find prefers the entry of exactly that name to one in another letter case.
func (t *table) find(name string) *entry {
	if e := t.exact[name]; e != nil {
		return e
	}
	return t.folded[strings.ToLower(name)]
}

// open returns the entry of exactly that name, making it if need be.
func (t *table) open(rec *record, name string) *entry {
	if t.exact[name] == nil {
		e := newEntry(rec, name)
		t.entries = append(t.entries, e)
		t.exact[name], t.folded[strings.ToLower(name)] = e, e
	}
	return t.exact[name]
}

func (t *table) names() []string {
	names := make([]string, len(t.entries))
	for i, e := range t.entries {
		names[i] = e.name
	}
	return names
}

// unusedName returns a name, as close as can be to the one given, that no entry has.
func (t *table) unusedName(name string) string {
	for t.exact[name] != nil {
		name += "_"
	}
	return name
}

func newEntry(rec *record, name string) *entry {
	return &entry{table: rec.table, name: name, pos: rec.pos, fields: map[string]*field{}}
}

func (e *entry) path() string { return strings.TrimSuffix(e.table+"|"+e.name, "|") }

func (e *entry) get(name string) *field {
	if e == nil {
		return nil
	}
	return e.fields[name]
}

// set stores a field in the place of any earlier one of that name.
func (e *entry) set(name string, f *field) {
	old := e.fields[name]
	if old == f {
		return
	}
	if old != nil {
		old.holders--
		old.replacedBy = f
	}
	e.fields[name] = f
	f.holders++
}

// inOrder returns the fields in the order in which they were read.
func (e *entry) inOrder() []*field {
	fields := make([]*field, 0, len(e.fields))
	for _, f := range e.fields {
		fields = append(fields, f)
	}
	slices.SortFunc(fields, func(a, b *field) int { return a.order - b.order })
	return fields
}

// accountForOverrides marks the fields that lost their place. It comes after the
// translation, since a field is only as well supported as the one that replaced it.
func (db *database) accountForOverrides() {
	for _, f := range slices.Backward(db.merged) {
		winner := f.replacedBy
		if winner == nil {
			continue
		}
		status := importer.Mapped
		if winner.Status() == importer.Unsupported {
			status = importer.Unsupported
		}
		if f.holders > 0 {
			f.Mark(status, "overridden in part by %v", winner.pos)
		} else {
			f.Mark(status, "overridden by %v", winner.pos)
		}
	}
}
