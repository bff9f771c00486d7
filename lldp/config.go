package lldp

import "time"

// Config holds an agent's settings. A number that is not positive stands for
// its value in [DefaultConfig].
type Config struct {
	Transmit, Receive bool // together, adminStatus

	Interval     time.Duration // msgTxInterval: between LLDPDUs when nothing changes
	FastInterval time.Duration // msgFastTx: the same during fast start, if it is shorter
	ReinitDelay  time.Duration // reinitDelay: the silence after Transmit is turned off

	Hold          int // msgTxHold: the TTL is this many intervals and one second
	FastCount     int // txFastInit: how many LLDPDUs a new neighbour draws
	Credit        int // txCreditMax: the longest burst; one LLDPDU is earned back each second
	MaxNeighbours int // further ones are refused; see [Port.TooMany]
}

// DefaultConfig returns the standard's defaults, which give a TTL of 121 s,
// with both directions on and room for eight neighbours.
func DefaultConfig() Config {
	return Config{
		Transmit: true, Receive: true,
		Interval: 30 * time.Second, FastInterval: time.Second, ReinitDelay: 2 * time.Second,
		Hold: 4, FastCount: 4, Credit: 5, MaxNeighbours: 8,
	}
}

func (c Config) withDefaults() Config {
	d := DefaultConfig()
	setDefault(&c.Interval, d.Interval)
	setDefault(&c.FastInterval, d.FastInterval)
	setDefault(&c.ReinitDelay, d.ReinitDelay)
	setDefault(&c.Hold, d.Hold)
	setDefault(&c.FastCount, d.FastCount)
	setDefault(&c.Credit, d.Credit)
	setDefault(&c.MaxNeighbours, d.MaxNeighbours)
	return c
}

func setDefault[T int | time.Duration](v *T, d T) {
	if *v <= 0 {
		*v = d
	}
}

// ttl returns txTTL.
func (c *Config) ttl() time.Duration {
	if c.Interval > (maxTTL-time.Second)/time.Duration(c.Hold) {
		return maxTTL
	}
	return c.Interval*time.Duration(c.Hold) + time.Second
}

// burst returns the time that it takes to earn all the credit.
func (c *Config) burst() time.Duration {
	return min(time.Duration(c.Credit), Never/time.Second) * time.Second
}
