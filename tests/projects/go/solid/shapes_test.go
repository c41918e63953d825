package solid

import "testing"

func TestVolume(t *testing.T) {
	if Volume(3) != 27 {
		t.Fail()
	}
}
