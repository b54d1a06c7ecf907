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
	hostKey     = lazy.Regexp(`(?i)^(.*?)(HOST(?:NAME|S)?|SERVER|ADDR(?:ESS)?)$`)
)

// withAddresses turns the addresses of other services in a text into references.
func (s *stack) withAddresses(text scalar) scalar {
	replaced := urlAddress().ReplaceAllStringFunc(string(text), func(whole string) string {
		parts := urlAddress().FindStringSubmatch(whole)
		if target := s.byHost[parts[3]]; target != nil {
			return target.url(parts[1], parts[2], parts[4], parts[5])
		}
		return whole
	})
	return scalar(bareAddress().ReplaceAllStringFunc(replaced, func(whole string) string {
		parts := bareAddress().FindStringSubmatch(whole)
		if target := s.byHost[parts[2]]; target != nil {
			return parts[1] + target.address(parts[3]) + parts[4]
		}
		return whole
	}))
}

func (s *service) address(port string) string {
	if port = cmp.Or(s.portReference(portNumber(port)), port); port == "" {
		return s.reference("host")
	}
	return s.reference("host") + ":" + port
}

// url keeps the scheme and the path. A native server has a login of its own.
func (s *service) url(scheme, login, port, path string) string {
	switch {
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
				return scalar(target.url(parts[1], "", strconv.Itoa(port.Container), parts[5])) + literal(text[len(parts[0]):]), true
			}
		}
	}
	return "", false
}

// linkVariables is withAddresses for an environment, where DB_HOST, DB_PORT and DB_PASSWORD go together.
func (s *stack) linkVariables(env variables) {
	for name, value := range env {
		env[name] = s.withAddresses(value)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		key, target := hostKey().FindStringSubmatch(string(name)), s.byHost[string(env[name])]
		if key == nil || target == nil {
			continue
		}
		env[name] = scalar(target.reference("host"))
		if target.native == "" {
			continue
		}
		env[scalar(key[1]+"PORT")] = scalar(target.reference("port"))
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
