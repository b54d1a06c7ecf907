package dbtools

import (
	"bufio"
	"errors"
	"strings"
	"testing"
)

const (
	dumpStart = "--\n-- PostgreSQL database dump\n--\n"
	firstName = "-- Name: t; Type: TABLE\n"
	dumpEnd   = "\n-- PostgreSQL database dump complete\n"
)

func rewritten(sql string) (string, error) {
	var out strings.Builder
	r := &rewriter{owner: "app", major: 15, mayOwn: map[string]bool{"app": true, `a "b`: true, "postgres": false}, missing: map[string]bool{}}
	err := copySQL(&out, bufio.NewReader(strings.NewReader(sql)), r)
	return out.String(), err
}

func TestADumpIsFittedToTheCluster(t *testing.T) {
	const trap = "\nALTER TABLE t OWNER TO gone;\nDROP DATABASE shop;\n"
	long := strings.Repeat("x", 2*longestStatement)
	unchanged := []string{
		`ALTER TABLE t OWNER TO "a ""b";`, "GRANT ALL ON t TO PUBLIC;", "GRANT ALL ON t TO postgres;", "DROP TABLE t;",
		"SELECT 'it''s;" + trap + "';", `SELECT E'\';` + trap + "';", `SELECT ";` + trap + `";`, "SELECT $a$ $$;" + trap + "$a$;",
		"/* /* */ ;" + trap + "*/", "COPY t (a) FROM stdin;\nit's;" + trap + long + "\n\\.\n", "SELECT '" + long + ";" + trap + "';",
	}
	cases := map[string]string{
		"ALTER TABLE t OWNER TO gone;":                                  "",
		"ALTER TABLE t\nOWNER TO gone;":                                 "ALTER TABLE t\nOWNER TO gone;",
		"ALTER TABLE t OWNER TO postgres;":                              "",
		`SELECT a$b$, date'\'; GRANT ALL ON t TO gone;`:                 `SELECT a$b$, date'\'; `,
		"GRANT SELECT ON TABLE t TO gone WITH GRANT OPTION;":            "",
		"SET transaction_timeout = 0;":                                  "",
		"CREATE POLICY p ON s.t FOR ALL TO gone, postgres USING (a);":   `CREATE POLICY p ON s.t FOR ALL TO "app", postgres USING (a);`,
		"ALTER DEFAULT PRIVILEGES FOR ROLE gone GRANT ALL ON x TO app;": `ALTER DEFAULT PRIVILEGES FOR ROLE "app" GRANT ALL ON x TO app;`,
	}
	for _, sql := range unchanged {
		// What follows shows that the end of it was found.
		cases[sql+"GRANT ALL ON t TO gone;"] = sql
	}
	for sql, want := range cases {
		got, err := rewritten(dumpStart + "DROP TABLE t;" + firstName + sql + dumpEnd)
		if err != nil || got != dumpStart+firstName+want+dumpEnd {
			t.Errorf("%.200q became %.300q, %v", sql, got, err)
		}
	}
}

func TestADumpThatMustNotLoad(t *testing.T) {
	for sql, want := range map[string]error{
		"": errEmpty, "\n-- nothing\n": errEmpty, dumpStart + "SELECT 1;\n": errCutShort, dumpStart + "COPY t FROM stdin;\n1\n": errCutShort,
	} {
		if _, err := rewritten(sql); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", sql, err, want)
		}
	}
	for _, sql := range []string{"DROP DATABASE shop;", "select 1; drop\ndatabase shop", "\\connect shop\n", `\c shop`} {
		if got, err := rewritten(sql); err == nil || strings.Contains(got, "shop") {
			t.Errorf("%q was passed on as %q, %v", sql, got, err)
		}
	}
}
