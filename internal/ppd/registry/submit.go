package registry

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

// FormURL returns the address of the registry's submission form, filled in for a plugin.
func FormURL(ctx context.Context, plugin tool.Shell) (string, error) {
	m, err := manifest.Read(plugin.Dir)
	if err != nil {
		return "", err
	}
	source := originOf(ctx, plugin)
	if folder := folderOf(ctx, plugin); source != "" && folder != "" {
		ref := plugin.Branch(ctx)
		// The registry takes all that follows the ref's first slash for the folder.
		if ref == "" || strings.Contains(ref, "/") {
			ref = cmp.Or(plugin.Commit(ctx, "HEAD"), "HEAD")
		}
		source += "/tree/" + escapePath(ref+"/"+folder)
	}
	return github + upstream + "/issues/new?template=submit-plugin.yml&title=" + url.QueryEscape(cmp.Or(m.Name, m.ID)) + "&source=" + url.QueryEscape(source), nil
}
