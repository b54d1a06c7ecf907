package release

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// repoFlag names origin to gh where there are other remotes, since gh prefers one named upstream.
func (r *Release) repoFlag(ctx context.Context, s setting) []string {
	chosen := slices.ContainsFunc(s.Env, func(variable string) bool { return strings.HasPrefix(variable, "GH_REPO=") && variable != "GH_REPO=" })
	if chosen || r.repo.Ask(ctx, "remote") == "origin" {
		return nil
	}
	// The first has url.*.insteadOf applied, which may spell out a short name or lead to a mirror on disk.
	for _, url := range []string{r.repo.Ask(ctx, "remote", "get-url", "origin"), r.repo.Ask(ctx, "config", "remote.origin.url")} {
		host, path := hostedAt(url)
		if host == "" {
			continue
		}
		if !strings.HasPrefix(url, "http") {
			host = sshHost(ctx, s, host)
		}
		return []string{"--repo", host + "/" + path}
	}
	return nil
}

var hostedURL = lazy.Regexp(`^(?:[a-z+]+://(?:[^/]*@)?(\w[\w.-]*)(?::\d+)?/|(?:[^/@]*@)?(\w[\w.-]*):/?)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)

// hostedAt returns the host and the OWNER/NAME of a remote's URL, or nothing for a folder.
func hostedAt(url string) (host, path string) {
	if match := hostedURL().FindStringSubmatch(url); match != nil {
		return match[1] + match[2], match[3]
	}
	return "", ""
}

// sshHost looks up an alias in ssh's configuration, which gh does for a remote but not for --repo.
func sshHost(ctx context.Context, s setting, alias string) string {
	config, _ := s.Output(ctx, "ssh", "-G", alias)
	for line := range strings.SplitSeq(string(config), "\n") {
		if host, found := strings.CutPrefix(line, "hostname "); found {
			// ssh.github.com is only another door to github.com.
			return strings.TrimPrefix(host, "ssh.")
		}
	}
	return alias
}
