package oracle

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/url"
	"os/exec"
	"strings"
	"time"
)

// patience ends a session with a server that hangs.
const patience = 2 * time.Minute

// A Store is a server that keeps a list of numbers. The scheme of its URL says how it is spoken to:
//
//	postgres, mysql  through Client, in a table `ledger (n bigint)`
//	redis            in the key `ledger`
//	lines            a line with a number adds it and is echoed, and the line `all` gets the list
type Store struct {
	URL *url.URL
	// Client is the path of psql or mariadb.
	Client string
}

// A session sends a line, and reads a line in answer.
type session struct {
	in    io.Writer
	out   *bufio.Reader
	close func()
	// addFormat takes a number, which is then the answer. allRequest is answered with the list.
	addFormat, allRequest string
	isRedis               bool
}

func (st Store) open() (s *session, err error) {
	password, _ := st.URL.User.Password()
	host, port, user, database := st.URL.Hostname(), st.URL.Port(), st.URL.User.Username(), strings.TrimPrefix(st.URL.Path, "/")
	const insert = "insert into ledger values (%d) returning n;"
	switch st.URL.Scheme {
	case "postgres", "postgresql":
		s = &session{addFormat: insert, allRequest: "select coalesce(string_agg(n::text, ' '), '') from ledger;"}
		return s, s.run("PGPASSWORD="+password, st.Client, "-XAtqw", "-v", "ON_ERROR_STOP=1", "-h", host, "-p", port, "-U", user, database)
	case "mysql":
		s = &session{addFormat: insert, allRequest: "select coalesce(group_concat(n separator ' '), '') from ledger;"}
		return s, s.run("MYSQL_PWD="+password, st.Client, "--no-defaults", "-BNn", "--skip-reconnect", "-h", host, "-P", port, "-u", user, database)
	case "redis":
		s = &session{addFormat: `APPEND ledger " %d"`, allRequest: "GET ledger", isRedis: true}
		if err := s.dial(st.URL.Host); err != nil {
			return nil, err
		}
		if _, err := s.ask("AUTH " + password); err != nil {
			s.close()
			return nil, err
		}
		return s, nil
	default:
		s = &session{addFormat: "%d", allRequest: "all"}
		return s, s.dial(st.URL.Host)
	}
}

func (s *session) dial(address string) error {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return err
	}
	s.in, s.out, s.close = conn, bufio.NewReader(conn), func() { _ = conn.Close() }
	return conn.SetDeadline(time.Now().Add(patience))
}

func (s *session) run(variable, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{variable}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	limit := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	s.in, s.out = in, bufio.NewReader(out)
	s.close = func() {
		_ = in.Close()
		_ = cmd.Wait()
		limit.Stop()
	}
	return nil
}

func (s *session) ask(request string) (string, error) {
	// A client that has failed has said why, so its answer is read all the same.
	_, _ = io.WriteString(s.in, request+"\n")
	line, err := s.out.ReadString('\n')
	switch {
	case err != nil || !s.isRedis:
	case line[0] == '-':
		err = fmt.Errorf("it answers %q", line)
	case line == "$-1\r\n":
		line = ""
	case line[0] == '$':
		line, err = s.out.ReadString('\n')
	}
	return strings.TrimSpace(line), err
}

func (s *session) add(n int64) error {
	answer, err := s.ask(fmt.Sprintf(s.addFormat, n))
	if err == nil && !s.isRedis && answer != fmt.Sprint(n) {
		return fmt.Errorf("it answers %q", answer)
	}
	return err
}

func (s *session) all() (string, error) {
	answer, err := s.ask(s.allRequest)
	if err == nil && strings.Trim(answer, "0123456789 ") != "" {
		return "", fmt.Errorf("it answers %q", answer)
	}
	return answer, err
}
