package agent_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/weir-nos/weir/mgmt/internal/agent"
	"github.com/weir-nos/weir/sai"
)

const ms = time.Millisecond

func watching(detection time.Duration) string {
	return fmt.Sprintf(`watchdog: {poll: 10ms}
ports: {all: {speed: 10G, vlans: {tagged: [1]}, pfc: {priorities: [3, 4], watchdog: {detection: %v, restoration: 20ms}}}}`, detection)
}

func TestDrainingQueueIsNoStorm(t *testing.T) {
	r := newRig(t, "generic").start(watching(20 * ms))
	for range 200 {
		r.pause(17578, 3) // 0.9 ms
		r.idle(time.Microsecond)
		r.arrive(1, tagged(3, 60))
		r.run(ms)
	}
	r.wantLogged(0, agent.Watchdog, "")
	equal(t, "frames sent", r.port(0).QueueStats(3).Sent.Frames, 200)
}

func TestEmptyPausedQueueIsNoStorm(t *testing.T) {
	r := newRig(t, "generic").start(watching(20 * ms))
	r.storm(200*ms, 3)
	r.wantLogged(0, agent.Watchdog, "")
}

func TestLatePollIsNoStorm(t *testing.T) {
	r := newRig(t, "generic").start(watching(20 * ms))
	r.queueUp(3)
	r.storm(11*ms, 3)
	r.idle(100 * ms) // the pause lapses, and the agent misses its polls
	r.queueUp(3)
	r.run(100 * ms)
	r.wantLogged(0, agent.Watchdog, "")
}

func TestStuckQueueIsFoundWithinOnePollOfDetection(t *testing.T) {
	for _, detection := range []time.Duration{20 * ms, 23 * ms, 39 * ms} {
		for _, phase := range []time.Duration{0, 50 * time.Microsecond, 5 * ms, 9950 * time.Microsecond} {
			r := newRig(t, "generic").start(watching(detection))
			r.run(10*ms + phase)
			began := r.now()
			r.queueUp(3)
			r.storm(60*ms, 3)
			r.wantLogged(1, agent.Watchdog, "queue 3: pause storm")
			if took := r.logged(agent.Watchdog, "")[0].At - began; took < detection || took > detection+10*ms {
				t.Errorf("detection %v, phase %v: found after %v", detection, phase, took)
			}
		}
	}
}

func TestUnbrokenStormIsFoundOnceAndLeavesNoTrace(t *testing.T) {
	r := newRig(t, "generic").start(watching(20 * ms))
	before := r.state()
	r.queueUp(3, 4)
	r.storm(time.Second, 3, 4)
	equal(t, "recovery", queue(r.state(), 4).Recovery, sai.RecoverDropping)
	equal(t, "the other port's queue", r.carried(0, 4), 4)
	r.run(50 * ms)
	r.wantLogged(2, agent.Watchdog, "pause storm")
	r.wantLogged(2, agent.Watchdog, "is over")
	r.wantState("after the storm", before)
}

func TestWatchdogOutlastsFailedPolls(t *testing.T) {
	r := newRig(t, "generic").start(watching(20 * ms))
	r.countersErr = errChip
	r.idle(10 * ms)
	equal(t, "reported", errors.Is(r.tryStep(), errChip), true)
	r.countersErr = nil
	r.queueUp(3)
	r.storm(40*ms, 3)
	r.wantLogged(1, agent.Watchdog, "pause storm")
}

func TestAdoptedPrioritiesAreWatched(t *testing.T) {
	r := newRig(t, "generic").start("ports: {all: {speed: 10G, vlans: {tagged: [1]}, dcbx: {willing-pfc: true}, pfc: {watchdog: {detection: 20ms}}}}")
	r.hear(0, lldpdu(1, 120, pfcTLV(4)))
	r.queueUp(4)
	r.storm(40*ms, 4)
	r.wantLogged(1, agent.Watchdog, "queue 4: pause storm")
}
