//go:build system && linux

package systest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/image/internal/initramfs"
)

var (
	rounds = flag.Int("rounds", 5, "how many times the benchmark boots each system")
	accel  = flag.String("accel", "tcg", "the benchmark's accelerator")
)

const ratioGoal = 1.5

// bareImage returns a directory like an image's, whose initramfs has only u-root's init and shell.
func bareImage(b *testing.B, image string) string {
	b.Helper()
	dir := b.TempDir()
	var tree initramfs.Tree
	tree.Device("/dev/console", 0o600, 5, 1)
	for path, name := range map[string]string{"/init": "init", "/bin/defaultsh": "gosh"} {
		file := filepath.Join(dir, name)
		imagetest.Must(b, goBuild(file, "-ldflags=-s -w", "-tags=goshliner", "github.com/u-root/u-root/cmds/core/"+name))
		tree.File(path, 0o755, imagetest.Read(b, file))
	}
	archive, err := tree.Archive()
	imagetest.Must(b, err)
	write(b, dir, "initramfs", string(archive))
	for _, name := range []string{"vmlinuz", "weir.img"} {
		imagetest.Must(b, os.Symlink(filepath.Join(image, name), filepath.Join(dir, name)))
	}
	return dir
}

// timeBoot returns a guest, and the seconds that its console took to show a text.
func timeBoot(b *testing.B, dir, text string) (*imagetest.Guest, float64) {
	b.Helper()
	g := imagetest.Start(b, exec.Command(weirImage(), "boot", "--dir", dir, "--direct", "--accel", *accel, "--memory", "256", "--port", "none", "--port", "none"))
	g.Await("the management port") // which is said just before QEMU starts
	start := time.Now()
	g.Await(text)
	return g, time.Since(start).Seconds()
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func spread(values []float64) string {
	return fmt.Sprintf("%.2f (%.2f-%.2f)", median(values), slices.Min(values), slices.Max(values))
}

// BenchmarkImage is make bench-image. docs/performance.md has the method.
func BenchmarkImage(b *testing.B) {
	if *rounds < 1 {
		b.Fatal("-rounds must be at least 1")
	}
	missed := false
	b.Cleanup(func() { // after the guests' own, which would log every console
		if missed {
			b.Error("a goal is missed")
		}
	})
	image := filepath.Join(work, "default")
	imagetest.Must(b, buildImage(image))
	bare := bareImage(b, image)

	var weirs, bares, ratios, available []float64
	for round := range *rounds {
		turns := []func(){func() {
			g, seconds := timeBoot(b, image, "weir: ready")
			defer g.Cut()
			g.Await("from the DHCP server")
			g.Run("weir show ports")
			found := regexp.MustCompile(`MemAvailable: *(\d+) kB`).FindStringSubmatch(g.Run("cat /proc/meminfo"))
			if found == nil {
				b.Fatal("the guest does not say how much memory is left")
			}
			kiB, _ := strconv.ParseFloat(found[1], 64) // it is digits
			weirs, available = append(weirs, seconds), append(available, kiB/1024)
		}, func() {
			g, seconds := timeBoot(b, bare, "Welcome to u-root")
			g.Cut()
			bares = append(bares, seconds)
		}}
		turns[round%2]()
		turns[1-round%2]()
		ratios = append(ratios, weirs[round]/bares[round])
	}

	megabytes := func(dir, name string) float64 { return float64(len(imagetest.Read(b, filepath.Join(dir, name)))) / 1e6 }
	kernel, root := megabytes(image, "vmlinuz"), megabytes(image, "initramfs")
	fmt.Printf("\nkernel and initramfs  %.1f + %.1f = %.1f MB; goal under %.0f. The bare initramfs has %.1f MB\n", kernel, root, kernel+root, imagetest.SizeGoal/1e6, megabytes(bare, "initramfs"))
	fmt.Printf("available of 256 MiB  %s MiB\n", spread(available))
	fmt.Printf("to weir: ready        %s s, with %s\n", spread(weirs), *accel)
	fmt.Printf("to u-root's init      %s s\n", spread(bares))
	fmt.Printf("ratio                 %s; goal at most %.1f\n\n", spread(ratios), ratioGoal)
	missed = kernel+root >= imagetest.SizeGoal/1e6 || median(ratios) > ratioGoal
}
