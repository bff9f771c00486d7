package dcbx

import "slices"

// Shares turns a scheduler's weights into percentages for [Tables].Bandwidth.
// They total 100: each is rounded down, and the points left over go to the
// largest remainders, the lower class first among equals. A weight of zero
// stays zero, even if all are; one worth less than a point may become zero.
func Shares(weights [8]uint8) [8]uint8 {
	var shares [8]uint8
	total := 0
	for _, w := range weights {
		total += int(w)
	}
	if total == 0 {
		return shares
	}
	var remainders [8]int
	left := 100
	for i, w := range weights {
		shares[i], remainders[i] = uint8(100*int(w)/total), 100*int(w)%total
		left -= int(shares[i])
	}
	for range left {
		i := slices.Index(remainders[:], slices.Max(remainders[:]))
		shares[i]++
		remainders[i] = 0
	}
	return shares
}
