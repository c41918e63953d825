"""Go, beside "go test -json"."""
import json

from conformance import Native, copy_project, replace

KINDS = """package shapes

import (
    "fmt"
    "os"
    "testing"
)

const broken = true

func TestMain(m *testing.M) { fmt.Println("starting"); os.Exit(m.Run()) }

func TestTable(t *testing.T) {
    count := 0
    for _, name := range []string{"a b", "twice", "twice", "x/y", "[(|$.*", "\\u00e9"} {
        t.Run(name, func(t *testing.T) { count++ })
    }
    t.Run("nested", func(t *testing.T) {
        t.Run("needs the others", func(t *testing.T) { if count != 6 { t.Fail() } })
        t.Run("fails", func(t *testing.T) { t.Parallel(); if broken { t.Error("no") } })
    })
}

func TestParallel(t *testing.T) { t.Parallel() }
func disabledTest(t *testing.T) { t.Fail() }
func BenchmarkNever(b *testing.B) { b.Fail() }

func FuzzArea(f *testing.F) {
    f.Add(1)
    f.Add(2)
    f.Fuzz(func(t *testing.T, side int) { if broken && side == 2 { t.Fail() } })
}

func ExampleArea() {
    fmt.Println(Area(2), broken)
    // Output: 4 false
}
"""
PANICS = """package solid

import "testing"

func TestWithPanic(t *testing.T) { panic("broken") }
"""


def prepare(project):
    copy_project(project, "go", {"kinds_test.go": KINDS, "solid/z_test.go": PANICS})


def native(project):
    done = project.call("go", "test", "-count=1", "-json", "./...", status=None)
    verdicts = {f"{event['Package']}#{event['Test']}": event["Action"]
                for event in map(json.loads, done.stdout.splitlines())
                if "Test" in event and event["Action"] in ("pass", "fail", "skip")}
    return Native({name: verdict for name, verdict in verdicts.items()
                   if not any(other.startswith(name + "/") for other in verdicts)}, done.returncode)


def mend(project):
    replace(project, "kinds_test.go", "broken = true", "broken = false")
    replace(project, "solid/z_test.go", 'panic("broken")', "")
