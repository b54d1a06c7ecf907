package registry

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
)

// upstream is the registry's repository on GitHub.
const upstream = "getpaseo/plugins"

const github = "https://github.com/"

// normalize gives every spelling of a remote one form, which holds no credentials.
func normalize(remote string) string {
	remote = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(remote)), "git+")
	if host, path, isSCP := strings.Cut(remote, ":"); isSCP && !strings.Contains(host, "/") && !strings.HasPrefix(path, "//") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	if scheme, rest, isURL := strings.Cut(remote, "://"); isURL && scheme != "file" {
		authority, path, _ := strings.Cut(rest, "/")
		host := (&url.URL{Host: authority[strings.LastIndex(authority, "@")+1:]}).Hostname()
		if slices.Contains([]string{"www.github.com", "ssh.github.com"}, host) {
			host = "github.com"
		}
		remote = "https://" + host + "/" + path
	}
	return strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git")
}

// githubOwner is empty unless a normalized remote is a repository on GitHub.
func githubOwner(remote string) string {
	path, onGitHub := strings.CutPrefix(remote, github)
	if parts := strings.Split(path, "/"); onGitHub && len(parts) == 2 {
		return parts[0]
	}
	return ""
}

// originOf returns origin, normalized. With url.*.insteadOf, GitHub may be either what is written or what it stands for.
func originOf(ctx context.Context, repo tool.Shell) string {
	if written := normalize(repo.Ask(ctx, "config", "--get", "remote.origin.url")); githubOwner(written) != "" {
		return written
	}
	return normalize(repo.Ask(ctx, "remote", "get-url", "origin"))
}

// folderOf is the plugin's path in its repository, which is empty at the root.
func folderOf(ctx context.Context, plugin tool.Shell) string {
	return strings.TrimSuffix(plugin.Ask(ctx, "rev-parse", "--show-prefix"), "/")
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
