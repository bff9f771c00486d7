package saitest_test

import (
	"testing"

	"github.com/weir-nos/weir/hal/sim"
	"github.com/weir-nos/weir/sai/saitest"
)

func TestSim(t *testing.T) {
	rig, err := sim.NewRig(nil)
	if err != nil {
		t.Fatal(err)
	}
	saitest.Test(t, saitest.Config{Open: rig.Open})
}
