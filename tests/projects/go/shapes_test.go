package shapes

import "testing"

func TestArea(t *testing.T) {
	if Area(3) != 9 {
		t.Fail()
	}
}

func TestAreaSkipped(t *testing.T) {
	t.Skip()
}
