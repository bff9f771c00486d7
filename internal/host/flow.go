package host

import (
	"fmt"
	"math"
	"strconv"

	"github.com/weir-nos/weir/internal/random"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
	"github.com/weir-nos/weir/sai/units"
)

// endless is the size, in bytes or frames, of a flow that never ends.
const endless = math.MaxInt64 / 2

// wholeFrame is the payload of a frame that has no headers of the host's making.
const wholeFrame units.Bytes = -1

// Stats is what a flow has done so far.
type Stats struct {
	// Sent and Delivered count the data frames that were put on the cable and
	// that reached the receiving host, retransmissions and duplicates included.
	Sent, Delivered int64
	// Retransmitted counts data frames. Timeouts includes those of the handshake.
	Retransmitted, Timeouts int64
	// Goodput counts each payload byte once, when the receiver has it. The whole
	// of a replayed frame is payload.
	Goodput                units.Bytes
	CNPsSent, CNPsReceived int64
	// CNMsReceived counts the CNMs about the flow that came back to the sending
	// host, whatever the transport and whether or not it reacted.
	CNMsReceived int64
	// Done says that the receiver has every byte, which it had Completion after
	// the flow's start. A raw, qcn or pcap flow that lost a frame is never done.
	Done       bool
	Completion units.Duration
	// LastProgress is when Goodput last grew.
	LastProgress vtime.Time
}

// Flow is the accounts of a transfer from one host to another.
type Flow struct {
	from  *Host
	to    *Host
	id    wire.FlowID
	start vtime.Time
	size  units.Bytes // the payload to deliver

	// A flow without a receiving end makes progress by the arrival of its frames.
	frames   int64       // how many there are; 0 if there is a receiving end
	perFrame units.Bytes // the payload of each, or wholeFrame

	stats Stats
}

// Connect makes a flow, which starts by itself at spec.Start after the epoch.
// The epoch must be final, and ids must be distinct and numbered from 1. The
// spec must be valid; it may be shared, and must not change afterwards.
func Connect(spec *Spec, from, to *Host, id wire.FlowID) *Flow {
	env := from.env
	flow := &Flow{from: from, to: to, id: id, start: env.Epoch + spec.Start, size: endless}
	switch {
	case spec.Size > 0:
		flow.size = min(spec.Size, endless)
	case spec.Frames > 0 && spec.Payload > 0:
		flow.size = min(units.Bytes(spec.Frames), endless/spec.Payload) * spec.Payload
	}
	if missing := int(id) + 1 - len(env.flows); missing > 0 {
		env.flows = append(env.flows, make([]*Flow, missing)...)
	}
	env.flows[id] = flow

	from.started++
	draws := flowDraws(env.Seed, from.cfg.Name, from.started, to.cfg.Name)
	switch spec.Transport {
	case DCQCN:
		connectRoCE(flow, spec, from, &draws)
	case DCTCP, TCP:
		connectTCP(flow, spec, from, &draws)
	case Raw:
		connectRaw(flow, spec, from, &draws)
	case QCN:
		connectQCN(flow, spec, from, &draws)
	case Pcap:
		connectReplay(flow, spec, from)
	default:
		panic(fmt.Sprintf("host: no transport %q", spec.Transport))
	}
	return flow
}

// flowDraws returns the stream for the ports, first sequence numbers and jitter
// of a host's nth flow. The flows of other hosts do not shift it.
func flowDraws(seed uint64, from string, n int, to string) random.Stream {
	return random.New(seed, "host "+from+" flow "+strconv.Itoa(n)+" to "+to)
}

// Stats returns the flow's accounts.
func (f *Flow) Stats() Stats { return f.stats }

// countFrames readies a flow that has no receiving end for frames of spec.FrameSize.
// It returns the payload of each.
func (f *Flow) countFrames(spec *Spec) int {
	f.frames, f.perFrame = endless, max(spec.FrameSize-spec.Headers(f.from.cfg.VLAN != 0), 0)
	if spec.Frames > 0 {
		f.frames = spec.Frames
	} else if spec.Size > 0 && f.perFrame > 0 {
		f.frames = framesFor(f.size, f.perFrame)
	}
	return int(f.perFrame)
}

// dataFrame returns an empty frame that is about to go on the cable.
func (f *Flow) dataFrame(pool *wire.Pool) *wire.Frame {
	frame := pool.Get()
	frame.Flow = f.id
	f.stats.Sent++
	return frame
}

// feedbackFrame returns an empty frame for a handshake, an acknowledgement or a CNP.
func (f *Flow) feedbackFrame(pool *wire.Pool) *wire.Frame {
	frame := pool.Get()
	frame.Flow = f.id | wire.Feedback
	return frame
}

// arrived counts a data frame that has reached the receiving host.
func (f *Flow) arrived(now vtime.Time, frame *wire.Frame) {
	f.stats.Delivered++
	if f.frames == 0 {
		return
	}
	payload := f.perFrame
	if payload == wholeFrame {
		payload = units.Bytes(frame.Size)
	}
	if payload > 0 {
		f.progress(now, min(payload, f.size-f.stats.Goodput))
	}
	if f.stats.Delivered == f.frames {
		f.finish(now)
	}
}

// progress counts payload that is new to the receiver.
func (f *Flow) progress(now vtime.Time, n units.Bytes) {
	f.stats.Goodput += n
	f.stats.LastProgress = now
	if f.stats.Goodput == f.size {
		f.finish(now)
	}
}

func (f *Flow) finish(now vtime.Time) { f.stats.Done, f.stats.Completion = true, now-f.start }

// framesFor returns how many frames carry size bytes.
func framesFor(size, perFrame units.Bytes) int64 { return int64((size + perFrame - 1) / perFrame) }
