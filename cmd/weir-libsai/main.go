// Command weir-libsai is the plugin that drives a chip through its vendor's SAI
// library. Weir starts it; docs/libsai.md is its manual.
//
// A setting that Weir does not give may come from the environment:
// WEIR_LIBSAI_CELL_SIZE gives cell-size.
package main

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"strings"

	"github.com/weir-nos/weir/hal/libsai"
	"github.com/weir-nos/weir/hal/plugin"
	"github.com/weir-nos/weir/sai"
)

func main() {
	plugin.Serve(func(ctx context.Context, opts sai.Options) (sai.Driver, error) {
		opts.Settings = withEnvironment(opts.Settings, os.Environ())
		opts.OnEvent = exitIfLost(opts.OnEvent)
		return libsai.Open(ctx, opts)
	})
}

// exitIfLost ends the process when the library gives up on its chip, since only
// a new process gets a clean library. Weir then starts the plugin again.
func exitIfLost(onEvent func(sai.Event)) func(sai.Event) {
	return func(e sai.Event) {
		if e, ok := e.(sai.DriverEvent); ok && e.Lost {
			slog.Error(e.Reason)
			os.Exit(1)
		}
		if onEvent != nil {
			onEvent(e)
		}
	}
}

// withEnvironment returns the given settings, and those from the environment that they leave out.
func withEnvironment(given map[string]string, environment []string) map[string]string {
	settings := map[string]string{}
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(name, "WEIR_LIBSAI_"); ok && value != "" {
			settings[strings.ReplaceAll(strings.ToLower(name), "_", "-")] = value
		}
	}
	maps.Copy(settings, given)
	return settings
}
