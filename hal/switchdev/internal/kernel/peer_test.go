//go:build linux

package kernel

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// The tests spell messages out in hex, from the kernel's headers or from iproute2, not with this package's encoder.

func unhex(t *testing.T, spaced string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.Join(strings.Fields(spaced), ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func zeros(n int) string { return strings.Repeat("00", n) }

// fakeFamily is the id of every generic netlink family.
const fakeFamily = 0x21

// fake is a peer that expects one request, with this body, and gives these replies.
func fake(t *testing.T, kind, flags uint16, body string, replies ...string) *Conn {
	t.Helper()
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		t.Skip("the messages are little-endian")
	}
	asked := 0
	t.Cleanup(func() {
		if asked != 1 {
			t.Errorf("there were %d requests, want 1", asked)
		}
	})
	return New(func(r Request) (answer [][]byte, _ error) {
		if r.Protocol == unix.NETLINK_GENERIC && r.Type == unix.GENL_ID_CTRL {
			return [][]byte{unhex(t, "01020000 06000100 21000000")}, nil
		}
		asked++
		if got, want := hex.EncodeToString(r.Body), hex.EncodeToString(unhex(t, body)); got != want || r.Type != kind || r.Flags != flags {
			t.Errorf("got type %d, flags %#x:\n%s\nwant type %d, flags %#x:\n%s", r.Type, r.Flags, got, kind, flags, want)
		}
		for _, reply := range replies {
			answer = append(answer, unhex(t, reply))
		}
		return answer, nil
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// FuzzReplies gives every decoder the same bytes. None may panic or take a reply without a header.
func FuzzReplies(f *testing.F) {
	f.Add([]byte{})
	f.Add(pack(tcMessage{}, text(1, "ets"), Bands{Strict: 8}.options()))
	f.Add(pack(tcMessage{}, text(1, "ets"), nest(2, attr(etsStrict, uint8(200)))))
	f.Add(pack(uint32(0), nest(dcbIEEE, attr(ieeePFC, uint8(1)), nest(ieeeAppTable, attr(ieeeApp)))))
	f.Fuzz(func(t *testing.T, reply []byte) {
		c := New(func(Request) ([][]byte, error) { return [][]byte{reply}, nil })
		_, dcb := c.DCB("v0")
		_, qdiscs := c.Qdiscs()
		_, modes := c.LinkModes(1)
		_, fec := c.FEC(1)
		_, ports := c.Ports()
		_, remaps := c.Remaps(1)
		for i, err := range []error{dcb, qdiscs, modes, fec, ports, remaps} {
			if len(reply) < 4 && err == nil {
				t.Errorf("decoder %d took %d bytes", i, len(reply))
			}
		}
	})
}
