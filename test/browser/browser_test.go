package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestEachFaultIsSeen(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	b := Start(t)
	for body, want := range map[string]string{
		`<p>Fine</p>`:                          "",
		`<p style="width:500px">Wide</p>`:      "scrolls sideways",
		`<img src="` + server.URL + `/a.png">`: "asks for " + server.URL,
		`<script>missing()</script>`:           "throws",
		`<meta http-equiv="Content-Security-Policy" content="script-src 'none'"><script>1</script>`: "logs",
	} {
		path := filepath.Join(t.TempDir(), "a page.html")
		must(t, os.WriteFile(path, []byte(`<meta name="viewport" content="width=device-width, initial-scale=1">`+body), 0o600))
		got := strings.Join(b.Open(path, Phone, time.Now()).Faults(), "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
