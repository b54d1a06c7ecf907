package dbtools

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// properties returns the statements that give a copy what a template does not pass on: settings and grants.
func (a admin) properties(ctx context.Context, name string, settingsOf, grantsOf *catalogEntry) ([]string, error) {
	database := "database " + identifier(name)
	settings, err := collect[struct{ Role, Assignment string }](ctx, a.worker, `
		select coalesce(rolname, ''), unnest(setconfig) from pg_db_role_setting left join pg_roles r on r.oid = setrole
		where setdatabase = $1`, settingsOf.OID)
	if err != nil {
		return nil, err
	}
	var statements []string
	for _, setting := range settings {
		subject := database
		if setting.Role != "" {
			subject = "role " + identifier(setting.Role) + " in " + database
		}
		key, value, _ := strings.Cut(setting.Assignment, "=")
		statements = append(statements, "alter "+subject+" set "+identifier(key)+" to "+settingValue(key, value))
	}
	if !grantsOf.HasGrants {
		return statements, nil
	}
	grants, err := collect[struct{ Privilege, Grantee, Option string }](ctx, a.worker, `
		select privilege_type, case grantee when 0 then 'public' else quote_ident(pg_get_userbyid(grantee)) end,
			case when is_grantable then ' with grant option' else '' end
		from pg_database d, aclexplode(datacl) where d.oid = $1`, grantsOf.OID)
	statements = append(statements, "revoke all on "+database+" from public, "+identifier(grantsOf.Owner))
	for _, grant := range grants {
		statements = append(statements, "grant "+grant.Privilege+" on "+database+" to "+grant.Grantee+grant.Option)
	}
	return statements, err
}

// The server stores these as lists of quoted names, and would take one literal for one name.
var (
	listSettings = []string{"search_path", "temp_tablespaces", "session_preload_libraries", "local_preload_libraries"}
	listItem     = lazy.Regexp(`"(?:[^"]|"")*"|[^,\s]+`)
)

func settingValue(key, value string) string {
	items := listItem().FindAllString(value, -1)
	if !slices.Contains(listSettings, key) || len(items) == 0 {
		return literal(value)
	}
	for i, item := range items {
		if len(item) > 1 && item[0] == '"' {
			item = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		}
		items[i] = literal(item)
	}
	return strings.Join(items, ", ")
}
