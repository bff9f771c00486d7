//go:build system && linux && amd64

package disk

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/u-root/u-root/pkg/cpio"

	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/image/internal/kernel"
	"github.com/weir-nos/weir/internal/slots"
	"github.com/weir-nos/weir/internal/slots/slotstest"
	"github.com/weir-nos/weir/internal/testenv"
)

// tiny returns Debian's kernel, with an init that says which it is and powers off.
func tiny(t *testing.T, version string) System {
	t.Helper()
	release, dir := testenv.Kernel(t)
	init := "#!/busybox sh\n/busybox mount -t proc proc /proc\n/busybox echo \"system " + version + ": $(/busybox cat /proc/cmdline).\"\n/busybox poweroff -f\n"
	var initramfs bytes.Buffer
	archive := cpio.Newc.Writer(&initramfs)
	imagetest.Must(t, cpio.WriteRecords(archive, []cpio.Record{
		cpio.Directory("proc", 0o755),
		cpio.StaticFile("busybox", string(imagetest.Read(t, testenv.Tool(t, "busybox"))), 0o755),
		cpio.StaticFile("init", init, 0o755),
	}))
	imagetest.Must(t, cpio.WriteTrailer(archive))
	return System{"amd64", version, imagetest.Read(t, filepath.Join(dir, "boot", "vmlinuz-"+release)), initramfs.Bytes()}
}

// guest is a disk for QEMU, and the same disk as package slots sees it from within.
type guest struct {
	*testing.T
	disk string
	slots.Machine
}

func newGuest(t *testing.T, grub []byte) guest {
	t.Helper()
	m := slotstest.New(t)
	g := guest{t, filepath.Join(string(m), "dev/vda"), m}
	imagetest.Must(t, Write(g.disk, tiny(t, "v1"), grub))
	return g
}

// within runs f on copies of the partitions' starts, and then writes those back.
func (g guest) within(f func()) {
	g.Helper()
	files := map[string]int64{slotstest.Record: recordStart, slotstest.SlotA: aStart, slotstest.SlotB: bStart}
	for name, start := range files {
		size := 16 * MiB
		if start == recordStart {
			size = MiB
		}
		slotstest.Write(g, g.Machine, name, readAt(g.T, g.disk, start, size))
	}
	f()
	for name, start := range files {
		g.overwrite(start, slotstest.Read(g, g.Machine, name))
	}
}

func (g guest) overwrite(offset int64, data []byte) {
	g.Helper()
	file, err := os.OpenFile(g.disk, os.O_WRONLY, 0)
	imagetest.Must(g.T, err)
	defer file.Close()
	_, err = file.WriteAt(data, offset)
	imagetest.Must(g.T, err)
}

func (g guest) payload(version string) []byte {
	g.Helper()
	path := filepath.Join(g.TempDir(), "upgrade")
	imagetest.Must(g.T, WriteUpgrade(path, tiny(g.T, version), slotstest.Key(0)))
	return imagetest.Read(g.T, path)
}

func (g guest) upgrade(version string) {
	g.Helper()
	g.within(func() {
		_, err := g.Upgrade(bytes.NewReader(g.payload(version)))
		imagetest.Must(g.T, err)
	})
}

// keep does what init does when a trial of slot b becomes ready, without the boot.
func (g guest) keep() {
	g.Helper()
	g.within(func() {
		slotstest.Reboot(g, g.Machine, "weir.slot=b weir.trial")
		imagetest.Must(g.T, g.Keep(slots.B))
	})
}

// boots checks which system comes up, how its arguments end, and what else the console says.
func (g guest) boots(drive, version, arguments string, phrases ...string) {
	g.Helper()
	ctx, cancel := context.WithTimeout(g.Context(), 5*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, testenv.Tool(g, "qemu-system-x86_64"), "-accel", "tcg", "-M", "q35", "-m", "256",
		"-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
		"-drive", "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.fd",
		"-drive", "if=pflash,format=raw,snapshot=on,file=/usr/share/OVMF/OVMF_VARS_4M.fd",
		"-drive", "if=virtio,format=raw,file="+g.disk+drive).CombinedOutput()
	console := regexp.MustCompile(`\x1b\[[0-9;=?]*[A-Za-z]|\r`).ReplaceAllString(string(out), "")
	g.Log(console)
	imagetest.Must(g.T, err)
	up := regexp.MustCompile(`system ` + version + `: (.* panic=3 console=ttyS0,115200 weir\.record=[-0-9a-f]{36} ` + arguments + `)\.`).FindStringSubmatch(console)
	if up == nil {
		g.Fatalf("%s did not come up with %s", version, arguments)
	}
	slotstest.Write(g, g.Machine, slotstest.CommandLine, []byte(up[1]))
	for _, phrase := range phrases {
		if !strings.Contains(console, phrase) {
			g.Errorf("the console lacks %q", phrase)
		}
	}
	if len(phrases) == 0 && strings.Contains(console, "error:") || strings.Contains(console, "Press any key") {
		g.Error("GRUB complains, or waits")
	}
}

// holds checks the slots' states, as Linux reads what GRUB has left.
func (g guest) holds(a, b slots.State) {
	g.Helper()
	g.within(func() {
		status, err := g.Status()
		imagetest.Must(g.T, err)
		if status.Slots[0].State != a || status.Slots[1].State != b {
			g.Errorf("the status is %+v, want %s and %s", status, a, b)
		}
	})
}

func TestGRUB(t *testing.T) {
	testenv.Tool(t, "apt-get")
	cache, err := os.UserCacheDir()
	imagetest.Must(t, err)
	path, err := (&kernel.Debian{Arch: kernel.Arches["amd64"], Cache: filepath.Join(cache, "weir", "debian"), Say: t.Logf}).Grub(t.Context())
	imagetest.Must(t, err)
	grub, junk := imagetest.Read(t, path), bytes.Repeat([]byte{0xa5}, slots.Sector)

	for name, story := range map[string]func(guest){
		"an upgrade is tried once": func(g guest) {
			g.upgrade("v2")
			g.boots("", "v2", "weir.slot=b weir.trial")
			g.boots("", "v1", "weir.slot=a")
			g.holds(slots.Good, slots.Tried)
		},
		"a kept upgrade stays until the next": func(g guest) {
			g.upgrade("v2")
			g.keep()
			g.boots("", "v2", "weir.slot=b")
			g.upgrade("v3")
			g.boots("", "v3", "weir.slot=a weir.trial")
		},
		"an upgrade that will not load has had its trial": func(g guest) {
			g.upgrade("v2")
			imagetest.Tool(g.T, "mdel", "-i", at(g.disk, bStart), "::initrd")
			g.boots("", "v1", "weir.slot=a", "slot b will not load")
			g.holds(slots.Good, slots.Tried)
		},
		"a good slot that will not load gives way": func(g guest) {
			g.upgrade("v2")
			g.keep()
			imagetest.Tool(g.T, "mcopy", "-o", "-i", at(g.disk, bStart), save(g.T, junk), "::vmlinuz")
			g.boots("", "v1", "weir.slot=a", "slot b will not load")
		},
		"nothing is tried on a disk that cannot be written": func(g guest) {
			g.upgrade("v2")
			g.boots(",readonly=on", "v1", "weir.slot=a", "the upgrade is not tried")
		},
		"the menu has a boot without the watchdog": func(g guest) {
			const config = "::EFI/debian/grub.cfg"
			chosen := imagetest.Tool(g.T, "mtype", "-i", at(g.disk, espStart), config) + "set default=weir-nowatchdog\n"
			imagetest.Tool(g.T, "mcopy", "-o", "-i", at(g.disk, espStart), save(g.T, []byte(chosen)), config)
			g.boots("", "v1", "weir.slot=a weir.nowatchdog")
		},
		"the spare stands in for a damaged record": func(g guest) {
			g.upgrade("v2")
			g.keep()
			g.upgrade("v3")
			g.overwrite(recordStart+slots.LiveRecord, junk)
			g.boots("", "v2", "weir.slot=b", "using its spare")
		},
		"half a slot is passed over even with no record": func(g guest) {
			g.upgrade("v2")
			g.keep()
			g.within(func() {
				payload := g.payload("v3")
				if _, err := g.Upgrade(bytes.NewBuffer(payload[:len(payload)-1])); err == nil {
					g.Fatal("a truncated payload was taken")
				}
			})
			g.overwrite(recordStart, make([]byte, MiB))
			g.boots("", "v2", "weir.slot=b", "its spare are damaged", "slot a will not load")
		},
	} {
		t.Run(name, func(t *testing.T) { story(newGuest(t, grub)) })
	}
}
