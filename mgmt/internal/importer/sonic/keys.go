package sonic

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
)

var (
	portRange  = regexp.MustCompile(`^([A-Za-z]+[0-9]+)(?:-|\.\.)([A-Za-z]*[0-9]+)$`)
	indexRange = regexp.MustCompile(`^\s*([0-9]{1,3})\s*(?:-\s*([0-9]{1,3})\s*)?$`)
)

// portEntries returns the entries of a record whose key is a list of ports.
func (m *merger) portEntries(rec *record, fields ...*field) []*entry {
	ports, leftOut := m.portList(rec, rec.key)
	markLeftOut(fields, len(ports), leftOut)
	entries := make([]*entry, len(ports))
	for i, p := range ports {
		if p.settings[rec.table] == nil {
			p.settings[rec.table] = newEntry(rec, p.name)
		}
		entries[i] = p.settings[rec.table]
	}
	return entries
}

// indexedEntries returns the entries of a record whose key is ports|indexes, or
// host|asic|ports|indexes on a VOQ chassis.
func (m *merger) indexedEntries(rec *record, fields []*field) []*entry {
	parts := strings.Split(rec.key, "|")
	if slot, ok := slotOf(rec); ok {
		if slot != m.local {
			markLeftOut(fields, 0, "the port is on another ASIC than "+m.local.String()+", which the config is taken to be for")
			return nil
		}
		for _, f := range fields {
			f.Mark(importer.Approximated, "a virtual output queue is taken for the port's egress queue")
		}
		parts = parts[2:]
	}
	if len(parts) != 2 {
		m.fail(rec.pos, rec.table, "%q is not a key such as Ethernet0|3 or Ethernet0|3-4", importer.Clip(rec.key))
		return nil
	}
	ports, leftOut := m.portList(rec, parts[0])
	indexes, beyond := m.indexList(rec, parts[1])
	if beyond {
		leftOut = cmp.Or(leftOut, "Weir has groups and queues 0 to 7 only")
	}
	markLeftOut(fields, len(ports)*len(indexes), leftOut)
	if !m.spend(rec, len(ports)*len(indexes)) {
		return nil
	}
	var entries []*entry
	for _, p := range ports {
		row := p.indexed[rec.table]
		for _, i := range indexes {
			if row[i] == nil {
				row[i] = newEntry(rec, p.name+"|"+strconv.Itoa(i))
			}
			entries = append(entries, row[i])
		}
		p.indexed[rec.table] = row
	}
	return entries
}

// markLeftOut accounts for the part of a key that Weir lacks, if there is a reason.
func markLeftOut(fields []*field, kept int, reason string) {
	for _, f := range fields {
		switch {
		case reason == "":
		case kept == 0:
			f.Mark(importer.Unsupported, "%s", reason)
		default:
			f.Mark(importer.Approximated, "left out in part: %s", reason)
		}
	}
}

// indexList reads a list such as "0-2,5". It returns the indexes that Weir has,
// each once, and whether there were others.
func (m *merger) indexList(rec *record, text string) (indexes []int, beyond bool) {
	var seen [maxIndex + 1]bool
	for part := range strings.SplitSeq(text, ",") {
		first, last := 1, 0
		if match := indexRange.FindStringSubmatch(part); match != nil {
			first, _ = strconv.Atoi(match[1]) // three digits always fit
			last, _ = strconv.Atoi(cmp.Or(match[2], match[1]))
		}
		if first > last {
			m.fail(rec.pos, rec.path(), "%q is not a number or a rising range, such as 3 or 3-4", importer.Clip(part))
			return nil, false
		}
		beyond = beyond || last > maxIndex
		for i := first; i <= min(last, maxIndex); i++ {
			if !seen[i] {
				seen[i], indexes = true, append(indexes, i)
			}
		}
	}
	return indexes, beyond
}

// portList reads a list of ports and ranges of ports. If it leaves any out, it says why.
func (m *merger) portList(rec *record, text string) (ports []*port, leftOut string) {
	for part := range strings.SplitSeq(text, ",") {
		switch part = strings.TrimSpace(part); {
		case m.err != nil:
			return nil, ""
		case strings.EqualFold(part, "CPU"):
			leftOut = cpuReason
		case strings.EqualFold(part, "global") && rec.table == portQoSMap:
			if m.global == nil {
				m.global = newPort("all", rec.pos)
			}
			ports = append(ports, m.global)
		case portRange.MatchString(part):
			ports = append(ports, m.portsInRange(rec, part)...)
		default:
			ports = append(ports, m.port(rec, part))
		}
	}
	return ports, leftOut
}

// portsInRange reads a range such as Ethernet0-12. SONiC numbers ports by their
// first lane, so where PORT names the ports, the range stands for those in it.
func (m *merger) portsInRange(rec *record, text string) []*port {
	names, err := doc.Expand(portRange.ReplaceAllString(text, "$1..$2"))
	if err != nil {
		m.fail(rec.pos, rec.path(), "%q is not a rising range of at most %d ports, such as Ethernet0-12", importer.Clip(text), maxPorts)
	}
	var ports []*port
	for _, name := range names {
		if m.spend(rec, 1) && (len(m.declared) == 0 || rec.table == portTable || m.declared[strings.ToLower(name)]) {
			ports = append(ports, m.port(rec, name))
		}
	}
	if len(ports) == 0 {
		m.fail(rec.pos, rec.path(), "%q holds none of the ports in PORT", importer.Clip(text))
	}
	return ports
}

// declaredPorts returns the ports in PORT, or none if a range stands for some of them.
func declaredPorts(records []*record) map[string]bool {
	declared := map[string]bool{}
	for _, rec := range records {
		if rec.table != portTable || rec.key == "" {
			continue
		}
		for name := range strings.SplitSeq(rec.key, ",") {
			if name = strings.TrimSpace(name); portRange.MatchString(name) {
				return nil
			}
			declared[strings.ToLower(name)] = true
		}
	}
	return declared
}

// port returns the port of a name in any letter case, making it if need be.
func (m *merger) port(rec *record, name string) *port {
	folded := strings.ToLower(name)
	if p := m.portByName[folded]; p != nil {
		return p
	}
	m.checkName(rec.pos, rec.path(), name)
	switch {
	case folded == "all" || folded == "global":
		m.fail(rec.pos, rec.path(), "%q is not a port, such as Ethernet0", name)
	case len(m.ports) == maxPorts:
		m.fail(rec.pos, rec.path(), "%q makes more than %d ports", importer.Clip(name), maxPorts)
	}
	if stem := "Ethernet"; strings.HasPrefix(folded, "ethernet") {
		name = stem + name[len(stem):]
	}
	p := newPort(name, rec.pos)
	m.ports, m.portByName[folded] = append(m.ports, p), p
	return p
}

// A chassisSlot is one ASIC of a VOQ chassis. Both names are in lower case.
type chassisSlot struct{ host, asic string }

func (s chassisSlot) String() string { return importer.Clip(s.host) + "|" + importer.Clip(s.asic) }

func slotOf(rec *record) (chassisSlot, bool) {
	if tables[rec.table] != byPortIndex || strings.Count(rec.key, "|") != 3 {
		return chassisSlot{}, false
	}
	parts := strings.Split(strings.ToLower(rec.key), "|")
	return chassisSlot{parts[0], parts[1]}, true
}

// localSlot picks the ASIC that the config is for, since each ASIC's config lists
// the queues of the whole chassis. Among those that agree best with DEVICE_METADATA it
// is the one with the most fields, as only local queues have schedulers.
func localSlot(records []*record) chassisSlot {
	metadata := map[string]string{}
	for _, rec := range records {
		if rec.table == deviceMetadata {
			for _, f := range rec.fields {
				metadata[strings.ToLower(f.name)] = strings.ToLower(f.text)
			}
		}
	}
	var best chassisSlot
	var bestRank []int
	fields := map[chassisSlot]int{}
	for _, rec := range records {
		slot, ok := slotOf(rec)
		if !ok {
			continue
		}
		fields[slot] += len(rec.fields)
		rank := []int{0, 0, fields[slot]}
		if slot.host == metadata["hostname"] {
			rank[0] = 1
		}
		if slot.asic == metadata["asic_name"] {
			rank[1] = 1
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = slot, rank
		}
	}
	return best
}
