package importer_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir-nos/weir/mgmt/internal/doc"
	"github.com/weir-nos/weir/mgmt/internal/importer"
)

func TestLedger(t *testing.T) {
	var ledger importer.Ledger
	at := func(file string, line int) doc.Pos { return doc.Pos{File: file, Line: line} }

	ledger.Open(at("z", 9), "forgotten")
	ledger.Open(at("a", 1), "").Mark(importer.Unrelated, "a comment")
	list := ledger.Open(at("z", 2), "list")
	for _, line := range []int{2, 3, 3, 5} {
		list.Continue(line)
	}
	for range 2 {
		list.Mark(importer.Mapped, "min: %d", 1)
		list.Mark(importer.Approximated, "rounded")
		list.Mark(importer.Approximated, "assumed")
	}

	const note = "list: rounded; assumed; min: 1"
	want := []importer.Statement{
		{File: "z", Line: 2, Status: importer.Approximated, Note: note},
		{File: "z", Line: 3, Status: importer.Approximated, Note: note},
		{File: "z", Line: 5, Status: importer.Approximated, Note: note},
		{File: "z", Line: 9, Status: importer.Unsupported, Note: "forgotten: Weir has no such setting"},
		{File: "a", Line: 1, Status: importer.Unrelated, Note: "a comment"},
	}
	if diff := cmp.Diff(want, ledger.Statements()); diff != "" {
		t.Error(diff)
	}
}

func TestStatementJSON(t *testing.T) {
	got, err := json.Marshal(importer.Statement{File: "f", Line: 3, Status: importer.Mapped, Note: "n"})
	if want := `{"file":"f","line":3,"status":"mapped","note":"n"}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
