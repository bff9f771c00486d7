//go:build system && linux

package image_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/weir-nos/weir/image"
	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/internal/testenv"
)

func shell(t *testing.T, script string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestTheSameInputsGiveTheSameBytes(t *testing.T) {
	testenv.Tool(t, "apt-get")
	testenv.Tool(t, "unshare")
	_, kernel := testenv.Kernel(t)
	private, public := keyPair(t)
	inDirectoryWith(t, map[string]string{"id": private, "id.pub": public, "leaf.yaml": "hostname: leaf\n"})
	shell(t, `mkdir one; tar -C "$1" -c --exclude=.git --exclude=./dist --exclude=./bin . | tar -C one -x; cp -r one another
		cd one; go build -trimpath -o .. ./cmd/weir-image`, testenv.Root())
	const build = `../weir-image build --kernel "$1" --config ../leaf.yaml --ssh-key ../id.pub --signing-key ../id --plugin /bin/sh`
	const asNobody = "unshare --map-user=65534 --map-group=65534 " // who may read root's files, and has none of its powers
	shell(t, "cd one; "+build, kernel)
	shell(t, "cd another; mkdir tmp; touch ../leaf.yaml; umask 077; "+
		"TMPDIR=$PWD/tmp TZ=Asia/Tokyo USER=other GOMAXPROCS=1 GOAMD64=v3 GOFLAGS=-tags=netgo CGO_ENABLED=1 "+asNobody+build, kernel)

	for _, name := range []string{"vmlinuz", "initramfs", "weir.img", "onie-installer-x86_64.bin", "weir.upgrade"} {
		shell(t, `cmp "one/dist/$1" "another/dist/$1"`, name)
	}
}

// TestBoot boots each architecture from Debian's packages, with devices that weir-image boot does not give.
func TestBoot(t *testing.T) {
	testenv.Tool(t, "apt-get")
	for arch, machine := range map[string]string{
		"amd64": "qemu-system-x86_64 -machine q35 -append console=ttyS0",
		"arm64": "qemu-system-aarch64 -machine virt -cpu cortex-a72 -append console=ttyAMA0",
	} {
		t.Run(arch, func(t *testing.T) {
			args := strings.Fields(machine)
			args[len(args)-1] += " trace_event=sched:sched_process_exec"
			args = append(args, strings.Fields(`-accel tcg -m 256 -nodefaults -display none -serial stdio -kernel dist/vmlinuz -initrd dist/initramfs
				-netdev hubport,id=a,hubid=0 -device e1000e,netdev=a,romfile= -netdev hubport,id=b,hubid=1 -device virtio-net-pci,netdev=b,romfile=
				-blockdev null-co,node-name=a,read-zeroes=on -device nvme,drive=a,serial=a
				-blockdev null-co,node-name=b,read-zeroes=on -device qemu-xhci -device usb-storage,drive=b`)...)
			qemu := testenv.Tool(t, args[0])
			inDirectoryWith(t, map[string]string{"leaf.yaml": "hostname: built-in\n", "profile": "a vendor's profile\n"})
			var said bytes.Buffer
			if image.Main([]string{
				"build", "--arch", arch, "--checkout", testenv.Root(), "--only", "vmlinuz,initramfs", "--version", "v7",
				"--config", "leaf.yaml", "--file", "profile:/etc/sai.profile", "--module", "dummy",
			}, &said, &said) != 0 || !strings.Contains(said.String(), "takes no upgrades") {
				t.Fatal(&said)
			}
			if entries, _ := os.ReadDir("dist"); len(entries) != 2 {
				t.Errorf("dist holds %v", entries)
			}
			if size := len(imagetest.Read(t, "dist/vmlinuz")) + len(imagetest.Read(t, "dist/initramfs")); arch == "amd64" && size >= imagetest.SizeGoal {
				t.Errorf("the kernel and initramfs have %d bytes", size)
			}

			g := imagetest.Start(t, exec.Command(qemu, args[1:]...))
			g.Await("weir: ready")
			g.Await("$ ")
			for command, want := range map[string]string{
				"weir show config":                    "built-in",
				"hostname":                            "built-in",
				"cat /etc/os-release":                 `VERSION="v7"`,
				"cat /etc/sai.profile":                "a vendor's profile",
				"ls /sys/bus/pci/drivers/e1000e":      "0000:",
				"ip link add d0 type dummy && lsmod":  "dummy ", // which the kernel asks modprobe for
				"until ls /dev/sda; do sleep 1; done": "sda",
				"ls /dev":                             "nvme0n1",
			} {
				if got := g.Run(command); !strings.Contains(got, want) {
					t.Errorf("%s: got %q, want %q", command, got, want)
				}
			}
			first := g.Run("mkdir /tmp/t && mount -t tracefs t /tmp/t && grep filename= /tmp/t/trace | head -n 1")
			if !strings.Contains(first, "filename=/init ") {
				t.Errorf("the kernel ran a program before init, which slows the boot: %q", first)
			}
			g.Type("poweroff\n")
			if err := g.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
}
