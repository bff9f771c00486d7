package doc

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// MaxNames is how many names one range, or one list of ranges, may stand for.
const MaxNames = 65536

// A range runs over a name's last number. The stem may be repeated: eth1..eth16.
var rangePattern = regexp.MustCompile(`^(.*?)([0-9]{1,9})\.\.(.*?)([0-9]{1,9})$`)

// Expand returns the names that text stands for: a name, a range such as
// eth1..16, or several of either with commas between. A range that starts with
// a zero, as h01..16 does, keeps its width.
func Expand(text string) ([]string, error) {
	var names []string
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		if part == "" {
			return nil, fmt.Errorf("%q has an empty name", text)
		}
		if !strings.Contains(part, "..") {
			names = append(names, part)
			continue
		}
		m := rangePattern.FindStringSubmatch(part)
		if m == nil || (m[3] != "" && m[3] != m[1]) || strings.Contains(m[1], "..") {
			return nil, fmt.Errorf("%q is not a range such as eth1..16", part)
		}
		first, _ := strconv.Atoi(m[2]) // nine digits always fit
		last, _ := strconv.Atoi(m[4])
		if last < first {
			return nil, fmt.Errorf("the range %q runs backwards", part)
		}
		if n := len(names) + last - first + 1; n > MaxNames {
			return nil, fmt.Errorf("%q makes %d names; the limit is %d", part, n, MaxNames)
		}
		width := 0
		if m[2][0] == '0' {
			width = len(m[2])
		}
		for i := first; i <= last; i++ {
			names = append(names, fmt.Sprintf("%s%0*d", m[1], width, i))
		}
	}
	if len(names) > MaxNames {
		return nil, fmt.Errorf("the list has %d names; the limit is %d", len(names), MaxNames)
	}
	return names, nil
}

// Contract is the inverse of [Expand]: it joins runs of consecutive names into ranges.
func Contract(names []string) []string {
	var out []string
	for i := 0; i < len(names); {
		stem, first, ok := splitNumber(names[i])
		run := 1
		for ok && i+run < len(names) && names[i+run] == stem+strconv.Itoa(first+run) {
			run++
		}
		if run == 1 {
			out = append(out, names[i])
		} else {
			out = append(out, names[i]+".."+strconv.Itoa(first+run-1))
		}
		i += run
	}
	return out
}

// splitNumber cuts a name before its last number, if it ends in a plainly written one.
func splitNumber(name string) (stem string, n int, ok bool) {
	stem = strings.TrimRight(name, "0123456789")
	digits := name[len(stem):]
	n, err := strconv.Atoi(digits)
	return stem, n, err == nil && len(digits) < 9 && strconv.Itoa(n) == digits
}

// CompareNames orders names as people do, with eth2 before eth10.
func CompareNames(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		i, j := digitRun(x), digitRun(y)
		if i == 0 || j == 0 {
			i, j = 1, 1
		}
		if c := cmp.Or(cmp.Compare(i, j), strings.Compare(x[:i], y[:j])); c != 0 {
			return c
		}
		x, y = x[i:], y[j:]
	}
	return cmp.Compare(len(a), len(b))
}

func digitRun(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
