package agent_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/sai"
)

// A bridge's configs differ in what they say of priority 5. Timers are short, so
// that a few events are enough to run out of credit or to lose a neighbour.
const (
	noCNPV = iota
	automatic
	forcedEdge
	forcedReady
)

var bridgeConfigs = []string{noCNPV: "", automatic: "5: {}", forcedEdge: "5: {defense: edge}", forcedReady: "5: {defense: interior-ready}"}

const bridgeConfig = `
lldp: {interval: 1s, hold: 2, fast-count: 1, credit: 2}
cn: {priorities: {%s}}
ports:
  all: {vlans: {tagged: [1]}}
  eth2: {lldp: {transmit: false, receive: false}}
`

type inputKind uint8

const (
	deadline inputKind = iota // time passes until the agent's next deadline
	receive
	commit
)

type fault uint8

const (
	healthy  fault = iota
	refusing       // every write fails, with no effect
	dying          // one write takes effect but fails, and so there is no way back
)

// input is one thing that happens to a bridge.
type input struct {
	kind  inputKind
	fault fault
	which uint8 // frame or config
}

func (in input) String() string {
	return []string{"deadline", fmt.Sprint("receive LLDPDU ", in.which), "commit {" + bridgeConfigs[in.which] + "}"}[in.kind] +
		[]string{"", " (the driver refuses)", " (the driver dies)"}[in.fault]
}

// outcome is what a bridge does with an input.
type outcome struct {
	next  *snapshot
	sent  []uint8 // LLDPDUs that left by eth1
	wrote bool
	lied  bool // the driver was handed Ready while the chip remapped
}

// snapshot is one state of a bridge.
type snapshot struct {
	agent    *agent.Agent
	now      time.Duration
	config   uint8
	cn       sai.State // the chip's defenses and congestion points; nothing else varies
	mode     string
	remaps   bool
	outcomes map[input]*outcome
}

// bridge is a real agent, driver and chip, which can be put back in any state
// that it has been in. They are deterministic, so each input is run once in each state.
type bridge struct {
	*rig
	peer   *bridge
	layers []*config.Layer
	lldpdu []string // each different one that it has sent
	states map[string]*snapshot
	first  *snapshot
	runs   int
	// hasty plants a fault: the driver acknowledges writes, and applies them only after the agent's turn.
	hasty bool
}

func newBridge(t *testing.T, mac byte, hasty bool) *bridge {
	t.Helper()
	b := &bridge{rig: newRigOf(t, "generic", mac, ports...), states: map[string]*snapshot{}, hasty: hasty}
	for _, cnpvs := range bridgeConfigs {
		layer, err := parse(fmt.Sprintf(bridgeConfig, cnpvs))
		b.must(err)
		b.layers = append(b.layers, layer)
	}
	b.start(fmt.Sprintf(bridgeConfig, bridgeConfigs[automatic]))
	b.first = b.snapshot(0, automatic)
	return b
}

func (b *bridge) cnState() sai.State {
	cn := sai.State{}
	for k, o := range b.state() {
		if k.Kind() == sai.KindDefense || k.Kind() == sai.KindCongestionPoint {
			cn[k] = o
		}
	}
	return cn
}

func (b *bridge) snapshot(now time.Duration, config uint8) *snapshot {
	cn := b.cnState()
	var objects []string
	for _, o := range cn {
		objects = append(objects, fmt.Sprint(o))
	}
	slices.Sort(objects)
	key := fmt.Sprint(config, objects, b.agent.Fingerprint(now))
	if b.states[key] == nil {
		b.states[key] = &snapshot{b.agent, now, config, cn, b.mode(0), b.carried(0, 5) != 5, map[input]*outcome{}}
	}
	return b.states[key]
}

func (b *bridge) write(ops []sai.Op) {
	_, err := b.Driver.Apply(b.t.Context(), ops)
	b.must(err)
}

func (b *bridge) rewind(s *snapshot) {
	var ops []sai.Op
	held := b.cnState()
	for k, o := range held {
		if s.cn[k] == nil {
			ops = append(ops, sai.Op{Old: o})
		}
	}
	for k, o := range s.cn {
		if held[k] != o {
			ops = append(ops, sai.Op{Old: held[k], New: o})
		}
	}
	b.write(ops)
	var err error
	b.agent, err = s.agent.Fork(b.t.Context())
	b.must(err)
	b.idle(5 * time.Microsecond)
	b.ops, b.out = nil, nil
}

// react returns what the bridge does with an input in a state.
func (b *bridge) react(s *snapshot, in input) *outcome {
	if o := s.outcomes[in]; o != nil {
		return o
	}
	b.runs++
	b.rewind(s)
	o := &outcome{}
	var late []sai.Op
	b.intercept = func(op sai.Op, apply func(sai.Op) error) error {
		switch {
		case in.fault == dying && len(b.ops) == 1:
			return errors.Join(apply(op), errChip)
		case in.fault != healthy:
			return errChip
		case b.hasty:
			late = append(late, op)
			return nil
		}
		return apply(op)
	}
	b.onSend = func(f sai.Frame) error {
		o.lied = o.lied || lastByte(f.Data, cnHeader) != 0 && b.carried(0, 5) != 5
		return nil
	}
	now, config, err := b.feed(s, in)
	if in.fault == healthy {
		b.must(err)
	}
	b.write(late)
	if frame := string(b.said(0)); frame != "" {
		if !slices.Contains(b.lldpdu, frame) {
			b.lldpdu = append(b.lldpdu, frame)
		}
		o.sent = []uint8{uint8(slices.Index(b.lldpdu, frame))}
	}
	o.wrote, o.next = len(b.ops) > 0, b.snapshot(now, config)
	s.outcomes[in] = o
	return o
}

func (b *bridge) feed(s *snapshot, in input) (now time.Duration, config uint8, err error) {
	now, config = s.now, s.config
	switch in.kind {
	case commit:
		if _, err = b.agent.Commit(b.t.Context(), b.layers[in.which]); err == nil {
			config = in.which
		}
		return now, config, err
	case receive:
		b.arrive(0, []byte(b.peer.lldpdu[in.which]))
	case deadline:
		now = max(now, b.agent.Deadline())
	}
	err = b.agent.Step(b.t.Context(), now, b.inbox.Take())
	if next := b.agent.Deadline(); next <= now {
		b.t.Fatalf("after a step at %v, the deadline is %v", now, next)
	}
	return now, config, err
}
