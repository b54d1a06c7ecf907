package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/jsonspan"
	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/base/tool"
)

// A record is a listing, as one commit of the registry has it.
type record struct {
	Artifact struct{ Kind, Remote, Commit, Tag, PluginPath string }

	id   string
	text []byte
}

func (r record) path() string { return "plugins/" + r.id + ".json" }

var listingID = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*/[a-z0-9]+(-[a-z0-9]+)*$`)

func isListingID(id string) bool { return listingID().MatchString(id) }

func readRecord(ctx context.Context, fork tool.Shell, ref, id string) (r record, err error) {
	r.id = id
	if r.text, err = fork.Output(ctx, "git", "cat-file", "blob", ref+":"+r.path()); err != nil {
		return r, fmt.Errorf("the registry has no record %s; check --id, or list the plugin first with `ppd registry submit`", r.path())
	}
	if err := json.Unmarshal(r.text, &r); err != nil {
		return r, fmt.Errorf("cannot read the registry's %s: %w", r.path(), err)
	}
	return r, nil
}

// findRecord looks for the listing of one folder of one repository.
func (u *Update) findRecord(ctx context.Context, ref, remote, folder string) (record, error) {
	// One search spares reading every record.
	named := u.Fork.Ask(ctx, "grep", "--no-color", "-l", "-z", "-i", "-F", "-e", path.Base(remote), ref, "--", "plugins")
	var found []record
	var ids []string
	for name := range strings.SplitSeq(named, "\x00") {
		id, isJSON := strings.CutSuffix(strings.TrimPrefix(name, ref+":plugins/"), ".json")
		if !isJSON || !isListingID(id) {
			continue
		}
		if r, err := readRecord(ctx, u.Fork, ref, id); err != nil {
			u.Warn(err.Error())
		} else if a := r.Artifact; a.Kind == "git" && normalize(a.Remote) == remote && path.Clean(a.PluginPath) == path.Clean(folder) {
			found, ids = append(found, r), append(ids, id)
		}
	}
	source := strings.TrimSuffix(remote+", folder "+folder, ", folder ")
	switch len(found) {
	case 0:
		return record{}, fmt.Errorf("the registry has no record of %s; name one with --id, or list the plugin first with `ppd registry submit`", source)
	case 1:
		return found[0], nil
	}
	return record{}, fmt.Errorf("the registry lists %s more than once; choose with --id: %s", source, strings.Join(ids, ", "))
}

// pinned returns the record's text with another commit and tag, and every other byte as it was.
func (r record) pinned(commit, tag string) ([]byte, error) {
	commits, _ := jsonspan.Strings(r.text, []string{"artifact", "commit"})
	tags, _ := jsonspan.Strings(r.text, []string{"artifact", "tag"})
	if len(commits) != 1 || len(tags) > 1 {
		return nil, fmt.Errorf("%s does not have one artifact.commit and at most one artifact.tag; edit it by hand", r.path())
	}
	// Git allows neither a backslash nor a control character in a tag.
	tag = strings.ReplaceAll(tag, `"`, `\"`)
	replace := func(text []byte, at jsonspan.Span, with string) []byte {
		return slices.Concat(text[:at.Start], []byte(with), text[at.End:])
	}
	switch at := commits[0]; {
	case len(tags) == 0:
		// The new member is laid out like the commit's, which it follows.
		key := bytes.LastIndex(r.text[:at.Start], []byte(`"commit"`))
		if key < 0 {
			return nil, fmt.Errorf("%s spells artifact.commit with escapes; edit it by hand", r.path())
		}
		indent := r.text[len(bytes.TrimRight(r.text[:key], " \t\r\n")):key]
		return replace(r.text, at, fmt.Sprintf(`%s",%s"tag"%s%s`, commit, indent, r.text[key+len(`"commit"`):at.Start], tag)), nil
	case tags[0].Start > at.Start:
		return replace(replace(r.text, tags[0], tag), at, commit), nil
	default:
		return replace(replace(r.text, at, commit), tags[0], tag), nil
	}
}
