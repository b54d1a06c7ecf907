package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

var (
	// A password may hold an @, so the host follows the last.
	urlAddress  = lazy.Regexp(`([\w+.-]+)://((?:\$\{\{[^}]*\}\}|[^\s/"',])*@)?([\w.-]+)(?::(\d+|\$\{\{[^}]*\}\}))?(/(?:\$\{\{[^}]*\}\}|[^\s?"',])*)?`)
	bareAddress = lazy.Regexp(`(^|[\s=,"'\[(])([\w.-]+):(\d+)($|[\s,"'\])/])`)
	withDefault = lazy.Regexp(`\$\{\{ env\.(\w+) \|\| '((?:[^']|'')*)' \}\}`)
	// plainQuery holds nothing that could be a secret.
	plainQuery = lazy.Regexp(`^(?:[?&](?:sslmode|ssl|schema|charset|encoding|pool|parseTime|serverVersion|connection_limit|timeout|connect_timeout)=[\w.-]*)*$`)
	hostKey    = lazy.Regexp(`(?i)^(.*?)(HOST(?:NAME|S)?|SERVER|ADDR(?:ESS)?)$`)
)

// withAddresses turns the addresses of other services in a text into references.
func (s *stack) withAddresses(text scalar) scalar {
	replaced := urlAddress().ReplaceAllStringFunc(string(s.settleDefaults(text)), func(whole string) string {
		parts := urlAddress().FindStringSubmatch(whole)
		if target := s.byHost[parts[3]]; target != nil && strings.Contains(string(text), "jdbc:"+parts[1]) {
			// JDBC takes no login before the host.
			return parts[1] + "://" + target.address(parts[4]) + parts[5]
		} else if target != nil {
			return target.url(parts[1], parts[2], parts[4], parts[5])
		}
		return whole
	})
	return scalar(bareAddress().ReplaceAllStringFunc(replaced, func(whole string) string {
		parts := bareAddress().FindStringSubmatch(whole)
		if target := s.byHost[parts[2]]; target != nil && (target.native == "" || target.listensOn(portNumber(parts[3]))) {
			return parts[1] + target.address(parts[3]) + parts[4]
		}
		return whole
	}))
}

// listensOn tells the address redis:6379 from the image redis:7.
func (s *service) listensOn(port int) bool {
	return port == nativePorts[s.native] || s.portIndex(port) >= 0
}

// settleDefaults puts in a variable's place a default that holds a service's address, since a default cannot hold a reference.
func (s *stack) settleDefaults(text scalar) scalar {
	return scalar(withDefault().ReplaceAllStringFunc(string(text), func(whole string) string {
		parts := withDefault().FindStringSubmatch(whole)
		fallback := literal(strings.ReplaceAll(parts[2], "''", "'"))
		isHost := s.byHost[parts[2]] != nil && hostKey().MatchString(parts[1])
		if !isHost && s.withAddresses(fallback) == fallback {
			return whole
		}
		s.notef(0, "%s is no longer read: its default names a service, and became a reference to that", parts[1])
		return string(fallback)
	}))
}

var (
	anyReference = lazy.Regexp(`\$\{\{[^}]*\}\}`)
	hostMention  = lazy.Regexp(`(?i)(?:(?:host|server|source)=|tcp\(|@|\s-(?:h|z|-host)\s+|wait-for\S*\s+)([\w.-]+)`)
)

// noteLostHosts speaks of a text that still reaches for a service by a name that only a container has.
func (s *service) noteLostHosts(text scalar) {
	for _, parts := range hostMention().FindAllStringSubmatch(anyReference().ReplaceAllString(string(text), "?"), -1) {
		if target := s.byHost[parts[1]]; target != nil && target.native != "" {
			s.notef("%q still uses the host %s, which is no container any more; write %s and %s there, or use --containers",
				s.name, parts[1], target.reference("host"), target.reference("port"))
		}
	}
}

func (s *service) address(port string) string {
	if port = cmp.Or(s.portReference(portNumber(port)), port); port == "" {
		return s.reference("host")
	}
	return s.reference("host") + ":" + port
}

// url keeps the scheme and the path. A native server has a login of its own.
func (s *service) url(scheme, login, port, path string) string {
	user, _, _ := strings.Cut(strings.TrimSuffix(login, "@"), ":")
	switch {
	case s.user != "" && sqlName().MatchString(user) && user != s.user:
		// It is a role that a script makes.
	case s.native == "postgres" && (scheme == "postgres" || scheme == "postgresql") && s.fixed(path) == "/"+s.database:
		return s.reference("url")
	case s.native == "redis" || s.native == "valkey" || s.native == "nats":
		return s.reference("url") + strings.TrimSuffix(path, "/")
	case s.hasLogin():
		login = s.reference("user") + ":" + s.reference("password") + "@"
	}
	return scheme + "://" + login + s.address(port) + path
}

func (s *service) hasLogin() bool { return s.native != "" && s.native != "memcached" }

// localAddress returns the reference for a URL of a port that a service publishes on this machine.
func (s *stack) localAddress(text string) (scalar, bool) {
	parts := urlAddress().FindStringSubmatch(text)
	if parts == nil || !strings.HasPrefix(text, parts[0]) || parts[3] != "localhost" && parts[3] != "127.0.0.1" {
		return "", false
	}
	for _, target := range s.services {
		for _, port := range target.ports {
			isMeant := port.Prefer == portNumber(parts[4]) && port.Prefer != 0 || parts[4] == "" && strings.HasPrefix(parts[1], cmp.Or(schemes[port.Prefer], " "))
			// A container's login would have to be copied out of .env.
			if isMeant && target.Enabled == nil && (parts[2] == "" || target.hasLogin()) {
				return scalar(target.url(parts[1], "", strconv.Itoa(port.Container), parts[5])) + s.plainRest(text[len(parts[0]):]), true
			}
		}
	}
	return "", false
}

// plainRest returns what follows an address of an env file, unless that could hold a secret.
func (s *stack) plainRest(rest string) scalar {
	if plainQuery().MatchString(rest) {
		return literal(rest)
	}
	s.notef(0, "what follows an address in an env file is left out, since it may hold a secret; add what is needed to the reference")
	return ""
}

// localHosts returns references for each HOST and PORT of .env that lead to a native server.
func (s *stack) localHosts() variables {
	env := variables{}
	for name, host := range s.known {
		key := hostKey().FindStringSubmatch(name)
		if key == nil || host != "localhost" && host != "127.0.0.1" {
			continue
		}
		port := portNumber(s.known[key[1]+"PORT"])
		for _, target := range s.services {
			isNamed := port == 0 && strings.EqualFold(strings.TrimSuffix(key[1], "_"), target.native)
			isMeant := slices.ContainsFunc(target.ports, func(p publishedPort) bool { return p.Prefer != 0 && (p.Prefer == port || isNamed) })
			if isMeant && target.native != "" && target.Enabled == nil {
				env[scalar(name)] = scalar(target.declaredName)
			}
		}
	}
	s.linkVariables(env)
	return env
}

// linkVariables is withAddresses for an environment, where DB_HOST, DB_PORT and DB_PASSWORD go together.
func (s *stack) linkVariables(env variables) {
	written := variables{}
	for name, value := range env {
		written[name] = s.settleDefaults(value)
		env[name] = s.withAddresses(value)
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		host, _, hasPort := strings.Cut(string(written[name]), ":")
		key, target := hostKey().FindStringSubmatch(string(name)), s.byHost[host]
		if key == nil || target == nil || hasPort && env[name] == written[name] {
			continue
		}
		if !hasPort {
			env[name] = scalar(target.reference("host"))
		}
		if !hasPort && target.native != "" {
			env[scalar(key[1]+"PORT")] = scalar(target.reference("port"))
		}
		// A cluster keeps the password that it had, and a preset makes its own.
		if target.hasLogin() && target.native != "postgres" {
			password := scalar(key[1] + "PASSWORD")
			if _, isShort := env[scalar(key[1]+"PASS")]; isShort {
				password = scalar(key[1] + "PASS")
			}
			env[password] = scalar(target.reference("password"))
		}
	}
}
