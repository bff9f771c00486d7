//go:build linux && (amd64 || arm64)

package mock_test

import (
	"errors"
	"net/netip"
	"runtime"
	"testing"

	"github.com/weir-nos/weir/hal/libsai/internal/abi"
	"github.com/weir-nos/weir/hal/libsai/internal/capi"
	"github.com/weir-nos/weir/hal/libsai/internal/mock"
)

// A driver's tests mean something only if the mock refuses what a real library does.
func TestStrictness(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	lib, err := capi.Open(mock.Build(t, t.TempDir()).Path, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer lib.Close()
	if err := lib.CreateSwitch(); err != nil {
		t.Fatal(err)
	}
	must := func(o capi.Target, err error) capi.Target {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	gives := func(what string, want abi.Status, err error) {
		t.Helper()
		if e, ok := errors.AsType[*capi.Error](err); !ok || e.Status != want {
			t.Errorf("%s gave %v; want %v", what, err, want)
		}
	}
	failure := func(_ any, err error) error { return err }

	ingress, size, green := capi.Number(abi.PoolType, 0), capi.Number(abi.PoolSize, 1000), abi.WREDCurves[0]
	pool := must(lib.Create(abi.Pool, "", ingress, size))
	wred := must(lib.Create(abi.WRED, "", capi.Number(green.Min, 10), capi.Number(green.Max, 20)))
	profile := func(pool capi.OID, threshold *abi.Attr) (capi.Target, error) {
		return lib.Create(abi.Profile, "", capi.Number(abi.ProfilePool, pool), capi.Number(abi.ProfileReserved, 0),
			capi.Number(abi.ProfileMode, 0), capi.Number(threshold, 0))
	}
	must(profile(pool.OID, abi.ProfileStatic))
	router, err := lib.Get(lib.Switch, abi.SwitchRouter)
	route := lib.RouteKey(capi.OID(router.N), netip.MustParsePrefix("10.0.0.0/8"))
	must(capi.Target{}, err)
	must(lib.Create(abi.Route, route))

	gives("a missing attribute", -14, failure(lib.Create(abi.Pool, "", ingress)))
	gives("a bad enum", -5, failure(lib.Create(abi.Pool, "", capi.Number(abi.PoolType, 9), size)))
	gives("an id of the wrong type", -5, failure(profile(wred.OID, abi.ProfileStatic)))
	gives("the other mode's threshold", -5, failure(profile(pool.OID, abi.ProfileDynamic)))
	gives("setting what is create-only", -5, lib.Set(pool, ingress))
	gives("a custom id", -1, lib.Set(pool, capi.Attr{Of: &abi.Attr{Type: abi.Pool, ID: 0x10000000}}))
	gives("a duplicate route", -6, failure(lib.Create(abi.Route, route)))
	gives("removing what is in use", -17, lib.Remove(abi.Pool, pool))
	gives("reading what was never set", -15, failure(lib.Get(pool.OID, abi.PoolXOFFSize)))
	gives("a list without room", -8, failure(lib.Get(lib.Switch, abi.SwitchPorts)))
	gives("a min above the max", -0x20000, lib.Set(wred, capi.Number(green.Min, 21)))

	elsewhere := make(chan error)
	go func() { elsewhere <- lib.Set(pool, size) }()
	gives("a call from another thread", -12, <-elsewhere)
}
