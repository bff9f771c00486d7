package sai_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/weir-nos/weir/sai"
)

// These bytes are the plugin protocol's, so a change to them needs a new version of it.
func TestJSONFormsAreFixed(t *testing.T) {
	plain := sai.Queue{ID: sai.QueueKey{Port: "eth1", Index: 3}}
	marked, weighted := plain, sai.WRED{ID: "roce", Weight: 4}
	marked.WRED = weighted.ID
	const (
		plainText    = `{"queue":{"ID":{"Port":"eth1","Index":3}}}`
		markedText   = `{"queue":{"ID":{"Port":"eth1","Index":3},"WRED":"roce"}}`
		weightedText = `{"WRED profile":{"ID":"roce","Weight":4}}`
	)
	for text, value := range map[string]any{
		`{"New":` + plainText + `}`:                          &sai.Op{New: plain},
		`{"Old":` + plainText + `}`:                          &sai.Op{Old: plain},
		`{"Old":` + plainText + `,"New":` + markedText + `}`: &sai.Op{Old: plain, New: marked},
		`[` + weightedText + `,` + markedText + `]`:          &sai.State{marked.ID: marked, weighted.ID: weighted},
		`[]`: &sai.State{},
	} {
		if got, err := json.Marshal(value); err != nil || string(got) != text {
			t.Errorf("wrote %s, %v; want %s", got, err, text)
		}
		back := reflect.New(reflect.TypeOf(value).Elem()).Interface()
		if err := json.Unmarshal([]byte(text), back); err != nil || !reflect.DeepEqual(back, value) {
			t.Errorf("read %s as %+v, %v", text, back, err)
		}
	}
}

func TestJSONOfUnsoundObjectsIsRefused(t *testing.T) {
	for object, want := range map[string]error{
		`{}`:                                  sai.ErrInvalid,
		`{"VLAN":{"ID":1},"trap":{"ID":0}}`:   sai.ErrInvalid,
		`{"tunnel":{"ID":1}}`:                 sai.ErrNotSupported,
		`{"VLAN":{"ID":1,"Flooding":true}}`:   sai.ErrNotSupported,
		`{"VLAN":{"ID":1,"Learning":"only"}}`: sai.ErrNotSupported,
	} {
		if err := json.Unmarshal([]byte(`{"New":`+object+`}`), new(sai.Op)); !errors.Is(err, want) {
			t.Errorf("an operation on %s gave %v, want %v", object, err, want)
		}
		if err := json.Unmarshal([]byte(`[{"VLAN":{"ID":2}},`+object+`]`), new(sai.State)); !errors.Is(err, want) {
			t.Errorf("a state with %s gave %v, want %v", object, err, want)
		}
	}
}
