package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// Review implements kind.Reviewer: it flags what bears on data, and says what comes of it.
func (Kind) Review(before, after *spec.Resource, changes []reconcile.FieldChange) kind.Remarks {
	switch {
	case after == nil && before.Postgres.DataDir != "":
		return kind.Remarks{Effect: "is forgotten, and left as it is", Flags: []string{"removed cluster"}}
	case after == nil:
		return kind.Remarks{Effect: "stops, and its data is kept", Flags: []string{"removed cluster"}}
	case before == nil && after.Postgres.DataDir == "":
		return kind.Remarks{Effect: "is created, and starts", Flags: flagPowers(changes)}
	case before == nil:
		return kind.Remarks{Flags: flagPowers(changes)}
	default:
		return reviewChange(before.Postgres, after.Postgres, changes)
	}
}

// flagPowers flags what can run code on a teammate's machine.
func flagPowers(changes []reconcile.FieldChange) (flags []string) {
	for _, change := range changes {
		if strings.HasPrefix(change.Path, "databases.") && strings.HasSuffix(change.Path, ".init") && change.To != nil {
			flags = append(flags, "init scripts of "+strings.Split(change.Path, ".")[1])
		}
		if role, isRight := strings.CutSuffix(change.Path, ".superuser"); isRight && strings.HasPrefix(role, "roles.") && change.To != nil {
			flags = append(flags, "new superuser "+strings.TrimPrefix(role, "roles."))
		}
	}
	return flags
}

func reviewChange(before, after *spec.Postgres, changes []reconcile.FieldChange) kind.Remarks {
	changed := func(path string) bool {
		return slices.ContainsFunc(changes, func(change reconcile.FieldChange) bool { return change.Path == path })
	}
	remarks := kind.Remarks{Flags: flagPowers(changes)}
	flag := func(text string) { remarks.Flags = append(remarks.Flags, text) }
	tell := func(text string) { remarks.Consequences = append(remarks.Consequences, text) }

	if changed("version") {
		flag("changed PostgreSQL version")
		if after.Version != 0 {
			remarks.Effect = "keeps its data"
			tell(fmt.Sprintf("it is blocked wherever its data is not of version %d", after.Version))
		}
	}
	if slices.ContainsFunc(changes, func(change reconcile.FieldChange) bool { return strings.HasPrefix(change.Path, "settings.") }) {
		remarks.Effect = "reloads, or restarts if a setting requires it"
	}
	if changed("data_dir") {
		flag("changed data directory")
		tell("it serves other data, and the old is left where it is")
	}
	for _, database := range before.Databases {
		if changed("databases." + database.Name) {
			flag("removed database " + database.Name)
			tell(database.Name + " is kept, and no longer looked after")
		}
	}
	for _, database := range after.Databases {
		if changed("databases." + database.Name) {
			tell(database.Name + " is created")
		} else if changed("databases." + database.Name + ".init") {
			tell("its init scripts run only where " + database.Name + " is made anew")
		}
	}
	return remarks
}

// Meaning implements kind.Reviewer.
func (Kind) Meaning(resource *spec.Resource, reference spec.Reference) string {
	p := resource.Postgres
	user, password := credentials(p, reference.Database)
	switch reference.Field {
	case "user":
		return user
	case "password":
		return user + "\x00" + password
	case "url":
		// A password is generated only in a cluster that paddock makes.
		return fmt.Sprint(user, "\x00", password, "\x00", p.DataDir == "")
	default:
		return ""
	}
}

func credentials(p *spec.Postgres, database string) (user, password string) {
	user, password = string(p.User), string(p.Password)
	for _, declared := range p.Databases {
		if declared.Name == database && declared.Owner != "" && declared.Owner != user {
			user, password = declared.Owner, ""
		}
	}
	for _, role := range p.Roles {
		if role.Name == user {
			password = cmp.Or(password, string(role.Password))
		}
	}
	return user, password
}

// Contents implements kind.Reviewer.
func (Kind) Contents(resource *spec.Resource) (noun, text string) {
	text = kind.WrittenPath(resource.Postgres.DataDir)
	for _, database := range resource.Postgres.Databases {
		text += " " + database.Name
	}
	return "databases", text
}
