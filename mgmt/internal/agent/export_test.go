package agent

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/weir-nos/weir/hal"
	"github.com/weir-nos/weir/lldp"
	"github.com/weir-nos/weir/sai"
)

// Fork returns an agent in the same state on the same driver. It reads the chip afresh.
func (a *Agent) Fork(ctx context.Context) (*Agent, error) {
	b := *a
	b.ports, b.byKey, b.Log = nil, map[sai.PortKey]*portState{}, nil
	for _, p := range a.ports {
		q := *p
		q.lldp = p.lldp.Clone()
		b.ports, b.byKey[q.key] = append(b.ports, &q), &q
	}
	var err error
	b.chip, err = hal.Open(ctx, a.driver)
	return &b, err
}

// Fingerprint is equal for agents that have the same config and will behave alike.
// Times count from now, and what only feeds counters or the log is left out.
func (a *Agent) Fingerprint(now time.Duration) string {
	var b []byte
	for _, part := range []any{a.retryAt, a.nextPoll, a.dirty, a.reconfigured, a.restored, a.ports} {
		b = fingerprint(b, reflect.ValueOf(part), now)
	}
	return string(b)
}

func fingerprint(b []byte, v reflect.Value, now time.Duration) []byte {
	if v.Kind() == reflect.Array && v.IsZero() {
		return append(b, "zero;"...)
	}
	switch v.Type() {
	case reflect.TypeFor[lldp.Stats](), reflect.TypeFor[chatter](), reflect.TypeFor[string](),
		reflect.TypeFor[lldp.Config](), reflect.TypeFor[lldp.PDU](): // the last two follow from the config and the frames
		return b
	case reflect.TypeFor[time.Duration]():
		if at := time.Duration(v.Int()); at != lldp.Never {
			return fmt.Append(b, max(at-now, 0), ",")
		}
		return append(b, "never,"...)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			b = fingerprint(b, v.Elem(), now)
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, which is slow
			b = fingerprint(b, v.Field(i), now)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			b = fingerprint(b, v.Index(i), now)
		}
	case reflect.Uint8:
		b = append(b, byte(v.Uint()))
	case reflect.Bool:
		if v.Bool() {
			b = append(b, 1)
		}
	default:
		b = fmt.Append(b, v)
	}
	return append(b, ';')
}

// FeatureLeaves says what in a config asks for each feature.
var FeatureLeaves = featureLeaves
