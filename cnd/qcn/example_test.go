package qcn_test

import (
	"fmt"

	"github.com/weir-nos/weir/cnd/qcn"
	"github.com/weir-nos/weir/sai/units"
)

// A queue fills, its congestion point sends a CNM, and the sender slows down and recovers.
func Example() {
	cp := qcn.NewCP(qcn.DefaultCP())
	var pdu []byte
	for queue := units.Bytes(0); pdu == nil; queue += 300 {
		var m qcn.CNM
		if cp.Arrive(1500) && cp.Sample(queue, &m, nil) {
			pdu, _ = m.AppendBinary(nil)
		}
	}

	rp := qcn.NewRP(qcn.DefaultRP(10*units.Gbps), nil)
	m, err := qcn.ParseCNM(pdu)
	if err != nil {
		panic(err)
	}
	rp.Notify(0, &m)
	fmt.Printf("feedback %d: %d bit/s\n", m.Feedback, rp.Rate())

	at, _ := rp.Deadline()
	rp.Advance(at)
	fmt.Printf("after %v: %d bit/s\n", at, rp.Rate())
	// Output:
	// feedback 31: 7578125000 bit/s
	// after 15ms: 8789062500 bit/s
}
