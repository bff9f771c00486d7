package config_test

import (
	"fmt"
	"log"
	"os"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
)

func Example() {
	preset, err := config.Preset("roce", doc.Pos{File: "lab.yaml", Line: 4})
	if err != nil {
		log.Fatal(err)
	}
	file, err := doc.Parse("tor.yaml", []byte("wred: {roce: {max: 3MB}}\nports: {eth1..2: {cable: 40m}}"))
	if err != nil {
		log.Fatal(err)
	}
	own, err := config.NewLayer(file)
	if err != nil {
		log.Fatal(err)
	}
	c, err := config.Merge(preset, own).Resolve([]string{"eth1", "eth2", "eth3"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Ports["eth2"].Cable, c.Ports["eth3"].Cable)
	fmt.Println(c.Errorf([]string{"wred", "roce", "max"}, "%v is above the pool", c.WRED["roce"].Max))
	if err := own.WriteYAML(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 40m 5m
	// tor.yaml:1: wred.roce.max: 3MB is above the pool
	// wred:
	//   roce: {max: 3MB}
	// ports:
	//   eth1..2: {cable: 40m}
}
