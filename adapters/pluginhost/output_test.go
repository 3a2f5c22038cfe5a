package pluginhost

import (
	"strings"
	"testing"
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
