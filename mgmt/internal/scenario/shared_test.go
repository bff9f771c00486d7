package scenario

import (
	"testing"

	"github.com/weir-nos/weir/internal/testenv"
)

func TestSharedScenariosLoad(t *testing.T) {
	for _, tc := range []struct {
		file, chip                            string
		switches, hosts, links, pairs, expect int
	}{
		{"scenarios/sonic-incast.yaml", "tomahawk", 1, 13, 13, 12, 4},
		{"scenarios/tomahawk-headroom.yaml", "tomahawk", 1, 2, 2, 1, 4},
		{"scenarios/trident2-headroom.yaml", "trident2", 1, 2, 2, 1, 3},
		{"bench/w1.yaml", "generic", 1, 17, 17, 16, 3},
		{"bench/w2.yaml", "generic", 80, 128, 384, 128, 3},
	} {
		t.Run(tc.file, func(t *testing.T) {
			s, err := Load(testenv.Shared(t, tc.file), nil)
			if err != nil {
				t.Fatal(err)
			}
			got := [...]int{len(s.Switches), len(s.Hosts), len(s.Links), len(s.Flows[0].Pairs), len(s.Expect)}
			if want := [...]int{tc.switches, tc.hosts, tc.links, tc.pairs, tc.expect}; got != want {
				t.Errorf("switches, hosts, links, pairs and expectations are %v, want %v", got, want)
			}
			if got := s.Switches[0].Chip.Name; got != tc.chip {
				t.Errorf("the chip is %s, want %s", got, tc.chip)
			}
			for _, sw := range s.Switches {
				if _, err := sw.Config.Resolve(sw.Ports); err != nil {
					t.Errorf("%s: %v", sw.Name, err)
				}
			}
		})
	}
}
