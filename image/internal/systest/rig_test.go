//go:build system && linux

package systest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/diskfs/go-diskfs"
	"github.com/diskfs/go-diskfs/partition/gpt"

	"github.com/weir-nos/weir/image/internal/imagetest"
	"github.com/weir-nos/weir/image/internal/qemu"
	"github.com/weir-nos/weir/internal/netnstest"
)

// rig is a switch, in a namespace that holds its QEMU, its taps and its forwards.
type rig struct {
	*imagetest.Guest
	t         *testing.T
	outside   *netnstest.Namespace
	dir, disk string
	// Where SSH comes from, and its last arguments.
	client *netnstest.Namespace
	login  []string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, outside: netnstest.New(t), dir: t.TempDir(), login: []string{"-p", "2222", "root@127.0.0.1"}}
	r.client, r.disk = r.outside, filepath.Join(r.dir, "disk, one.img")
	return r
}

func ip(n *netnstest.Namespace, commands ...string) {
	for _, command := range commands {
		n.Run(strings.Fields("ip " + command)...)
	}
}

// tap makes one, and returns the flag for a port on it.
func (r *rig) tap(name string) string {
	ip(r.outside, "tuntap add "+name+" mode tap")
	return "--port=tap:" + name
}

// host gives a tap that QEMU has opened to a new host, as its eth0.
func (r *rig) host(tap, address string) *netnstest.Namespace {
	h := netnstest.New(r.t)
	ip(r.outside, "link set "+tap+" netns "+h.Name)
	ip(h, "link set "+tap+" name eth0 up", "address add "+address+" dev eth0")
	return h
}

func (r *rig) awaitPing(from *netnstest.Namespace, to string) {
	r.t.Helper()
	eventually(r.t, "a ping to cross", func() bool {
		_, err := from.Try("ping", "-c1", "-W5", to)
		return err == nil
	})
}

func (r *rig) powerOn(flags ...string) {
	r.t.Helper()
	boot := []string{weirImage(), "boot", "--dir", shared("dist"), "--accel", "tcg", "--memory", "256", "--ssh", "2222"}
	r.Guest = imagetest.Start(r.t, r.outside.Command(context.Background(), append(boot, flags...)...))
}

// awaitBoot waits until the switch forwards and takes logins, and returns what the console showed before the first.
func (r *rig) awaitBoot() string {
	r.t.Helper()
	early := r.Await("weir: ready")
	console := r.Console()
	from := max(strings.LastIndex(console, early), strings.LastIndex(console, "loading slot")) // past any trial that failed
	eventually(r.t, "an address and SSH", func() bool {
		since := r.Console()[from:]
		return strings.Contains(since, "has the address") && strings.Contains(since, "the SSH host key is")
	})
	return early
}

// trySSH runs a command with OpenSSH's client, which takes the first host key that it sees and no other.
func (r *rig) trySSH(options []string, input, command string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), imagetest.Patience)
	defer cancel()
	cmd := r.client.Command(ctx, slices.Concat([]string{"ssh", "-F", "none"}, options, []string{
		"-oBatchMode=yes", "-oIdentitiesOnly=yes", "-oIdentityAgent=none", "-oStrictHostKeyChecking=accept-new",
		"-oGlobalKnownHostsFile=none", "-oUserKnownHostsFile=" + filepath.Join(r.dir, "known_hosts"), "-oHostKeyAlias=switch",
	}, r.login, []string{command})...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("ssh %s: %w: %s", command, err, &stderr)
	}
	return string(out), err
}

func operator() []string { return []string{"-i", shared("operator")} }

func (r *rig) feed(input, command string) string {
	r.t.Helper()
	out, err := r.trySSH(operator(), input, command)
	imagetest.Must(r.t, err)
	return out
}

func (r *rig) ssh(command string) string {
	r.t.Helper()
	return r.feed("", command)
}

func (r *rig) apply(config string) {
	r.t.Helper()
	r.feed(config, "weir config apply -")
}

// port is what the tests read of weir show --json.
type port struct {
	Up     bool
	Queues []struct{ Marked int }
	CN     []struct{ Mode, Reason string }
	LLDP   struct {
		Neighbours []struct {
			Name string `json:"system-name"`
		}
	}
}

func (r *rig) port(topic, name string) port {
	r.t.Helper()
	var shown struct{ Ports []port }
	imagetest.Must(r.t, json.Unmarshal([]byte(r.ssh("weir show "+topic+" "+name+" --json")), &shown))
	return shown.Ports[0]
}

// killDaemon is kill -9, once a command has run.
func (r *rig) killDaemon(first string) {
	r.t.Helper()
	lines := r.ssh("grep -l 'serve.--stat[e]' /proc/[0-9]*/cmdline")
	pid := regexp.MustCompile(`^/proc/(\d+)/cmdline\n$`).FindStringSubmatch(lines)
	if pid == nil {
		r.t.Fatalf("want one daemon, and found %q", lines)
	}
	r.ssh(first + " && /bbin/kill -9 " + pid[1])
}

// configPartition returns what e2fsprogs call it.
func (r *rig) configPartition() string {
	r.t.Helper()
	disk, err := diskfs.Open(r.disk, diskfs.WithOpenMode(diskfs.ReadOnly))
	imagetest.Must(r.t, err)
	defer disk.Close()
	for _, p := range disk.Table.(*gpt.Table).Partitions {
		if p.Name == "weir-config" {
			return fmt.Sprint(r.disk, "?offset=", p.GetStart())
		}
	}
	r.t.Fatal("the disk has no config partition")
	return ""
}

// provision makes a disk that has /config/system.yaml, which saves a boot.
func (r *rig) provision(settings string) {
	r.t.Helper()
	imagetest.Must(r.t, qemu.CopyDisk(r.disk, shared("dist/weir.img")))
	r.outside.Run("debugfs", "-w", "-R", "write "+write(r.t, r.dir, "system.yaml", settings)+" system.yaml", r.configPartition())
}

// awaitCleanStop waits for the switch to power off, and has e2fsck judge what it leaves.
func (r *rig) awaitCleanStop() {
	r.t.Helper()
	r.Await("weir: powering off")
	imagetest.Must(r.t, r.Wait())
	r.outside.Run("e2fsck", "-f", "-n", r.configPartition())
	header := r.outside.Run("dumpe2fs", "-h", r.configPartition())
	if imagetest.Shows(r.t, header, "Filesystem state: clean Errors"); strings.Contains(header, "needs_recovery") {
		r.t.Error("the config partition was not unmounted")
	}
}

// noComplaint checks that init has had nothing fail.
func (r *rig) noComplaint() {
	r.t.Helper()
	if found := regexp.MustCompile(`weir: (cannot|error|the daemon).*|panic.*`).FindAllString(r.Console(), -1); found != nil {
		r.t.Errorf("the console has %q", found)
	}
}
