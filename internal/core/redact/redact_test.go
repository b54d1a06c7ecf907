package redact

import (
	"testing"

	"github.com/paddock-run/paddock/reconcile"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"PGPASSWORD=abc DB_PASS='a b' psql":              "PGPASSWORD=(secret) DB_PASS=(secret) psql",
		`mysql --password "two words" shop`:              "mysql --password (secret) shop",
		"serve --token=abcdefgh --secret 'a b' --key=1":  "serve --token=(secret) --secret (secret) --key=1",
		"curl -H 'Authorization: Bearer abcdefghijkl' x": "curl -H 'Authorization: Bearer (secret)' x",
		"psql postgres://u:p@ss@h/d redis://:a/b@h":      "psql postgres://u:(secret)@h/d redis://:(secret)@h",
		"open http://localhost:3000/ --bypass=1":         "open http://localhost:3000/ --bypass=1",
	} {
		if got := Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestAPlanHidesWhatAFormHides(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"STRIPE_KEY", "sk_1", mask},
		{"TOKEN_FOR_CI", "abc", mask},
		{"SIGNINGKEY", "0123456789", mask},
		{"PASS", "abc", mask},
		{"MAX_TOKENS", "100", "100"},
		{"LOG_LEVEL", "information", "information"},
	} {
		shown := Changes([]reconcile.Change{{Fields: []reconcile.FieldChange{{Path: "env." + c.name, To: &c.value}}}})
		if got := *shown[0].Fields[0].To; got != c.want || IsSecret(c.name, c.value) != (c.want == mask) {
			t.Errorf("%s reads %q, want %q", c.name, got, c.want)
		}
	}
}

func TestValuesLeavesNoPartOfASecret(t *testing.T) {
	got := Values("tried shop-9f3k and secret", []string{"shop", "secret", "secret", "shop-9f3k"})
	if want := "tried (secret) and (secret)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
