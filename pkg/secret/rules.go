package secret

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A rule knows one kind of secret. The first group of its pattern is the value.
type rule struct {
	kind    string
	pattern *regexp.Regexp
	real    func(value string) bool // nil if the shape alone is proof
}

// rules compiles at first use. The vendors' shapes come first, so that they name a find.
var rules = sync.OnceValue(func() []rule {
	token := func(kind, shape string) rule { return rule{kind, regexp.MustCompile(`(` + shape + `)`), filledIn} }
	const newline = `(?:\r?\n|\\n)`
	return []rule{
		// Code that only names the header has a quote after it, not a line break.
		{"private key", regexp.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----` +
			`(?:(?:[^-]|-[^-]){40,}?-----END [A-Z ]*-----|(?: *` + newline + `[ \t]*[A-Za-z0-9+/=]*)+|\z))`), nil},
		token("AWS access key", `(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
		token("GitHub token", `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`),
		token("GitLab token", `glpat-[\w-]{20,}`),
		token("Linear token", `lin_(?:api|oauth)_[A-Za-z0-9]{20,}`),
		token("Anthropic key", `sk-ant-[\w-]{20,}`),
		token("OpenAI key", `\bsk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})`),
		token("Stripe key", `[sr]k_live_[A-Za-z0-9]{16,}`),
		token("Google key", `AIza[\w-]{35}|GOCSPX-[\w-]{24,}`),
		token("npm token", `npm_[A-Za-z0-9]{36,}`),
		token("PyPI token", `pypi-AgE[\w-]{40,}`),
		token("SendGrid key", `SG\.[\w-]{22}\.[\w-]{43}`),
		token("Slack token", `xox[abeprs]-\d[\w-]{10,}`),
		token("Slack webhook", `hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,}`),
		token("Discord webhook", `discord(?:app)?\.com/api/(?:v\d+/)?webhooks/\d+/[\w-]{24,}`),
		token("Telegram token", `\d{8,12}:AA[\w-]{32,}`),
		token("signed web token", `eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`),
		{"password in a URL", regexp.MustCompile(`://[^\s:/@]*:([^\s:/@]{10,})@`), random},
		{"authorization header", regexp.MustCompile(`(?:Bearer|Basic) ([\w+/.=~-]{24,})`), random},
		{"assigned secret", regexp.MustCompile(`(?i)(?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key)` +
			`["']?[ \t]*(?::=|=>|[:=])[ \t]*["'` + "`" + `]?([\w+/=!#%^&*@~-]{16,})(?:["'` + "`" + `\s,;]|\z)`), random},
	}
})

// filledIn tells a value from the blank that documentation leaves for one.
func filledIn(value string) bool {
	value = strings.ToLower(value)
	return !strings.Contains(value, "xxxxxxxx") && !strings.Contains(value, "your-") && !strings.Contains(value, "your_")
}

// random tells a generated value from a name, a phrase or a placeholder, where the only
// other evidence is what the value is called.
func random(value string) bool {
	lower := strings.ToLower(value)
	for _, word := range []string{"example", "changeme", "placeholder", "dummy", "fake", "test", "redacted", "${", "{{", "<"} {
		if strings.Contains(lower, word) {
			return false
		}
	}
	return filledIn(value) && strings.ContainsAny(value, "0123456789") && 4*breaks(value) >= len(value) && entropy(value) >= 3
}

// breaks counts where a new word or number begins. Names have few; generated values have many.
func breaks(value string) int {
	n, last := 0, rune(0)
	for _, r := range value {
		if unicode.IsDigit(last) && unicode.IsLetter(r) || unicode.IsLetter(last) && unicode.IsDigit(r) || unicode.IsLower(last) && unicode.IsUpper(r) {
			n++
		}
		last = r
	}
	return n
}

// entropy is in bits for each byte.
func entropy(value string) float64 {
	var counts [256]int
	for i := range len(value) {
		counts[value[i]]++
	}
	bits := 0.0
	for _, n := range counts {
		if p := float64(n) / float64(len(value)); n > 0 {
			bits -= p * math.Log2(p)
		}
	}
	return bits
}
