package host

import (
	"encoding/binary"

	"github.com/weir-nos/weir/internal/vtime"
	"github.com/weir-nos/weir/internal/wire"
)

// A receiver is one end of a connection, as arriving packets see it.
type receiver interface {
	// receive handles an IP payload of length bytes. The leading ones are in l4,
	// which holds a whole TCP header or a UDP header and a BTH, and is only lent.
	receive(now vtime.Time, ecn wire.ECN, l4 []byte, length int)
}

// An endpointKey is an arriving packet's two TCP ports, or its queue pair.
type endpointKey uint64

func portsKey(src, dst uint16) endpointKey { return endpointKey(src)<<16 | endpointKey(dst) }
func queuePairKey(qp wire.QP) endpointKey  { return 1<<32 | endpointKey(qp) }

// An endpoint is a receiver's entry in its host's table.
type endpoint struct {
	next     *endpoint
	key      endpointKey
	receiver receiver
	size     uint8
	both     [32]byte // an arriving packet's source and destination, in the first size bytes
}

func (e *endpoint) addresses() []byte { return e.both[:e.size] }

// endpoints is a chained hash table, which costs a fraction of a map's look-up
// on a key this long. The zero value is empty.
type endpoints struct {
	buckets []*endpoint // a power of two of them
	count   int
}

// bucket hashes the key and the end of the source address.
func (t *endpoints) bucket(key endpointKey, addresses []byte) **endpoint {
	source := binary.BigEndian.Uint32(addresses[len(addresses)/2-4:])
	hash := (uint64(key) ^ uint64(source)<<24) * 0x9e3779b97f4a7c15 >> 40
	return &t.buckets[hash&uint64(len(t.buckets)-1)]
}

func (t *endpoints) find(key endpointKey, addresses []byte) *endpoint {
	if t.count == 0 {
		return nil
	}
	e := *t.bucket(key, addresses)
	for e != nil && (e.key != key || string(e.addresses()) != string(addresses)) {
		e = e.next
	}
	return e
}

// add makes e the entry through which r gets the packets that have this key
// and the addresses of this envelope.
func (t *endpoints) add(e *endpoint, key endpointKey, arriving *wire.Envelope, r receiver) {
	e.key, e.receiver, e.size = key, r, uint8(copy(e.both[:], addressesOf(arriving)))
	if t.count++; 2*t.count > len(t.buckets) {
		old := t.buckets
		t.buckets = make([]*endpoint, max(8, 2*len(old)))
		for _, moved := range old {
			for moved != nil {
				next := moved.next
				t.link(moved)
				moved = next
			}
		}
	}
	t.link(e)
}

func (t *endpoints) link(e *endpoint) {
	head := t.bucket(e.key, e.addresses())
	e.next, *head = *head, e
}

// addressesOf returns what [wire.IP.Addresses] gives for an envelope's packets.
func addressesOf(e *wire.Envelope) []byte { return append(e.Src.AsSlice(), e.Dst.AsSlice()...) }
