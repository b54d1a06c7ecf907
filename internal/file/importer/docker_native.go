package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/spec"
)

// natives maps an image to the kind or preset that needs no engine, and nativePorts that to its port in the image.
var (
	natives = map[string]string{
		"postgres": "postgres", "redis": "redis", "valkey/valkey": "valkey", "mysql": "mysql", "mysql/mysql-server": "mysql",
		"mariadb": "mariadb", "memcached": "memcached", "nats": "nats",
	}
	nativePorts = map[string]int{"postgres": 5432, "redis": 6379, "valkey": 6379, "mysql": 3306, "mariadb": 3306, "memcached": 11211, "nats": 4222}
	imageName   = lazy.Regexp(`^(?:(?:index\.|registry-1\.)?docker\.io/|public\.ecr\.aws/docker/|mirror\.gcr\.io/)?(?:library/)?([^:@]+)(?::(\d+)?([^@]*))?`)
	sqlName     = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}$`)
	settingName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_.]*$`)
)

func nativeOf(image string) string {
	if parts := imageName().FindStringSubmatch(image); parts != nil {
		return natives[parts[1]]
	}
	return ""
}

type cluster struct {
	Version   int                 `yaml:"version,omitempty"`
	Port      port                `yaml:"port,omitempty,flow"`
	Enabled   *bool               `yaml:"enabled,omitempty"`
	Needs     []scalar            `yaml:"needs,omitempty,flow"`
	User      scalar              `yaml:"user,omitempty"`
	Password  scalar              `yaml:"password,omitempty"`
	Settings  variables           `yaml:"settings,omitempty"`
	Databases map[scalar]database `yaml:"databases"`
}

type database struct {
	Init []scalar `yaml:"init,omitempty,flow"`
}

type preset struct {
	Uses    string         `yaml:"uses"`
	Port    port           `yaml:"port,omitempty,flow"`
	Enabled *bool          `yaml:"enabled,omitempty"`
	Needs   []scalar       `yaml:"needs,omitempty,flow"`
	With    map[string]any `yaml:"with,omitempty"`
}

// A server is a service on its way to being native.
type server struct {
	*service
	env  map[string]string
	args []string
	// scripts are what is mounted where the image looks for init scripts, and volume is what holds its data.
	scripts []scalar
	volume  string
}

func (s *service) convertNative() {
	if s.native == "" {
		return
	}
	// Paddock probes, restarts and stops its own servers.
	for _, key := range []string{"healthcheck", "restart", "stop_grace_period"} {
		s.take(key)
	}
	n := &server{service: s, env: map[string]string{}}
	n.readMounts()
	for _, arg := range s.arguments(s.take("command")) {
		n.args = append(n.args, string(arg))
	}
	for _, file := range s.readEnvFiles() {
		values, _ := spec.ReadEnvFile(filepath.Join(s.outputDir, string(file.Path)), nil)
		for name, text := range values {
			n.env[name] = text
			// A password stays where it is.
			if strings.Contains(name, "PASSWORD") {
				n.env[name] = "${" + name + "}"
				if s.native == "postgres" && s.known[name] != text {
					s.notef("%s is in %s, which a cluster does not read; put it in .env too, or the password will be another", name, file.Path)
				}
			}
		}
	}
	for _, entry := range textsOf(s.take("environment")) {
		name, text, hasValue := strings.Cut(entry, "=")
		n.env[name] = text
		if !hasValue {
			n.env[name] = "${" + name + "}"
		}
	}
	var published port
	if i := s.portIndex(nativePorts[s.native]); i >= 0 {
		published.Prefer = s.ports[i].Prefer
	}
	if s.take("ports"); len(s.ports) > 1 {
		s.notef("only the port %d of %q is carried over", nativePorts[s.native], s.name)
	}
	image := s.fixed(textOf(s.take("image")))
	s.comments = append(s.comments, "It was the image "+image+", and now needs no engine.")
	if s.native == "postgres" {
		s.body = n.cluster(imageName().FindStringSubmatch(image)[2], published)
	} else {
		s.body = n.preset(published)
	}
}

func (n *server) readMounts() {
	for _, mount := range n.mounts() {
		switch {
		case strings.HasPrefix(mount.Target, "/docker-entrypoint-initdb.d") && mount.Type == bindMount:
			n.scripts = append(n.scripts, n.path(mount.Source))
		case mount.Type == volumeMount || strings.HasPrefix(mount.Target, "/var/lib/") || mount.Target == "/data":
			n.volume = cmp.Or(mount.Source, n.volume)
		default:
			n.notef("the mount at %s is left out: %q is no container any more", mount.Target, n.name)
		}
	}
}

// setting returns the first of these variables that has a value, for a key that takes no reference.
func (n *server) setting(fallback string, names ...string) string {
	n.take("environment")
	for _, name := range names {
		if text := n.fixed(n.env[name]); sqlName().MatchString(text) {
			return text
		} else if n.env[name] != "" {
			n.notef("%s has no value here that is fit for a name, so it is taken to be %q", name, fallback)
		}
	}
	return fallback
}

func (n *server) cluster(major string, published port) *cluster {
	c := &cluster{Port: published, Enabled: n.Enabled, Needs: n.Needs, Settings: variables{}}
	if version, _ := strconv.Atoi(major); version >= 9 && version <= 99 {
		c.Version = version
	}
	user := n.setting("postgres", "POSTGRES_USER")
	n.user, n.database = user, n.setting(user, "POSTGRES_DB")
	c.Databases = map[scalar]database{scalar(n.database): {Init: n.scripts}}
	if user != "postgres" {
		c.User = scalar(user)
	}
	switch password := n.env["POSTGRES_PASSWORD"]; {
	case password == "":
		n.notef("%q now asks for a password, which is in ${{ %[1]s.url }}", n.name)
	case strings.Contains(strings.ReplaceAll(password, "$$", ""), "$"), cmp.Or(n.known["POSTGRES_PASSWORD"], password) != password:
		c.Password = n.value(password)
	default:
		// Whatever has this password in its own settings goes on working.
		c.Password = scalar("${{ env.POSTGRES_PASSWORD || '" + strings.NewReplacer("'", "''", "$$", "$").Replace(password) + "' }}")
	}
	n.take("command")
	for _, arg := range n.args {
		name, text, isSetting := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-c"), "--"), "=")
		name = strings.ReplaceAll(strings.TrimSpace(name), "-", "_")
		isOwn := slices.Contains([]string{"port", "data_directory", "listen_addresses", "config_file", "hba_file"}, name)
		if isSetting && settingName().MatchString(name) && !isOwn && !strings.Contains(text, "${{") {
			c.Settings[scalar(name)] = scalar(text)
		} else if arg != "postgres" && arg != "-c" {
			n.notef("the argument %q is left out", arg)
		}
	}
	if n.database == "postgres" {
		n.notef("%q keeps its tables in the database \"postgres\", which `paddock db` does not load, reset or snapshot; rename it under \"databases\"", n.name)
	}
	if n.take("volumes"); n.volume != "" {
		dump := fmt.Sprintf("docker compose exec -T %s pg_dump -U %s %s", shellQuote(n.declaredName), user, n.database)
		n.notef("the data in %q is not moved; to move it, run `%s | paddock db load - --cluster %s --yes`", n.volume, dump, n.name)
	}
	return c
}

func (n *server) preset(published port) *preset {
	p := &preset{Uses: n.native, Port: published, Enabled: n.Enabled, Needs: n.Needs, With: map[string]any{}}
	if n.hasLogin() {
		n.notef("%q runs the %s that is installed, whatever its version, and with the password that is in ${{ %[1]s.url }}", n.name, n.native)
	}
	if n.take("volumes"); n.volume != "" {
		n.notef("the data in %q is not moved, so %q starts empty", n.volume, n.name)
	}
	set := func(option string, items []scalar) {
		if len(items) > 0 {
			p.With[option] = items
		}
	}
	switch n.native {
	case "mysql", "mariadb":
		if user := n.setting("root", "MARIADB_USER", "MYSQL_USER"); user != "root" {
			p.With["user"] = scalar(user)
		}
		if name := n.setting("app", "MARIADB_DATABASE", "MYSQL_DATABASE"); n.env["MARIADB_DATABASE"]+n.env["MYSQL_DATABASE"] != "" {
			set("databases", []scalar{scalar(name)})
		}
		set("init", n.sqlScripts())
		set("options", n.options(func(name, value string) string { return strings.TrimSuffix("--"+name+"="+value, "=") }))
	case "redis", "valkey":
		set("config", n.options(func(name, value string) string { return name + " " + cmp.Or(value, `""`) }))
	default:
		if n.take("command"); len(n.args) > 0 {
			n.notef("%q is left out: the preset has its own; see `paddock schema --preset %s`", "command", n.native)
		}
	}
	return p
}

// options returns the command's long options, less those that the preset sets itself.
func (n *server) options(spell func(name, value string) string) (options []scalar) {
	own := []string{"requirepass", "port", "bind", "dir", "appendonly", "protected-mode", "bind-address", "datadir", "socket", "user", "init-file"}
	n.take("command")
	for i, arg := range n.args {
		option, isOption := strings.CutPrefix(arg, "--")
		name, value, _ := strings.Cut(option, "=")
		for _, next := range n.args[i+1:] {
			if strings.HasPrefix(next, "--") {
				break
			}
			value = strings.TrimSpace(value + " " + next)
		}
		if isOption && slices.Contains(own, name) {
			n.notef("the option --%s is left out: the preset sets that itself", name)
		} else if isOption {
			options = append(options, scalar(spell(name, value)))
		}
	}
	return options
}

// sqlScripts lists the files of a mounted folder, since the preset takes only files of SQL.
func (n *server) sqlScripts() (files []scalar) {
	n.take("volumes")
	for _, script := range n.scripts {
		names := []scalar{script}
		if entries, err := os.ReadDir(filepath.Join(n.outputDir, string(script))); err == nil {
			names = nil
			for _, entry := range entries {
				names = append(names, script+"/"+literal(entry.Name()))
			}
		}
		for _, name := range names {
			if strings.HasSuffix(string(name), ".sql") || strings.HasSuffix(string(name), ".sql.gz") {
				files = append(files, name)
			} else {
				n.notef("the init script %s is left out: list files of SQL under `with.init`", name)
			}
		}
	}
	return files
}
