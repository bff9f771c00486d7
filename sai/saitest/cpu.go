package saitest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir-nos/weir/sai"
)

// cpuChecks cover the calls and events that need no traffic from outside.
var cpuChecks = []check{
	{"counters", checkCounters},
	{"send", checkSend},
	{"events/link", checkLinkEvents},
}

func (s *session) counters(keys ...sai.Key) []sai.Sample {
	samples := must(s, "Counters", func(ctx context.Context, d sai.Driver) ([]sai.Sample, error) { return d.Counters(ctx, keys) })
	s.expect(len(samples) == len(keys), "Counters gave %d samples for %d keys", len(samples), len(keys))
	for i, k := range keys {
		s.expect(samples[i].Key == k, "Counters gave sample %d for %v, not for %s", i, samples[i].Key, sai.Name(k))
	}
	return samples
}

func checkCounters(s *session) string {
	_, err := call(s, "Counters", func(ctx context.Context, d sai.Driver) ([]sai.Sample, error) {
		return d.Counters(ctx, []sai.Key{sai.PortKey(name)})
	})
	s.expect(errors.Is(err, sai.ErrNotFound), "Counters of a port that does not exist gave the error %v; want %q", err, sai.ErrNotFound)

	s.put(s.supported()...)
	keys := slices.DeleteFunc(sortedKeys(s.model.State()), func(k sai.Key) bool {
		return !slices.Contains([]sai.Kind{sai.KindPort, sai.KindQueue, sai.KindPriorityGroup, sai.KindBufferPool}, k.Kind())
	})
	slices.Reverse(keys) // so that a driver which sorts them is found out
	before, after, n := s.counters(keys...), s.counters(keys...), 0
	for i, k := range keys {
		for _, counter := range slices.Sorted(maps.Keys(before[i].Values)) {
			was := before[i].Values[counter]
			now, ok := after[i].Values[counter]
			s.expect(ok, "%s of %s was there, and then was not", counter, sai.Name(k))
			isLevel := counter == sai.HeldBytes || counter == sai.HeadroomBytes || strings.Contains(string(counter), "peak")
			s.expect(now >= was || isLevel, "%s of %s fell from %d to %d", counter, sai.Name(k), was, now)
			n++
		}
	}
	if s.caps.Recovery {
		_, ok := s.counters(s.a)[0].Values[sai.PausedNanoseconds(lossless)]
		s.expect(ok, "Recovery is set, but %s has no %s", s.a, sai.PausedNanoseconds(lossless))
	}
	if n == 0 {
		s.skipf("%s keeps no counters", s.caps.Chip)
	}
	return fmt.Sprintf("%d counters of %d objects came in the order asked for, and none fell", n, len(keys))
}

// linkUp waits for a port's link, and reports whether it came. Only a tester is known to have a cable.
func (s *session) linkUp(port sai.PortKey) bool {
	isUp := func() bool { return s.events.isUp(port) }
	if !s.caps.Testable {
		return s.events.await(min(s.cfg.Timeout, 2*time.Second), isUp)
	}
	s.expect(s.events.await(s.cfg.Timeout, isUp), "%s was brought up, but no LinkEvent said so", port)
	return true
}

func (s *session) send(frames ...sai.Frame) (int, error) {
	return call(s, "Send", func(ctx context.Context, d sai.Driver) (int, error) { return d.Send(ctx, frames) })
}

func checkSend(s *session) string {
	s.put(s.port(s.a))
	good, lost := sai.Frame{Port: s.a, Data: lldpFrame(1)}, sai.Frame{Port: name, Data: lldpFrame(2)}
	n, err := s.send(lost)
	s.expect(n == 0 && err != nil, "Send by a port that does not exist took %d frames, with the error %v", n, err)

	up := s.linkUp(s.a)
	if n, err = s.send(good, good); err != nil && !up {
		s.expect(n < 2, "Send took both frames, and still failed: %v", err)
		s.skipf("the link of %s is down, and Send said: %v", s.a, err)
	}
	s.expect(n == 2 && err == nil, "Send took %d of 2 frames, with the error %v", n, err)
	n, err = s.send(good, lost, good)
	s.expect(n == 1 && err != nil, "Send of 3 frames, the second by a port that does not exist, took %d, with the error %v", n, err)
	return "frames were taken, up to one for a port that does not exist"
}

func checkLinkEvents(s *session) string {
	s.put(s.port(s.a))
	if !s.linkUp(s.a) {
		s.skipf("the link of %s did not come up, or no LinkEvent said so", s.a)
	}
	for _, up := range []bool{false, true} {
		s.events.forget()
		edit(s, s.a, func(p *sai.Port) { p.AdminUp = up })
		s.expect(s.events.await(s.cfg.Timeout, func() bool { return s.events.has(sai.LinkEvent{Port: s.a, Up: up}) }),
			"AdminUp of %s became %t, but no LinkEvent followed", s.a, up)
	}
	return "a port was reported up, down and up again"
}
