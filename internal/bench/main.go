// Command bench compares the simulator's speed with ns-3's on the same two
// workloads. It alternates between them, so that both see the same machine, and
// prints the median of each round's ratio. It exits 1 if a target is missed.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/weir-nos/weir/sai/units"
)

type workload struct {
	number     string
	leastRatio float64
	mostMemory units.Bytes
}

var workloads = []workload{{"1", 30, 150 * units.MB}, {"2", 20, 150 * units.MB}}

func main() {
	log.SetFlags(0)
	weir := flag.String("weir", "bin/weir", "the `program` to measure")
	dir := flag.String("dir", "../shared/bench", "the `folder` with w1.yaml, w2.yaml and ns3")
	rounds := flag.Int("rounds", 5, "how often to run each side")
	flag.Parse()
	if *rounds < 1 {
		log.Fatal("bench: -rounds must be at least 1")
	}

	met := true
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tWeir, hops/CPU s\tns-3, hops/CPU s\tratio\trange\ttarget\tpeak memory")
	for _, w := range workloads {
		var (
			ours, theirs, ratios []float64
			memory               units.Bytes
		)
		for round := range *rounds {
			rate, resident, err := runWeir(*weir, filepath.Join(*dir, "w"+w.number+".yaml"))
			if err != nil {
				log.Fatalf("bench: weir: %v", err)
			}
			peer, err := runNS3(filepath.Join(*dir, "ns3"), w.number)
			if err != nil {
				log.Fatalf("bench: ns-3: %v", err)
			}
			log.Printf("W%s round %d: %.0f against %.0f", w.number, round+1, rate, peer)
			ours, theirs, ratios, memory = append(ours, rate), append(theirs, peer), append(ratios, rate/peer), max(memory, resident)
		}
		fmt.Fprintf(table, "W%s\t%.0f\t%.0f\t%.1fx\t%.1f-%.1f\t%.0fx\t%d MB\n", w.number,
			median(ours), median(theirs), median(ratios), slices.Min(ratios), slices.Max(ratios), w.leastRatio, memory/units.MB)
		met = met && median(ratios) >= w.leastRatio && memory < w.mostMemory
	}
	table.Flush()
	fmt.Println("Medians, without set-up. Debian builds ns-3 with logging compiled in; an optimised build is faster.")
	if !met {
		log.Fatal("bench: a target was missed")
	}
}

// runWeir returns hops per CPU second, and the peak resident memory as Linux reports it.
func runWeir(program, scenario string) (float64, units.Bytes, error) {
	cmd := exec.Command(program, "run", "--json", scenario)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, 0, err
	}
	var result struct {
		Seconds float64 `json:"run-cpu-seconds"`
		Metrics struct {
			Hops float64 `json:"hops"`
		} `json:"metrics"`
	}
	if err := json.Unmarshal(out, &result); err != nil {
		return 0, 0, err
	}
	resident := units.Bytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * units.KiB
	return result.Metrics.Hops / result.Seconds, resident, nil
}

func runNS3(script, number string) (float64, error) {
	cmd := exec.Command("bash", script, number)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
