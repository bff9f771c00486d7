package dcbx_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/lldp/dcbx"
	"github.com/weir-nos/weir/sai/units"
)

var (
	low  = units.MAC{2, 0, 0, 0, 1, 0xff}
	high = units.MAC{2, 0, 0, 0, 2, 0}

	ours, theirs = units.SetOf(3), units.SetOf(4, 5)
)

func peer(mac units.MAC, tlvs dcbx.TLVs) []lldp.Neighbour {
	return []lldp.Neighbour{{PDU: lldp.PDU{Org: tlvs.Encode()}, Source: mac}}
}

func pfc(willing bool, enabled units.PrioritySet) *dcbx.PFC {
	return &dcbx.PFC{Willing: willing, Capacity: 8, Enabled: enabled}
}

func ets(willing bool, share uint8) *dcbx.ETSConfig {
	return &dcbx.ETSConfig{Willing: willing, MaxClasses: 8, Tables: tables(share)}
}

func TestPFCWillingRules(t *testing.T) {
	kept := dcbx.Result{PFC: ours, PeerPFC: theirs}
	mismatch := dcbx.Result{PFC: ours, PeerPFC: theirs, PFCMismatch: true}
	adopted := dcbx.Result{PFC: theirs, PeerPFC: theirs, PFCAdopted: true}
	for _, c := range []struct {
		name              string
		local, peer       *dcbx.PFC
		localMAC, peerMAC units.MAC
		want              dcbx.Result
	}{
		{"neither willing", pfc(false, ours), pfc(false, theirs), high, low, mismatch},
		{"neither willing, but alike", pfc(false, ours), pfc(false, ours), high, low, dcbx.Result{PFC: ours, PeerPFC: ours}},
		{"peer has PFC off", pfc(false, ours), pfc(false, 0), high, low, dcbx.Result{PFC: ours, PFCMismatch: true}},
		{"we are willing and lower", pfc(true, ours), pfc(false, theirs), low, high, adopted},
		{"we are willing and higher", pfc(true, ours), pfc(false, theirs), high, low, adopted},
		{"peer is willing and lower", pfc(false, ours), pfc(true, theirs), high, low, kept},
		{"both willing, we are lower", pfc(true, ours), pfc(true, theirs), low, high, kept},
		{"both willing, we are higher", pfc(true, ours), pfc(true, theirs), high, low, adopted},
		{"both willing, one address", pfc(true, ours), pfc(true, theirs), low, low, mismatch},
		{"peer sends none", pfc(true, ours), nil, high, low, dcbx.Result{PFC: ours}},
		{"we send none to adopt", nil, pfc(true, theirs), low, high, dcbx.Result{PeerPFC: theirs, PFCMismatch: true}},
	} {
		equal(t, c.name, dcbx.Negotiate(dcbx.TLVs{PFC: c.local}, c.localMAC, peer(c.peerMAC, dcbx.TLVs{PFC: c.peer})), c.want)
	}
}

func TestETSWillingRules(t *testing.T) {
	kept, adopted := dcbx.Result{ETS: tables(10)}, dcbx.Result{ETS: tables(30), ETSAdopted: true}
	for _, c := range []struct {
		name  string
		local *dcbx.ETSConfig
		peer  dcbx.TLVs
		want  dcbx.Result
	}{
		{"unwilling", ets(false, 10), dcbx.TLVs{ETS: ets(false, 20), Recommendation: new(tables(30))}, kept},
		{"willing", ets(true, 10), dcbx.TLVs{ETS: ets(false, 20), Recommendation: new(tables(30))}, adopted},
		{"both willing", ets(true, 10), dcbx.TLVs{ETS: ets(true, 20), Recommendation: new(tables(30))}, adopted},
		{"only a recommendation", ets(true, 10), dcbx.TLVs{Recommendation: new(tables(30))}, adopted},
		{"no recommendation", ets(true, 10), dcbx.TLVs{ETS: ets(false, 20)}, kept},
		{"no ETS here", nil, dcbx.TLVs{Recommendation: new(tables(30))}, dcbx.Result{}},
	} {
		equal(t, c.name, dcbx.Negotiate(dcbx.TLVs{ETS: c.local}, low, peer(high, c.peer)), c.want)
	}
}

func TestInvalidRecommendationIsRefused(t *testing.T) {
	for reason, spoil := range map[string]func(*dcbx.Tables){
		"has bandwidths that total 99%, not 100%":              func(t *dcbx.Tables) { t.Bandwidth[0]-- },
		"has bandwidths that total 356%, not 100%":             func(t *dcbx.Tables) { t.Bandwidth[2], t.Bandwidth[3] = 128, 128 },
		"gives traffic class 7 the reserved algorithm 3":       func(t *dcbx.Tables) { t.Algorithm[7] = 3 },
		"puts priority 2 in traffic class 8; the highest is 7": func(t *dcbx.Tables) { t.Queue[2] = 8 },
	} {
		bad := tables(30)
		spoil(&bad)
		neighbours := peer(high, dcbx.TLVs{Recommendation: &bad})

		r := dcbx.Negotiate(dcbx.TLVs{ETS: ets(true, 10)}, low, neighbours)
		equal(t, "error", message(r.Malformed), "dcbx: the ETS recommendation TLV "+reason)
		r.Malformed = nil
		equal(t, "willing", r, dcbx.Result{ETS: tables(10)})
		equal(t, "unwilling", dcbx.Negotiate(dcbx.TLVs{ETS: ets(false, 10)}, low, neighbours), r)
	}
}

func TestOnlyASoleNeighbourIsAPeer(t *testing.T) {
	local := dcbx.TLVs{ETS: ets(true, 10), PFC: pfc(true, ours)}
	apps := []dcbx.App{{Selector: dcbx.TCP, Protocol: 3260, Priority: 4}}
	one := peer(low, dcbx.TLVs{Recommendation: new(tables(30)), PFC: pfc(false, theirs), Apps: apps})

	equal(t, "one", dcbx.Negotiate(local, high, one), dcbx.Result{
		ETS: tables(30), ETSAdopted: true, PFC: theirs, PFCAdopted: true, PeerPFC: theirs, Apps: apps,
	})
	configured := dcbx.Result{ETS: tables(10), PFC: ours}
	equal(t, "none", dcbx.Negotiate(local, high, nil), configured)
	equal(t, "two", dcbx.Negotiate(local, high, append(one, lldp.Neighbour{})), configured)
}

func TestMalformedTLVCountsAsAbsent(t *testing.T) {
	n := lldp.Neighbour{PDU: *pduWith(t, "fe05 0080c2 0b 08  fe19 0080c2 0a 00"+tablesHex)}
	r := dcbx.Negotiate(dcbx.TLVs{ETS: ets(true, 10), PFC: pfc(true, ours)}, high, []lldp.Neighbour{n})
	equal(t, "error", message(r.Malformed), "dcbx: the PFC configuration TLV is too short: its length is 5, not 6")
	r.Malformed = nil
	equal(t, "result", r, dcbx.Result{ETS: tables(60), ETSAdopted: true, PFC: ours})
}

// An end is a port that advertises what it has negotiated.
type end struct {
	*lldp.Port
	mac        units.MAC
	configured dcbx.TLVs
	result     dcbx.Result
	writes     int // how often the values in operation have changed
}

func newEnd(mac units.MAC, configured dcbx.TLVs) *end {
	e := &end{Port: lldp.NewPort(mac, lldp.DefaultConfig()), mac: mac, configured: configured}
	e.result = dcbx.Negotiate(configured, mac, nil)
	e.SetLink(0, true)
	return e
}

// step returns the frame that is due, or nil.
func (e *end) step(t *testing.T, now time.Duration) []byte {
	t.Helper()
	e.Advance(now)
	r := dcbx.Negotiate(e.configured, e.mac, e.Neighbours())
	if r.PFC != e.result.PFC || r.ETS != e.result.ETS {
		e.writes++
	}
	e.result = r

	said := e.configured
	said.ETS, said.PFC = new(*said.ETS), new(*said.PFC)
	said.ETS.Tables, said.PFC.Enabled = r.ETS, r.PFC
	if err := e.SetLocal(now, lldp.PDU{Chassis: lldp.ChassisMAC(e.mac), Port: lldp.PortMAC(e.mac), Org: said.Encode()}); err != nil {
		t.Fatal(err)
	}
	return e.Transmit(now)
}

func TestTwoPortsConverge(t *testing.T) {
	for _, c := range []struct {
		lowWilling, highWilling bool
		lowPFC, highPFC         units.PrioritySet
	}{
		{false, false, ours, theirs},
		{false, true, ours, ours},
		{true, false, theirs, theirs},
		{true, true, ours, ours},
	} {
		t.Run(fmt.Sprint(c.lowWilling, c.highWilling), func(t *testing.T) {
			a := newEnd(low, dcbx.TLVs{ETS: ets(c.lowWilling, 10), Recommendation: new(tables(11)), PFC: pfc(c.lowWilling, ours)})
			b := newEnd(high, dcbx.TLVs{ETS: ets(c.highWilling, 20), Recommendation: new(tables(21)), PFC: pfc(c.highWilling, theirs)})
			// The frames cross on the wire, which is what would make a careless pair swap for ever.
			for now := time.Duration(0); now < 10*time.Minute; now += 250 * time.Millisecond {
				toB, toA := a.step(t, now), b.step(t, now)
				if toA != nil {
					a.Receive(now, toA)
				}
				if toB != nil {
					b.Receive(now, toB)
				}
			}
			check := func(e *end, willing bool, enabled units.PrioritySet, own, recommended uint8) {
				share, writes := own, 0
				if willing {
					share, writes = recommended, 1
				}
				equal(t, "PFC", e.result.PFC, enabled)
				equal(t, "mismatch", e.result.PFCMismatch, c.lowPFC != c.highPFC)
				equal(t, "ETS", e.result.ETS, tables(share))
				equal(t, "writes", e.writes, writes)
				// One at link-up, four of fast start, and one every 30 s.
				equal(t, "frames", e.Stats().FramesOut, 1+4+19)
			}
			check(a, c.lowWilling, c.lowPFC, 10, 21)
			check(b, c.highWilling, c.highPFC, 20, 11)
		})
	}
}
