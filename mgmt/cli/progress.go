package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/weir-nos/weir/mgmt/internal/report"
	"github.com/weir-nos/weir/sai/units"
)

// progress keeps one line up to date on a terminal, once a run has taken a
// while. Anywhere else it writes nothing.
type progress struct {
	terminal    io.Writer
	began, next time.Time
	shown       bool
}

const eraseLine = "\r\x1b[K"

func newProgress(w io.Writer) *progress {
	p := &progress{began: time.Now()}
	p.next = p.began.Add(500 * time.Millisecond)
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = w
	}
	return p
}

func (p *progress) show(now, end units.Duration) {
	if p.terminal == nil || time.Now().Before(p.next) {
		return
	}
	done := float64(now) / float64(end)
	left := time.Duration(float64(time.Since(p.began)) * (1 - done) / done)
	fmt.Fprintf(p.terminal, "%srunning: %s of %v (%.0f%%), about %v left", eraseLine, report.Time(now), end, 100*done, left.Round(time.Second))
	p.next, p.shown = time.Now().Add(200*time.Millisecond), true
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, eraseLine)
	}
}
