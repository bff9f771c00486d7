package saitest

import (
	"context"
	"slices"

	"github.com/weir-nos/weir/sai"
	"github.com/weir-nos/weir/sai/units"
)

// traffic returns a check that needs a [sai.Tester].
func traffic(script func(*session) string) func(*session) string {
	return func(s *session) string {
		if _, ok := s.driver.(sai.Tester); !ok || !s.caps.Testable {
			s.skipf("the driver cannot put frames on its own cables")
		}
		s.exercise(nil, 0) // what an earlier check left behind
		return script(s)
	}
}

func (s *session) exercise(in []sai.Frame, wait units.Duration) []seen {
	frames := must(s, "Exercise", func(ctx context.Context, d sai.Driver) ([]sai.Frame, error) {
		return d.(sai.Tester).Exercise(ctx, in, wait)
	})
	out := make([]seen, len(frames))
	for i, f := range frames {
		out[i] = decode(f)
	}
	return out
}

// settling is time enough for the longest pause to run out, and for any check's frames to leave.
func (s *session) settling() units.Duration {
	return min(s.caps.Ports[s.a], s.caps.Ports[s.b]).Time(16 * units.MiB)
}

// play has frames arrive once both links are up, and returns all that leaves.
func (s *session) play(in ...[]sai.Frame) []seen {
	s.linkUp(s.a)
	s.linkUp(s.b)
	return s.exercise(slices.Concat(in...), s.settling())
}

// backlog has frames arrive while port b's transmitter is stopped, so that its
// queues fill as if there were no other way out, and returns all that leaves.
func (s *session) backlog(in ...[]sai.Frame) []seen {
	edit(s, s.b, func(p *sai.Port) { p.Stopped = true })
	out := s.play(in...)
	s.expect(len(s.delivered(out)) == 0, "%d frames left %s while it was stopped", len(s.delivered(out)), s.b)
	edit(s, s.b, func(p *sai.Port) { p.Stopped = false })
	return append(out, s.play()...)
}

// putPath makes a bridge that leads from port a to host B, and to a queue for each priority.
func (s *session) putPath() {
	s.putBridge()
	s.put(s.staticEntry(s.b))
}

// putQueuedPath is putPath for a check that tells priorities apart.
func (s *session) putQueuedPath() {
	s.putPath()
	if sai.Get[sai.Port](s.model.State(), s.b).PriorityToQueue == (sai.QoSMapKey{}) {
		s.skipf("%s holds too few QoS maps to keep priorities apart", s.caps.Chip)
	}
	s.put(sai.Queue{ID: queueOf(s.b)})
}

func copies(port sai.PortKey, n int, data []byte) []sai.Frame {
	return slices.Repeat([]sai.Frame{{Port: port, Data: data}}, n)
}

// from returns n copies of a packet, to arrive at port a.
func (s *session) from(n int, p packet) []sai.Frame { return copies(s.a, n, p.bytes()) }

func filter(frames []seen, keep func(seen) bool) []seen {
	return slices.DeleteFunc(slices.Clone(frames), func(v seen) bool { return !keep(v) })
}

// delivered returns the packets that left port b.
func (s *session) delivered(out []seen) []seen {
	return filter(out, func(v seen) bool { return v.port == s.b && v.isPacket() })
}

// deliversAll returns the packets that left port b, which must be n.
func (s *session) deliversAll(out []seen, n int) []seen {
	got := s.delivered(out)
	s.expect(len(got) == n, "%d of %d frames left %s", len(got), n, s.b)
	return got
}

func ofPriority(p units.Priority) func(seen) bool {
	return func(v seen) bool { return v.priority() == p }
}

// buffered returns the buffer that one packet takes.
func (s *session) buffered() units.Bytes {
	if s.caps.Buffer.Cell == 0 {
		return frameSize
	}
	return s.caps.Buffer.FrameBytes(frameSize)
}

// near reports whether a count is right, but for the frames that a real chip has in its pipeline.
func near(got, want int) bool { return want-2 <= got && got <= want+2 }

// meter reads an object's counters. The function that it returns checks that
// one has since risen by what the cables showed, if the chip keeps it.
func (s *session) meter(k sai.Key) func(c sai.Counter, want int) {
	before := s.counters(k)[0].Values
	return func(c sai.Counter, want int) {
		if now, ok := s.counters(k)[0].Values[c]; ok {
			s.expect(now-before[c] == uint64(want), "%s of %s rose by %d, but the cables showed %d", c, sai.Name(k), int64(now-before[c]), want)
		}
	}
}
