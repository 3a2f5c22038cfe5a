package pluginhost

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatAPluginPrintsIsLogged(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"puppet", "bare"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s, book := start(t, playing(role))
			obey(t, s, "stdout to the left")
			obey(t, s, "stderr to the right")
			obey(t, s, "log read a file")
			book.await(t, "[INFO]  test: to the left\n")
			book.await(t, "[WARN]  test: to the right\n")
			book.await(t, "[INFO]  test: read a file: rows=1000000\n")
			if strings.Contains(book.String(), "below the level") {
				t.Error("a debug entry was logged")
			}
		})
	}
}

func TestOddOutputHarmsNothing(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	pid := pidOf(t, s)
	for line, want := range map[string]string{
		`{"@message": 1}`:                                                  `[WARN]  test: {"@message": 1}`,
		`{"@message": "a", "@level": []}`:                                  `[WARN]  test: {"@message": "a", "@level": []}`,
		`{"@message": "b", "@level": "off"}`:                               `[WARN]  test: {"@message": "b", "@level": "off"}`,
		`{"@message": "c", "@level": "error", "@timestamp": 5, "k": null}`: "[ERROR] test: c: k=<nil>\n",
	} {
		obey(t, s, "stderr "+line)
		book.await(t, want)
	}

	obey(t, s, "stdout "+strings.Repeat("x", 10*maxLine))
	obey(t, s, "stdout the end")
	book.await(t, "the end")
	for line := range strings.Lines(book.String()) {
		if len(line) > 2*maxLine {
			t.Errorf("a line of %d bytes was kept whole", len(line))
		}
	}
	if pidOf(t, s) != pid {
		t.Error("the plugin was restarted")
	}
}

func TestAFloodIsRationedAndCounted(t *testing.T) {
	t.Parallel()
	const lines = 15_000
	s, book := start(t, playing("puppet"))
	obey(t, s, "flood "+strconv.Itoa(lines))
	markers := 0 // some are dropped too, until the ration has room
	eventually(t, "all of it is read", func() bool {
		obey(t, s, "stderr that was all")
		markers++
		return strings.Contains(book.String(), "that was all")
	})
	s.Close()

	kept, dropped := strings.Count(book.String(), "test: xxx"), 0
	for _, tally := range regexp.MustCompile(`were dropped: lines=(\d+)`).FindAllStringSubmatch(book.String(), -1) {
		dropped += must(strconv.Atoi(tally[1]))
	}
	if kept == 0 || kept > lines/2 || kept+dropped < lines || kept+dropped > lines+markers {
		t.Errorf("of %d lines, %d were kept and %d counted as dropped", lines, kept, dropped)
	}
}

func TestAFloodIsReadSlowlyAndHidesNoCrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, book := logged(t, Spec{Name: "test"})
		o := &output{ration: p.ration}
		stderr, read, lines := o.stderr(), []byte(strings.Repeat("y\n", 1000)), 0
		for start := time.Now(); time.Since(start) < time.Second && lines < 1e6; lines += 1000 {
			must(stderr.Write(read))
		}
		must(stderr.Write([]byte("panic: " + strings.Repeat("oh no ", 100) + "\n")))
		if lines > 70_000 || !strings.HasPrefix(o.last, "panic: oh no") {
			t.Errorf("%d lines were read in a second, and the last words are %q", lines, o.last)
		}

		time.Sleep(tallyEvery)
		must(stderr.Write([]byte("calm again\n")))
		book.await(t, "lines were dropped")
		book.await(t, "calm again")
	})
}
