package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/schema"
	"github.com/weir-nos/weir/sai/units"
)

func TestTheGoTypesMirrorTheModule(t *testing.T) {
	if _, err := newDecoder(schema.Switch(), reflect.TypeFor[Switch]()); err != nil {
		t.Error(err)
	}
}

func TestADifferenceFromTheModuleIsNoticed(t *testing.T) {
	type extra struct {
		Bridge
		Flooding bool `yang:"flooding"`
	}
	root := schema.Switch()
	port := root.Child("ports").Entry
	for _, c := range []struct {
		node  *schema.Node
		value any
		want  string
	}{
		{root.Child("bridge"), struct{}{}, "has no field for ageing"},
		{root.Child("bridge"), extra{}, "bridge has no flooding"},
		{port.Child("speed"), units.Bytes(0), "units.Bytes cannot hold speed"},
		{port.Child("speed"), new(units.Rate), "needs no pointer"},
		{port.Child("enabled"), "", "string cannot hold enabled"},
		{port.Child("trust"), units.Green, "units.Colour cannot hold trust"},
		{port.Child("vlans").Child("untagged"), uint8(0), "uint8 cannot hold untagged"},
		{port.Child("queues"), [4]Queue{}, "not the indexes"},
	} {
		if _, err := newDecoder(c.node, reflect.TypeOf(c.value)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %T: got %v, want %q", c.node.Name, c.value, err, c.want)
		}
	}
}
