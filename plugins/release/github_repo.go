package release

import (
	"cmp"
	"context"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// repoFlag names origin to gh where there are other remotes, since gh prefers one named upstream.
func (r *Release) repoFlag(ctx context.Context, s setting) []string {
	if s.variable("GH_REPO") != "" || r.repo.Ask(ctx, "remote") == "origin" {
		return nil
	}
	if origin := r.hostedOrigin(ctx, s); origin != "" {
		return []string{"--repo", origin}
	}
	return nil
}

// repoPage returns the web page of the repository that gh releases to, or nothing if that is unknown.
func (r *Release) repoPage(ctx context.Context, s setting) string {
	repo := s.variable("GH_REPO")
	if repo == "" {
		repo = r.hostedOrigin(ctx, s)
	} else if host, path := hostedAt(repo); host != "" {
		repo = host + "/" + path
	} else if strings.Count(repo, "/") == 1 {
		repo = cmp.Or(s.variable("GH_HOST"), "github.com") + "/" + repo
	}
	if repo == "" {
		return ""
	}
	return "https://" + repo
}

// hostedOrigin returns origin as HOST/OWNER/NAME, or nothing for a folder.
func (r *Release) hostedOrigin(ctx context.Context, s setting) string {
	// The first has url.*.insteadOf applied, which may spell out a short name or lead to a mirror on disk.
	for _, url := range []string{r.repo.Ask(ctx, "remote", "get-url", "origin"), r.repo.Ask(ctx, "config", "remote.origin.url")} {
		host, path := hostedAt(url)
		if host == "" {
			continue
		}
		if !strings.HasPrefix(url, "http") {
			host = sshHost(ctx, s, host)
		}
		return host + "/" + path
	}
	return ""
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
