package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir-nos/weir/mgmt/internal/importer"
)

func TestReadText(t *testing.T) {
	for name, c := range map[string]struct{ data, text, fault string }{
		"UTF-8":              {data: "é\n", text: "é\n"},
		"UTF-8 with a mark":  {data: "\xef\xbb\xbfé\n", text: "é\n"},
		"UTF-16LE":           {data: "\xff\xfe\xe9\x00\n\x00", text: "é\n"},
		"UTF-16BE":           {data: "\xfe\xff\x00\xe9\x00\n", text: "é\n"},
		"line ends":          {data: "a\r\nb\r\r\nc\r\rd\r", text: "a\nb\nc\n\nd\n"},
		"Latin-1":            {data: "caf\xe9\n", text: "caf\ufffd\n"},
		"UTF-16 and no mark": {data: "a\x00\n\x00", fault: ":1: the file holds NUL bytes"},
		"blank":              {data: "\xef\xbb\xbf \r\n", fault: ":1: the file is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "config")
			if err := os.WriteFile(path, []byte(c.data), 0o600); err != nil {
				t.Fatal(err)
			}
			text, err := importer.ReadText(path)
			if text != c.text || (err != nil) != (c.fault != "") || err != nil && !strings.HasPrefix(err.Error(), path+c.fault) {
				t.Errorf("got %q, %v; want %q, %q", text, err, c.text, c.fault)
			}
		})
	}
}

func TestClip(t *testing.T) {
	if got := importer.Clip("Ethernet0|3"); got != "Ethernet0|3" {
		t.Errorf("a short text became %q", got)
	}
	got := importer.Clip("a" + strings.Repeat("é", 500) + "|3-4z")
	if len(got) > 67 || !utf8.ValidString(got) || !strings.HasPrefix(got, "aé") || !strings.HasSuffix(got, "é|3-4z") {
		t.Errorf("a long text became %q", got)
	}
}
