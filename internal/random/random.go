// Package random gives each part of a simulation its own repeatable stream of
// numbers, so that a draw in one place never shifts the draws in another.
package random

// Stream is the SplitMix64 generator of Steele, Lea and Flood. Its value is its
// whole state, so converting a seed to a Stream starts one.
type Stream uint64

const golden = 0x9e3779b97f4a7c15

// New returns the stream that a seed gives the part with this name.
func New(seed uint64, name string) Stream {
	seed = Mix(seed) // or a step in the seed would be the same as a step in the first letter
	for _, c := range []byte(name) {
		seed = Mix(seed + golden + uint64(c))
	}
	return Stream(seed)
}

// Uint64 returns the next 64 bits.
func (s *Stream) Uint64() uint64 {
	*s += golden
	return Mix(uint64(*s))
}

// Below returns a number from 0 to n-1: the top 32 bits of a draw, times n, over 2^32.
func (s *Stream) Below(n uint32) uint32 {
	return uint32(s.Uint64() >> 32 * uint64(n) >> 32)
}

// Mix is SplitMix64's output function, a one-to-one scramble of 64 bits.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
