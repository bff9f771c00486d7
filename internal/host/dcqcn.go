package host

import (
	"github.com/weir-nos/weir/internal/mac"
	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/sai/units"
)

// A reactionPoint is DCQCN's rate control, from section 3.1 of Zhu et al.,
// "Congestion Control for Large-Scale RDMA Deployments", SIGCOMM 2015.
//
// It has no timers on the clock. Their expiries are worked out when the rate or
// alpha is next needed. Both start with the first CNP.
type reactionPoint struct {
	pace       mac.Pace   // of current
	increaseAt vtime.Time // when the rate timer expires; Never at the full rate
	bytesLeft  units.Bytes

	params                *DCQCNParams
	current, target, full units.Rate // R_C, R_T, and the most that either may be
	timerStage, byteStage int        // T and BC
	alpha                 Gain
	notified              bool
	notifiedAt, cutAt     vtime.Time
}

func newReactionPoint(params *DCQCNParams, full units.Rate) reactionPoint {
	r := reactionPoint{params: params, target: full, full: full, alpha: params.Alpha}
	r.setRate(full)
	return r
}

func (r *reactionPoint) setRate(rate units.Rate) {
	r.current, r.pace = rate, mac.PaceOf(rate)
	if rate == r.full {
		r.increaseAt = vtime.Never
	}
}

// notify acts on a CNP: it cuts the rate, and then raises alpha (equation 1).
// Within CutGap of the last cut it only raises alpha.
func (r *reactionPoint) notify(now vtime.Time) {
	p := r.params
	r.catchUp(now)
	if r.notified {
		r.alpha = r.alpha.times((One - p.Gain).power(int64((now - r.notifiedAt) / p.AlphaTimer))) // equation 2
	}
	if !r.notified || now-r.cutAt >= p.CutGap {
		r.target, r.cutAt = r.current, now
		r.timerStage, r.byteStage, r.increaseAt, r.bytesLeft = 0, 0, now+p.RateTimer, p.ByteCounter
		cut := r.current - units.Rate(r.alpha.of(int64(r.current))/2)
		r.setRate(min(max(cut, p.MinRate, 1), r.full))
	}
	r.alpha = r.alpha.times(One-p.Gain) + p.Gain
	r.notified, r.notifiedAt = true, now
}

// catchUp applies every expiry of the rate timer up to now.
func (r *reactionPoint) catchUp(now vtime.Time) {
	for r.increaseAt <= now {
		r.increaseAt += r.params.RateTimer
		r.increase(&r.timerStage)
	}
}

// sent runs the byte counter.
func (r *reactionPoint) sent(n units.Bytes) {
	if r.bytesLeft -= n; r.bytesLeft <= 0 && r.increaseAt != vtime.Never {
		r.bytesLeft = r.params.ByteCounter
		r.increase(&r.byteStage)
	}
}

// increase ends a stage of the timer or the byte counter. The stages that came
// before choose the phase, so fast recovery (equation 3) takes F steps.
func (r *reactionPoint) increase(stage *int) {
	p := r.params
	switch least := min(r.timerStage, r.byteStage); {
	case least > p.FastSteps:
		r.target += units.Rate(least-p.FastSteps) * p.Hyper
	case max(r.timerStage, r.byteStage) >= p.FastSteps:
		r.target += p.Additive // equation 4
	}
	*stage++
	r.target = min(r.target, r.full)
	r.setRate((r.current + r.target + 1) / 2) // rounded up, so that it gets there
}
