//go:build unix

package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// ALTER SYSTEM takes these as a list of values, and would quote one literal as a single name.
var listSettings = []string{"search_path", "temp_tablespaces", "unix_socket_directories", "shared_preload_libraries", "local_preload_libraries", "session_preload_libraries"}

func settingItems(setting spec.Setting) []string {
	if !slices.Contains(listSettings, setting.Name) {
		return []string{setting.Value}
	}
	items := strings.Split(setting.Value, ",")
	for i, item := range items {
		items[i] = strings.Trim(item, ` "`)
	}
	return items
}

// A storedSetting is the entry of the configuration files that wins.
type storedSetting struct{ Name, Value, File, Error string }

func (s *survey) storedSettings(ctx context.Context) (map[string]storedSetting, error) {
	rows, _ := s.conn.Query(ctx, `select lower(coalesce(name, '')), coalesce(setting, ''), coalesce(sourcefile, ''), coalesce(error, '') from pg_file_settings order by seqno`)
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[storedSetting])
	if isDenied(err) {
		err = fmt.Errorf("settings need a superuser, and %q is none; set `user`, or remove `settings`", s.admin.User)
	}
	stored := map[string]storedSetting{}
	for _, entry := range entries {
		stored[entry.Name] = entry
	}
	return stored, err
}

func (s *survey) lookAtSettings(ctx context.Context) error {
	if len(s.settings) == 0 {
		return nil
	}
	stored, err := s.storedSettings(ctx)
	for _, setting := range s.settings {
		now, found := stored[setting.Name]
		emptyList := setting.Value == "" && slices.Contains(listSettings, setting.Name)
		if (found || emptyList) && slices.Equal(settingItems(spec.Setting{Name: setting.Name, Value: now.Value}), settingItems(setting)) {
			continue
		}
		// The schema allows a name only letters, digits, _ and dots.
		name := pgx.Identifier(strings.Split(setting.Name, ".")).Sanitize()
		apply := func(context.Context) error { return nil }
		if !s.owned && !emptyList {
			var values []string
			for _, item := range settingItems(setting) {
				values = append(values, literal(item))
			}
			apply = s.statement("alter system set " + name + " = " + strings.Join(values, ", "))
		} else if strings.HasSuffix(now.File, autoFile) {
			// Someone's ALTER SYSTEM outranks paddock's file, and ALTER SYSTEM cannot write an empty list.
			apply = s.statement("alter system reset " + name)
		} else if !s.owned {
			apply = func(context.Context) error { return fmt.Errorf("ALTER SYSTEM cannot empty it; edit %s", now.File) }
		}
		s.differs("settings."+setting.Name, now.Value, setting.Value, apply)
	}
	return err
}

// reloadSettings puts the declared settings in force, and returns those that need a restart.
func (s *survey) reloadSettings(ctx context.Context, rewritten bool) (pending []string, err error) {
	changed := rewritten || slices.ContainsFunc(s.repairs, func(repair kind.Repair) bool { return strings.HasPrefix(repair.Path, "settings.") })
	if changed {
		err = s.reload(ctx)
	}
	if err != nil || len(s.settings) == 0 {
		return nil, err
	}
	stored, err := s.storedSettings(ctx)
	if err != nil {
		return nil, err
	}
	var waiting []string
	if err := s.conn.QueryRow(ctx, "select coalesce(array_agg(lower(name)), '{}') from pg_settings where pending_restart").Scan(&waiting); err != nil {
		return nil, err
	}
	for _, setting := range s.settings {
		if slices.Contains(waiting, setting.Name) {
			// Some, such as a relative hba_file, look pending even to a new server.
			if changed {
				pending = append(pending, setting.Name)
			}
		} else if refusal := stored[setting.Name].Error; refusal != "" {
			return nil, fmt.Errorf("settings.%s: PostgreSQL does not take %q: %s", setting.Name, setting.Value, refusal)
		}
	}
	return pending, nil
}

// reload returns once this session has the new settings, and so every later one has.
func (s *survey) reload(ctx context.Context) error {
	var before time.Time
	if err := s.conn.QueryRow(ctx, "select pg_conf_load_time() from pg_reload_conf()").Scan(&before); err != nil {
		return err
	}
	// A file with a mistake is never loaded; the caller then reads what the mistake is.
	waiting, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	var err error
	_ = probes.Poll(waiting, func() bool {
		var loaded bool
		err = s.conn.QueryRow(ctx, "select pg_conf_load_time() > $1 or exists (select from pg_file_settings where error like 'unrecognized%')", before).Scan(&loaded)
		return loaded || err != nil
	})
	return err
}
