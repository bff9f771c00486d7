package config

import "github.com/weir-nos/weir/sai/units"

// The config that only real ports and chips have a use for. Like the rest, it mirrors the YANG module.

// Physical is a port's physical layer. What is not given is left as the platform has it.
type Physical struct {
	FEC      FEC      `yang:"fec"`
	AutoNeg  *bool    `yang:"autoneg"`
	Lanes    []uint32 `yang:"lanes"`
	Breakout uint8    `yang:"breakout"`
}

const maxLanes = 8

// FEC is a kind of forward error correction, spelt as in the module.
type FEC string

// The kinds.
const (
	NoFEC       FEC = "none"
	ReedSolomon FEC = "rs"
	FireCode    FEC = "fc"
)

// CPUPolicer limits the frames that are trapped to the CPU.
type CPUPolicer struct {
	Rate  uint32 `yang:"rate"`
	Burst uint32 `yang:"burst"`
}

// ReactionPoint is a NIC's rate limiter for one CNPV.
type ReactionPoint struct {
	TimeReset units.Duration `yang:"time-reset"`
	ByteReset units.Bytes    `yang:"byte-reset"`
	Threshold uint32         `yang:"threshold"`
	MaxRate   units.Rate     `yang:"max-rate"`
	Additive  units.Rate     `yang:"additive"`
	Hyper     units.Rate     `yang:"hyper"`
	Gain      uint8          `yang:"gain"`
	MinKept   units.Fraction `yang:"min-kept"`
	MinRate   units.Rate     `yang:"min-rate"`
}
