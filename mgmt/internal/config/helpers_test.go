package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weir-nos/weir/mgmt/internal/config"
	"github.com/weir-nos/weir/mgmt/internal/doc"
)

var fourPorts = []string{"eth1", "eth2", "eth3", "eth4"}

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// read merges layers, which " --- " separates. They are the files a, b, c and so on.
func read(text string) (*config.Layer, error) {
	var layers []*config.Layer
	for i, part := range strings.Split(text, " --- ") {
		n, err := doc.Parse(string(rune('a'+i)), []byte(part))
		if err != nil {
			return nil, err
		}
		l, err := config.NewLayer(n)
		if err != nil {
			return nil, err
		}
		layers = append(layers, l)
	}
	return config.Merge(layers...), nil
}

func mustRead(t fataler, text string) *config.Layer {
	t.Helper()
	l, err := read(text)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return l
}

func resolve(text string) (*config.Config, error) {
	l, err := read(text)
	if err != nil {
		return nil, err
	}
	return l.Resolve(fourPorts)
}

func mustResolve(t fataler, text string) *config.Config {
	t.Helper()
	c, err := resolve(text)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return c
}

func yamlOf(t fataler, l *config.Layer) string {
	t.Helper()
	var b strings.Builder
	if err := l.WriteYAML(&b); err != nil {
		t.Fatalf("%v", err)
	}
	return b.String()
}

// checkErrors checks that each config has just one fault, whose text starts as given.
func checkErrors(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		_, err := resolve(c[0])
		_, placed := errors.AsType[*doc.Error](err)
		if got := fmt.Sprint(err); !placed || !strings.HasPrefix(got, c[1]) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}
